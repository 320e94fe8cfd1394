"""A signature for an outcome, with its validation."""
