"""Genes in a protein network."""
