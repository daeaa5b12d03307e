"""How quality is measured. Run `python -m benchmarks.protocols --help`."""
