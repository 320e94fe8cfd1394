"""Transforms that are fitted on training samples and applied to any."""
