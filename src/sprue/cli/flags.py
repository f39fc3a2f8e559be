"""Turns the Python parameters that messages name into the flags of the command that is running.

The library writes `fps` or `dialect="legacy"`, and the user reads --fps or --dialect legacy.
"""

import re
from collections.abc import Iterable, Sequence

_RENAMED = {"out": "output", "path": "output"}
_POSITIONAL = {"--root": "ROOT", "--only": "ROOT"}
"""The arguments that stand for flags: `sprue check a.fo3d` gives both `root` and `only`."""
_WORDS = re.compile(
    r"""
      (?<!\w) (?P<quote>['"]) (?:\\.|[^\\])*? (?P=quote) (?!\w)    # a name from a user's file
    | choose\ from\ .*                                             # a list of such names
    | (?<![^\s(]) `(?P<name>[a-z_]+) (?:="(?P<value>\w+)")?` (?=[,;:.)]*(?:\s|$))
    """,
    re.VERBOSE,
)

_flags: set[str] = set()
_typed: list[str] = []


def set_command(flags: Iterable[str], typed: Sequence[str]) -> None:
    """Record the flags and the names of the running command's arguments, and the words that were typed."""
    _flags.clear()
    _flags.update(flags)
    _typed[:] = typed


def with_flags(text: str) -> str:
    """Replace each parameter in backticks by its flag. Quoted names and typed words stay as they are."""
    return _WORDS.sub(_flag, text)


def _flag(match: re.Match[str]) -> str:
    if match["name"] and not any(match[0] in argument.split() for argument in _typed):
        flag = "--" + _RENAMED.get(match["name"], match["name"]).replace("_", "-")
        blamed = match.start() == 0 and not any(argument.startswith(flag) for argument in _typed)
        if blamed and _POSITIONAL.get(flag) in _flags:
            return _POSITIONAL[flag]
        for spelling in (flag, flag.removesuffix("s")):  # `layers` is a repeated --layer
            if spelling in _flags:
                return f"{spelling} {match['value']}" if match["value"] else spelling
    return match[0]
