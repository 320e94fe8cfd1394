"""The tables of a discovery."""
