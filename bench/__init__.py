"""Benchmarks. Each module's docstring is its method, and its `run(scale)` gives rows of the table."""
