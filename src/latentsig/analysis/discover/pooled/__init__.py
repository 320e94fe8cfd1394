"""A study of several cohorts. It differs from that of one in how samples become inputs, and in what is left out."""
