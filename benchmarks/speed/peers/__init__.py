"""The peers, each used as its README shows. These modules run in the peers' own environment."""

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

Examples = tuple[list[str], list[str]]
"""Texts, and their labels."""
