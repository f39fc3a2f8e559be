"""Run every benchmark, or those named, and print a Markdown table."""

import importlib
import os
import sys
from pathlib import Path

from sprue.core.workers import ONE_THREAD


def main(names: list[str]) -> None:
    os.environ.update(ONE_THREAD | os.environ)  # as the command does, before NumPy is imported
    known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
    if unknown := set(names) - set(known):
        sys.exit(f"no benchmark is named {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    print("| Benchmark | Work | Result | Target | Measured |\n|---|---|---|---|---|")
    for name in names or known:
        for result in importlib.import_module(f"benchmarks.bench_{name}").run():
            figure = f"{result.ratio:.3g}" if result.ratio < 1000 else f"{result.ratio:,.0f}"
            target = result.target + ("" if result.met else " **missed**")
            print(
                f"| `{name}` | {result.work} | {figure}× {result.meaning} | {target} | {result.detail} |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
