"""The command line, derived from the functions of the API, and the only layer that prints."""
