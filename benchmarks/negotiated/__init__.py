"""Reproduce the results of negotiated representations (Korhan and Öner)."""
