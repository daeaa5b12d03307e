"""What an item is: checking what callers pass, cleaning texts and decoding pictures."""
