"""Speed and memory. `python -m benchmarks --help` lists the suites."""
