"""The signature file."""
