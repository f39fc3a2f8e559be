"""The `sprue` command. It parses arguments and prints; the work is done in `sprue.operations`."""

from sprue.cli.app import main

__all__ = ["main"]
