"""Gene sets among ranked or listed genes."""
