"""Sample tables and their columns."""
