"""Discovery groups pooled items and names the groups."""
