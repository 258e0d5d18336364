"""Scores of an embedding, computed on arrays."""
