"""Compare the working tree with an earlier revision. Exits with 1 if a result differs or is slower."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.baseline import outputs
from benchmarks.baseline.versions import unpack

RELEASE_1 = "63b420e"
PARTS = {"pictures": [*outputs.PICTURES], "exports": [*outputs.EXPORTS]}
NAMES = [name for names in PARTS.values() for name in names]


def main() -> None:
    parser = argparse.ArgumentParser(
        "python dev.py baseline",
        usage="%(prog)s [--keep DIR] [REVISION] [NAME ...]",
        description=__doc__,
        epilog=" ".join(
            f"The name `{part}` stands for: {', '.join(names)}." for part, names in PARTS.items()
        ),
    )
    parser.add_argument(
        "words", nargs="*", metavar="REVISION, NAME", help=f"by default {RELEASE_1}, and everything"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the results there, and the caches for later runs"
    )
    arguments = parser.parse_intermixed_args()
    words = arguments.words
    revision = words.pop(0) if words and words[0] not in (*PARTS, *NAMES) else RELEASE_1
    if unknown := set(words) - {*PARTS, *NAMES}:
        parser.error(f"nothing is named {', '.join(sorted(unknown))}; --help lists the names")
    chosen = {name for word in words or PARTS for name in PARTS.get(word, [word])}
    with tempfile.TemporaryDirectory() as temporary:
        old, new = unpack(revision, (arguments.keep or Path(temporary)).resolve())
        for version in old, new:
            shutil.rmtree(version.folder / "results", ignore_errors=True)
        failed = [name for name in NAMES if name in chosen and not outputs.compare(name, old, new)]
    if failed:
        sys.exit(f"Not as at {revision}: {', '.join(failed)}")


if __name__ == "__main__":
    main()
