"""Speed as ratios to peers, measured in one run. Each `bench_*` module has a `run()` that yields results."""
