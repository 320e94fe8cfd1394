"""Genes that differ between two levels."""
