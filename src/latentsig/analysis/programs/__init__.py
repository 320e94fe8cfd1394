"""Latent units as gene programs: learning them, naming them, and telling which are real."""
