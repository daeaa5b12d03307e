"""Suggest a name and keywords for each group."""
