"""The rows of a crowd: a section for each link that some member has active."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.animation.packed_rig import PackedRig
from sprue.core.arrays import Array
from sprue.core.errors import SprueError
from sprue.model import Model
from sprue.outfit.compose import LinkPath, Outfit, Part
from sprue.runtime.batch import PartRows


class Change(NamedTuple):
    """Some members go from one outfit to another. `None` stands for being outside the crowd."""

    ids: Array
    old: Outfit | None
    new: Outfit | None


class LinkRows(Mixer):
    """Mixer in the order of their members' ids."""

    __slots__ = ("owners",)

    def __init__(self, tables: PackedRig) -> None:
        super().__init__(tables, 0)
        self.owners: Array = np.zeros(0, np.int64)

    def find(self, ids: Array) -> tuple[Array, Array]:
        """Which of some members have a row here, as a mask, and the rows of those."""
        rows = np.searchsorted(self.owners, ids)
        has = rows < len(self.owners)
        has[has] = self.owners[rows[has]] == ids[has]
        return has, rows[has]

    def change(self, leaving: list[Array], joining: list[Array]) -> None:
        """Remove and add the rows of some members."""
        if leaving:
            rows = np.searchsorted(self.owners, np.concatenate(leaving))
            self.owners, self.state = np.delete(self.owners, rows), _as_bytes(np.delete, self.state, rows)
        if joining:
            ids = np.sort(np.concatenate(joining))
            rows = np.searchsorted(self.owners, ids)
            self.state = _as_bytes(np.insert, self.state, rows, _opaque(self.tables.opening))
            self.owners = np.insert(self.owners, rows, ids)


class Sections:
    """Keeps the sections in step with the members' outfits, and poses them."""

    def __init__(self, tables: Callable[[Model], PackedRig], model: Model) -> None:
        self._tables = tables
        self.top = LinkRows(tables(model))
        self.by_path: dict[LinkPath, LinkRows] = {(): self.top}
        """Parents come before their children."""
        self._linked = False

    def dress(self, changes: Iterable[Change]) -> None:
        """Mixer whose link stays active are kept, with their playback."""
        leaving: dict[LinkPath, list[Array]] = {}
        joining: dict[LinkPath, list[Array]] = {}
        for ids, old, new in (changes := list(changes)):
            for part in parts_only_in(old, new):
                leaving.setdefault(part.path, []).append(ids)
            for part in parts_only_in(new, old):
                joining.setdefault(part.path, []).append(ids)
                if part.link and part.path not in self.by_path:
                    self.by_path[part.path] = LinkRows(self._tables(part.model))
                    self.by_path[part.path].set_parent(self.by_path[part.path[:-1]], part.link.bone or None)
        for path in {*leaving, *joining}:
            self.by_path[path].change(leaving.get(path, []), joining.get(path, []))
            self._linked = False
        self.by_path = {
            path: section for path, section in self.by_path.items() if len(section.owners) or not path
        }
        for ids, _, new in changes:
            for part in new.parts if new else ():
                state, rows = self.by_path[part.path].state, self.by_path[part.path].find(ids)[1]
                state["base"][rows], state["link_speed"][rows] = part.matrix.ravel(), part.transform.speed

    def seats(self, outfit: Outfit, ids: Array) -> PartRows:
        """Where some wearers of an outfit are."""
        seats = []
        for part in outfit.parts:
            section = self.by_path.get(part.path)
            if section is None or not (found := section.find(ids))[0].all():
                raise SprueError("this group's members have changed", "read `crowd.groups` again")
            seats.append((section, found[1]))
        return seats

    def step(self, seconds: float | None, threads: int) -> None:
        """Advance and pose. Each thread takes a run of members with all their attachments, so none waits."""
        if not self._linked:
            for path, section in self.by_path.items():
                section.state["parent"] = np.searchsorted(self.by_path[path[:-1]].owners, section.owners)
                section.fit()
            self._linked = True
        ids = self.top.owners
        if threads == 1 or len(ids) < threads:
            for section in self.by_path.values():
                section.step(seconds)
            return

        # Everything is made ready here, since threads that take turns at Python keep waking each other.
        borders = [*ids[[len(ids) * k // threads for k in range(threads)]], ids[-1] + 1]
        shares: list[list[Callable[[], None]]] = [[] for _ in range(threads)]
        for section in self.by_path.values():
            section.advance(seconds)
            for share, span in zip(
                shares, pairwise(section.owners.searchsorted(borders).tolist()), strict=True
            ):
                share.append(section.posing(slice(*span)))
        others = [_pool(os.getpid()).submit(_call_each, share) for share in shares[1:]]
        try:
            _call_each(shares[0])
        finally:
            for other in others:
                other.result()


def parts_only_in(outfit: Outfit | None, other: Outfit | None) -> list[Part]:
    """The parts of one outfit whose link is not active in another."""
    paths = {part.path for part in other.parts} if other else set()
    return [part for part in outfit.parts if part.path not in paths] if outfit else []


def _call_each(calls: list[Callable[[], None]]) -> None:
    for call in calls:
        call()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process: a fork would wait for ever on its parent's threads."""
    return ThreadPoolExecutor(thread_name_prefix=f"sprue-{process}")


def _opaque(state: Array) -> Array:
    return state.view(f"V{state.itemsize}")


def _as_bytes(edit: Callable[..., Array], state: Array, *arguments: Array) -> Array:
    """NumPy copies records field by field, and plain bytes ten times as fast."""
    return edit(_opaque(state), *arguments).view(state.dtype)
