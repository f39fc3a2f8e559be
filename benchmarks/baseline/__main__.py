"""Compare the working tree with an earlier revision. Exits with 1 if a result differs or is slower."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.baseline import outputs, speed
from benchmarks.baseline.versions import unpack
from benchmarks.baseline.workloads import WORKLOADS

RELEASE_1 = "63b420e"
PARTS = {"pictures": outputs.PICTURES, "exports": outputs.EXPORTS, "speed": WORKLOADS}


def select(word: str) -> set[str]:
    """Return the names in a part, or those that are `word` or begin with it and a hyphen."""
    return {
        name for part in PARTS for name in PARTS[part] if word == part or f"{name}-".startswith(f"{word}-")
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        "python dev.py baseline",
        usage="%(prog)s [--keep DIR] [REVISION] [NAME ...]",
        description=__doc__,
        epilog=" ".join(f"`{part}` stands for: {', '.join(names)}." for part, names in PARTS.items()),
    )
    parser.add_argument(
        "words",
        nargs="*",
        metavar="REVISION, NAME",
        help=f"by default {RELEASE_1}, and everything. `crowd` stands for all that start with `crowd-`",
    )
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the results there, and the caches for later runs"
    )
    arguments = parser.parse_intermixed_args()
    words = arguments.words
    revision = words.pop(0) if words and not select(words[0]) else RELEASE_1
    if unknown := [word for word in words if not select(word)]:
        parser.error(f"nothing is named {', '.join(unknown)}; --help lists the names")
    chosen = {name for word in words or PARTS for name in select(word)}
    with tempfile.TemporaryDirectory() as temporary:
        old, new = unpack(revision, (arguments.keep or Path(temporary)).resolve())
        for version in old, new:
            shutil.rmtree(version.results, ignore_errors=True)
        jobs = [name for name in outputs.PICTURES | outputs.EXPORTS if name in chosen]
        failed = [name for name in jobs if not outputs.compare(name, old, new)]
        if workloads := [name for name in WORKLOADS if name in chosen]:
            failed += speed.compare(workloads, old, new)
    if failed:
        sys.exit(f"Different from {revision}, or over {speed.LIMIT:.2f} times as slow: {', '.join(failed)}")


if __name__ == "__main__":
    main()
