"""Whole files through a model, in this process or on workers."""
