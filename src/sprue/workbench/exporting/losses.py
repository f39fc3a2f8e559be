"""Gathers the warnings of an export into rows, with those that are alike in one."""

from collections.abc import Iterable
from typing import NamedTuple

from sprue.core.diagnostics import Diagnostic

_SHARED_WORDS = 3


class Loss(NamedTuple):
    """A warning of an export. One that was only logged has nothing but its message."""

    message: str
    hint: str = ""
    code: str = ""
    place: str = ""

    @classmethod
    def of(cls, found: Diagnostic) -> "Loss":
        return cls(found.message, found.hint, found.code, str(found.source))

    def is_like(self, other: "Loss") -> bool:
        """Return whether two warnings have one code and one hint, and start or end in the same words."""
        ours, theirs, n = self.message.split(), other.message.split(), _SHARED_WORDS
        is_worded_alike = ours[:n] == theirs[:n] or ours[-n:] == theirs[-n:]
        return (self.code, self.hint) == (other.code, other.hint) and is_worded_alike


def grouped(losses: Iterable[Loss]) -> list[list[dict[str, str]]]:
    """Return a row for each kind of warning, which lists every warning of that kind once."""
    rows: list[list[Loss]] = []
    for loss in dict.fromkeys(losses):
        if row := next((row for row in rows if loss.is_like(row[0])), None):
            row.append(loss)
        else:
            rows.append([loss])
    return [[loss._asdict() for loss in row] for row in rows]
