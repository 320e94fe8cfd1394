"""Genes that progress across ordered stages."""
