"""Benchmarks: each module `suite_NAME` has a function `run(folder)` that yields rows."""
