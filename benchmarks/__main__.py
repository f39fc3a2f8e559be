"""Run every benchmark, or those named, and print a Markdown table for each."""

import argparse
import importlib
import os

from benchmarks import page
from benchmarks.harness import CORPUS
from sprue.core.workers import ONE_THREAD


def main() -> None:
    os.environ.update(ONE_THREAD | os.environ)  # as the command does, before NumPy is imported
    parser = argparse.ArgumentParser("python dev.py bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(page.BENCHMARKS))
    parser.add_argument("--write", action="store_true", help="put the tables and the chart in the manual")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(page.BENCHMARKS):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}; --help lists the names")
    if arguments.write and not CORPUS.is_dir():
        parser.error("--write needs ../shared/corpus, or the manual would lose its rows on real content")
    for name in arguments.names or page.BENCHMARKS:
        table = page.table(importlib.import_module(f"benchmarks.bench_{name}").run())
        print(f"## {name}\n\n{table}", flush=True)
        if arguments.write:
            page.write({name: table, "machine": page.machine()})


if __name__ == "__main__":
    main()
