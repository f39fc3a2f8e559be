"""The `sprue` command. It parses arguments and prints; the work is done in `sprue.api`."""

import sys

_INTERRUPTED = 130


def main() -> None:
    """Run the command. Ctrl-C ends it quietly, even while it is still importing."""
    try:
        from sprue.cli.app import run

        run()
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
