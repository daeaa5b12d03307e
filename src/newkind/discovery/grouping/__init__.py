"""Divide the pool into groups."""
