"""Autoencoders, the forest and linear models on arrays."""
