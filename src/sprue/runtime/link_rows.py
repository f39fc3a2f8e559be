"""The rows of a crowd: one mixer for its top model, and one for each link that some member has active."""

import os
from collections.abc import Callable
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
from sprue.runtime.context import Context
from sprue.runtime.request import PartRows

NOBODY = np.zeros(0, np.int64)


class Change(NamedTuple):
    """Some members go from one outfit to another. `None` stands for being outside the crowd."""

    ids: Array
    old: Outfit | None
    new: Outfit | None


class LinkRows(Mixer):
    """The mixer of one link, with a row for each member who has that link active, in the order of ids."""

    def __init__(self, rig: PackedRig) -> None:
        super().__init__(rig)
        self.take(NOBODY)
        self.reserve()
        self.owners: Array = NOBODY

    def find(self, ids: Array) -> PartRows:
        """Return the rows of those among some members who have this link."""
        rows = self.owners.searchsorted(ids)
        has = rows < len(self.owners)
        has[has] = self.owners[rows[has]] == ids[has]
        return PartRows(self, rows[has], has)

    def change(self, leaving: list[Array], joining: list[Array]) -> None:
        """Remove the rows of some members, and add rows for others."""
        owners, rows = self.owners, np.arange(len(self.owners))
        if leaving:
            rows = np.delete(rows, owners.searchsorted(np.concatenate(leaving)))
            owners = owners[rows]
        if joining:
            owners = np.concatenate([owners, *joining])
            order = owners.argsort(kind="stable")
            owners, rows = owners[order], np.append(rows, np.full(len(owners) - len(rows), -1))[order]
        self.take(rows)
        self.reserve()
        self.owners = owners


class CrowdRows:
    """Keeps the rows of each link in step with the members' outfits, and poses them."""

    def __init__(self, context: Context, model: Model) -> None:
        self._context = context
        self.top = LinkRows(context.packed_rig(model))
        self.links: dict[LinkPath, LinkRows] = {(): self.top}
        """Parents come before their children."""
        self.dirty = True
        """Whether anything has changed since the last `step`."""
        self._linked = False

    def copy(self) -> "CrowdRows":
        """Return independent rows in the same state."""
        other = CrowdRows(self._context, self.top.model)
        for path, link in self.links.items():
            other.links[path] = link.copy(other.links[path[:-1]] if path else None)
        other.top = other.links[()]
        return other

    def checkpoint(self, ids: Array) -> Callable[[], None]:
        """Return a call that undoes `dress`, and whatever is played or set on the rows of some members."""
        links = self.links.copy()
        restores = [link.checkpoint(link.find(ids).rows if len(ids) else ids) for link in links.values()]

        def restore() -> None:
            self.links, self._linked, self.dirty = links, False, True
            _call_each(restores)

        return restore

    def dress(self, changes: list[Change]) -> None:
        """Add and remove rows as outfits change. Rows whose link stays active keep their playback."""
        leaving: dict[LinkPath, list[Array]] = {}
        joining: dict[LinkPath, list[Array]] = {}
        for ids, old, new in changes:
            for part in parts_only_in(old, new):
                leaving.setdefault(part.path, []).append(ids)
            for part in parts_only_in(new, old):
                joining.setdefault(part.path, []).append(ids)
                if part.link and part.path not in self.links:
                    self.links[part.path] = LinkRows(self._context.packed_rig(part.model))
                    self.links[part.path].set_parent(self.links[part.path[:-1]], part.link.bone or None)
        for path in {*leaving, *joining}:
            self.links[path].change(leaving.get(path, []), joining.get(path, []))
            self._linked = False
        self.links = {path: link for path, link in self.links.items() if len(link.owners) or not path}
        for ids, _, new in changes:
            for part in new.parts if new else ():
                link = self.links[part.path]
                link.set_links(link.find(ids).rows, part.matrix, part.transform.speed)
        self.dirty = True

    def of(self, places: Array) -> list[PartRows]:
        """Return the rows of the members at some places: the top model's, then each link's that has clips."""
        ids = self.top.owners
        links = [link for link in self.links.values() if link.model.clips and link is not self.top]
        # For everyone, the work follows the rows, and not links × members.
        if links and np.array_equal(ids[places], ids):
            found = [
                PartRows(link, np.arange(len(link.owners)), ids.searchsorted(link.owners)) for link in links
            ]
        else:
            found = [link.find(ids[places]) for link in links]
        return [PartRows(self.top, places), *found]

    def of_outfit(self, outfit: Outfit, ids: Array) -> list[PartRows]:
        """Return the rows of some wearers of an outfit, for each of its parts."""
        found = [link.find(ids) for part in outfit.parts if (link := self.links.get(part.path))]
        if len(found) < len(outfit.parts) or any(len(part.rows) < len(ids) for part in found):
            raise SprueError("this group's members have changed", "read `crowd.groups` again")
        return found

    def step(self, seconds: float, top_seconds: float, threads: int) -> None:
        """Advance the top model by `top_seconds` and its attachments by `seconds`, and pose them all.

        Each thread takes a run of members with all their attachments, so none waits.
        """
        if not self._linked:
            for path, link in self.links.items():
                link.set_parent_rows(np.searchsorted(self.links[path[:-1]].owners, link.owners))
            self._linked = True
        if threads == 1 or len(self.top.owners) < threads:
            for link in self.links.values():
                link.step(top_seconds if link is self.top else seconds)
        else:
            self._step_on_threads(seconds, top_seconds, threads)
        self.dirty = False

    def _step_on_threads(self, seconds: float, top_seconds: float, threads: int) -> None:
        """Make every call ready first, since threads that take turns at Python keep waking each other."""
        ids = self.top.owners
        borders = [*ids[[len(ids) * k // threads for k in range(threads)]], ids[-1] + 1]
        shares: list[list[Callable[[], None]]] = [[] for _ in range(threads)]
        for link in self.links.values():
            for share, span in zip(shares, pairwise(link.owners.searchsorted(borders).tolist()), strict=True):
                share += link.stepping(top_seconds if link is self.top else seconds, slice(*span))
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
    """The threads of one process. A fork would wait for ever on its parent's."""
    return ThreadPoolExecutor(thread_name_prefix=f"sprue-{process}")
