"""Double quotes, which let a word or an item of a list hold spaces, comment marks and hyphens.

A quote opens only where a word, an item or a step of a path starts, and closes only where one ends. So the
quote in `Barrel_5"` is a plain character. Between quotes, `""` stands for one quote.
"""

import re
from collections.abc import Callable, Iterable, Iterator

from sprue.core.dialects import Dialect
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.core.text import ODD_SPACES

SPACES = r" \t\r\n\v\f"
_ANY_SPACE = SPACES + ODD_SPACES
_OPENING = rf'(?<![^{_ANY_SPACE}~/\\-])"'
QUOTED = re.compile(rf'{_OPENING}((?:[^"\r\n]|"")++)"(?![^{_ANY_SPACE}#;/\\-])')
_SHIELD, _UNSHIELD = str.maketrans("-%", "\0\n"), str.maketrans("\0\n", "-%")

_SPLITS_WORD = re.compile(f"[{_ANY_SPACE}#;]|{_OPENING}")
_NAME_END = re.compile(rf"(?<=\S)(?=[{_ANY_SPACE}#;-]|$)")
_MOST_PIECES = 16
"""The most pieces into which a name is thought to have been split."""


def unquoted(written: str, inner: Callable[[str], str] = str) -> str:
    """Return a word without its quotes. What stood between them is passed through `inner`."""
    return QUOTED.sub(lambda quote: inner(quote[1].replace('""', '"')), written)


def shielded(quoted: str) -> str:
    """Replace each `-` and `%` of quoted text by a character that no word holds, to mark it as quoted."""
    return quoted.translate(_SHIELD)


def unshielded(text: str) -> str:
    """Return text with the characters that `shielded` took from it."""
    return text.translate(_UNSHIELD)


def is_unclosed(written: str) -> bool:
    """Return whether a word opens a quote that it does not close."""
    return bool(re.search(_OPENING, QUOTED.sub("_", written)))


def needs_quotes(name: str, *, in_list: bool = False) -> bool:
    """Return whether a name would be split or changed if it were written bare."""
    return bool(_SPLITS_WORD.search(name)) or (in_list and "-" in name)


def can_be_written(name: str) -> bool:
    """Return whether any spelling stands for a name. None holds a line end or a zero byte."""
    return bool(name) and not re.search(r"[\r\n\0]", name)


def spelt(name: str, *, in_list: bool = False) -> str:
    """Return a name or a path as a description must spell it: in quotes only if it needs them."""
    return '"' + name.replace('"', '""') + '"' if needs_quotes(name, in_list=in_list) else name


def spelt_list(names: Iterable[str]) -> str:
    """Return names as the one word that `DisableMesh` takes."""
    return "-".join(spelt(name, in_list=True) for name in names)


def checked_spelling(name: str, flags: Dialect) -> str:
    """Return the spelling of a name in a dialect, or raise a `SprueError` if it has none there."""
    if not can_be_written(name):
        raise SprueError(f"a description cannot name {name!r}", "a name is one line of text; rename it")
    if flags.no_quotes and needs_quotes(name):
        raise SprueError(f"the engine cannot name {name!r}", "its names have no space, # or ; so rename it")
    return spelt(name)


def speller(flags: Dialect, *, in_list: bool = False) -> Callable[[str], str]:
    """Return the function that shows a name in a hint, with the quotes that a description needs."""

    def shown(name: str) -> str:
        if not needs_quotes(name, in_list=in_list):
            return repr(name)
        if flags.no_quotes or not can_be_written(name):
            return f"{name!r}, which must be renamed before it can be written"
        return f"{spelt(name, in_list=in_list)}, with the double quotes"

    return shown


def name_hint(name: str, known: Iterable[str], flags: Dialect, *, in_list: bool = False) -> str:
    """Return a hint with the nearest known name, or else the first choices, in a spelling that works."""
    return nearest_or_all(
        name, known, speller(flags, in_list=in_list), lambda choice: spelt(choice, in_list=in_list)
    )


def longer_readings(rest: str) -> Iterator[str]:
    """Yield each name that the rest of a line could start with if nothing split it, shortest first."""
    for end, _ in zip(_NAME_END.finditer(rest), range(_MOST_PIECES), strict=False):
        yield rest[: end.start()]
