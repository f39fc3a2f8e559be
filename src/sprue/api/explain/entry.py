"""An explanation, as a tree of plain data."""

from collections.abc import Iterator
from typing import Literal

import msgspec

from sprue.core.diagnostics import Source

Kind = Literal[
    "object", "part", "model", "animation", "drawable", "layer", "root", "particles", "cut", "skipped"
]
State = Literal["shown", "hidden", "note"]


class Entry(msgspec.Struct, frozen=True):
    """One thing in an outfit, and why it is as it is."""

    kind: Kind
    name: str
    state: State
    detail: str
    source: Source | None = None
    """The line that brings it or, if it is hidden, the one that hides it."""
    children: tuple["Entry", ...] = ()

    def walk(self) -> Iterator["Entry"]:
        """Yield this entry and all below it, depth first."""
        yield self
        for child in self.children:
            yield from child.walk()
