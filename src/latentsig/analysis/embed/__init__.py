"""Latent units without an outcome."""
