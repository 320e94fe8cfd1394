"""Tests and metrics on arrays."""
