"""The model file: one SQLite database. docs/model-file.md describes its format."""
