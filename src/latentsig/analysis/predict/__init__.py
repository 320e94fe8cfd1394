"""Scores for new samples."""
