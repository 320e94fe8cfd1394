"""Expression matrices."""
