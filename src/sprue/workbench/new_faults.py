"""Tells the faults that a save or an edit has brought from those that were there before."""

import re
from collections import Counter

from sprue.core.diagnostics import Diagnostic

_Key = tuple[str, str, str]
_MOST_MENDED = 10
"""When more faults than this go at once, their file is taken to be half saved, and they are still old."""


class NewFaults:
    """Follows the faults of one subject. Those of its first check are old until they are mended."""

    def __init__(self) -> None:
        self._old: Counter[_Key] | None = None
        self._arrived: dict[_Key, int] = {}
        self.arrivals = 0
        """How many checks have brought a new fault."""

    def split(self, faults: list[Diagnostic], was_edited: bool) -> tuple[list[Diagnostic], list[Diagnostic]]:
        """Return the new faults, those of the latest save first, and then the old ones.

        After an edit in the tab, a warning about a whole file is old: it came with a part that was put on.
        """
        keys = list(map(_key, faults))
        if self._old is None:
            self._old = Counter(keys)
        if was_edited:
            self._old |= Counter(_key(fault) for fault in faults if self._came_with_its_file(fault))
        new = Counter(keys) - self._old
        gone = Counter({key: count for key, count in self._old.items() if key[0]}) - Counter(keys)
        if gone.total() <= _MOST_MENDED and new.keys() <= self._arrived.keys():  # a new fault may hide them
            self._old -= gone
        self.arrivals += not new.keys() <= self._arrived.keys()
        self._arrived = {key: self._arrived.get(key, self.arrivals) for key in new}
        ages = [(self._arrived.get(key, 0), fault) for key, fault in zip(keys, faults, strict=True)]
        ages.sort(key=lambda pair: -pair[0])
        return [fault for age, fault in ages if age], [fault for age, fault in ages if not age]

    def _came_with_its_file(self, fault: Diagnostic) -> bool:
        is_of_a_file = bool(fault.code) and not fault.source.line
        return is_of_a_file and fault.severity != "error" and _key(fault) not in self._arrived


def _key(fault: Diagnostic) -> _Key:
    """Return what a fault is known by. Line numbers, which a message may quote, are left out."""
    return fault.code, fault.source.file, re.sub(r"(:|\bline )\d+", "", fault.message)
