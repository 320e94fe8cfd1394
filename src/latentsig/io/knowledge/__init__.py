"""Annotation, gene sets, rankings and networks."""
