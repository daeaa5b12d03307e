"""A classifier for an open world."""
