"""Frozen types, recipes, errors, seeds and the one parallel call site."""
