"""The state that every mesh reader keeps while it works: its notes, and its totals against the limits."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sprue.assets import Note
from sprue.assets.checks import all_finite
from sprue.core.arrays import Array, any_true
from sprue.core.damage import MalformedError
from sprue.core.errors import SprueError
from sprue.core.limits import FILE_BYTES, Limit
from sprue.core.tree import FolderTree, Tree, beside, file_name

_MOST_LISTED, _MOST_COUNTED = 4, 1000
_UNIT_TOLERANCE = 1e-3
_ONES = np.ones(4, np.float32)


class Reading:
    """The state of one pass over one mesh file."""

    def __init__(self, path: str, tree: Tree | Path, *, as_engine: bool = False) -> None:
        """Start on the file at `path`. `tree` holds its side files, and a folder is opened only if needed."""
        self.path = path
        self.as_engine = as_engine
        """Whether to read what the engine finds in the file, and not what a modelling tool shows."""
        self._tree = tree
        self._subjects: dict[tuple[str, str, str], dict[str, None]] = {}
        self._totals: dict[Limit, int] = {}

    def note(self, code: str, message: str, subject: str | None = None, hint: str = "") -> None:
        """Note what was repaired or dropped. Repeats make one note, with their subjects in place of `{}`."""
        subjects = self._subjects.setdefault((code, message, hint), {})
        if subject is not None and len(subjects) < _MOST_COUNTED:
            subjects[subject] = None

    @property
    def notes(self) -> tuple[Note, ...]:
        return tuple(
            Note(code, message.replace("{}", _listed([*subjects])) if subjects else message, hint)
            for (code, message, hint), subjects in self._subjects.items()
        )

    def spend(self, limit: Limit, amount: int) -> None:
        """Add `amount` to the file's total for a limit, and check it. Call this before taking the memory."""
        total = self._totals[limit] = self._totals.get(limit, 0) + amount
        limit.check(total, self.path)

    def side_file(self, name: str) -> tuple[str, bytes]:
        """Return the path and bytes of a file that this one names: at that path, or else beside this one."""
        tree = self._tree = self._tree if isinstance(self._tree, Tree) else FolderTree(self._tree)
        path = beside(self.path, name)
        alongside = beside(self.path, file_name(name))
        found = tree.find(path) or tree.find(alongside)
        if found is None:
            raise SprueError(f"{self.path} needs {name!r}, which {tree.absence(path)}", tree.hint(path))
        self.spend(FILE_BYTES, tree.size(found))
        return found, tree.read(found)

    def clip_names(self, stored: Sequence[str]) -> list[str]:
        """Return distinct clip names: `clip0` for an unnamed first clip, `Walk_2` for a second `Walk`."""
        names: list[str] = []
        taken, repeats = set(stored), dict[str, int]()
        for index, name in enumerate(stored):
            base = unique = name or f"clip{index}"
            while unique in taken and (base in repeats or not name):
                repeats[base] = repeats.get(base, 1) + 1
                unique = f"{base}_{repeats[base]}"
            if not name:
                self.note("clip-unnamed", "a clip has no name, and is called {}", unique, "give it a name")
            elif unique != name:
                message = "a clip has the name of an earlier one, and is called {}"
                self.note("clip-renamed", message, unique, "give each clip a name of its own")
            repeats.setdefault(base, 1)
            taken.add(unique)
            names.append(unique)
        return names

    def unit_rotations(self, quaternions: Array, subject: str) -> Array:
        """Return (K, 4) rotation keys at unit length. A key of zero length becomes the identity."""
        lengths = np.sqrt((quaternions * quaternions) @ _ONES)
        if any_true(np.abs(lengths - 1) > _UNIT_TOLERANCE):
            if not all_finite(lengths):
                raise MalformedError(f"a rotation key of {subject!r} is not finite, or far too large")
            message = "rotation keys of {} are not of unit length, and were normalised"
            self.note("clip-rotation-not-unit", message, subject)
            quaternions = np.where(lengths[:, None] == 0, (0, 0, 0, 1), quaternions)
            lengths[lengths == 0] = 1
        return np.asarray(quaternions / lengths.repeat(4).reshape(-1, 4))  # quicker than broadcasting


def _listed(subjects: Sequence[str]) -> str:
    others = len(subjects) - _MOST_LISTED if len(subjects) < _MOST_COUNTED else "many"
    more = f" and {others} more" if len(subjects) > _MOST_LISTED else ""
    return ", ".join(repr(subject[:80]) for subject in subjects[:_MOST_LISTED]) + more
