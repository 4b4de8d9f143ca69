"""Timings of glyphlab beside its peers. Run `python -m benchmarks --help`."""
