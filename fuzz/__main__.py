"""Fuzz the parsers, one after another. The only outcomes allowed are a result and a `SprueError`."""

import argparse
import subprocess
import sys
from pathlib import Path

from fuzz.targets import TARGETS

WORK = Path(".fuzz")
"""Holds the inputs that reached new code, from run to run, and those that failed."""


def main() -> int:
    parser = argparse.ArgumentParser(prog="python dev.py fuzz", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(TARGETS)}; by default all")
    parser.add_argument("--seconds", type=int, default=60, help="for each parser; by default 60")
    parser.add_argument("--replay", type=Path, metavar="FILE", help="run one input that failed")
    options = parser.parse_args()
    if unknown := set(options.names) - set(TARGETS):
        parser.error(f"no target is named {', '.join(sorted(unknown))}; choose from {', '.join(TARGETS)}")
    if options.replay:
        if len(options.names) != 1:
            parser.error("--replay takes the name of one target")
        print("accepted" if TARGETS[options.names[0]]().run(options.replay.read_bytes()) else "refused")
        return 0
    names = options.names or [*TARGETS]
    command = [sys.executable, "-m", "fuzz.session"]
    failed = [name for name in names if subprocess.call([*command, name, WORK, str(options.seconds)])]
    for name in names:
        print(f"{name}: {f'FAILED, on an input in {WORK}' if name in failed else 'no fault found'}")
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
