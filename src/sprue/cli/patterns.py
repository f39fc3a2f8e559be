"""Expands `~`, variables and wildcards in paths, which the shells of Windows leave to the program.

Typer would do it for every argument, and so turn `--once "*"` into the names of files.
"""

import glob
import os
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from sprue.core.errors import UsageError
from sprue.core.wording import abridged

_MOST_LISTED = 3


def expanding_paths(command: Callable[..., Any]) -> Callable[..., Any]:
    """Return a command that expands its path arguments, and no others, before it runs."""

    @wraps(command)
    def run(**arguments: object) -> Any:
        return command(**{name: _expanded(value) for name, value in arguments.items()})

    return run


def _expanded(value: object) -> object:
    if isinstance(value, list):
        return [each for item in value for each in (_matches(item) if isinstance(item, Path) else [item])]
    if not isinstance(value, Path):
        return value
    first, *others = matches = _matches(value)
    if others:
        names = abridged([*map(str, matches)], _MOST_LISTED)
        raise UsageError(f"{value} matches {names}", "name just one")
    return first


def _matches(pattern: Path) -> list[Path]:
    """Return the paths that a pattern stands for. One that exists as it is written stands for itself."""
    text = os.path.expandvars(os.path.expanduser(pattern))  # noqa: PTH111 (Path raises for an unknown user)
    for name in (pattern, text):
        if os.path.lexists(name):
            return [Path(name)]
    return [*map(Path, sorted(glob.glob(text, recursive=True)) or [text])]  # noqa: PTH207 (it may be absolute)
