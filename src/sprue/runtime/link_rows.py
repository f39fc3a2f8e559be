"""The rows of a crowd: a mixer for its top model, and one for each active link whose part is not fixed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.animation.packed_rig import PackedRig
from sprue.core.arrays import Array, Floats, Ints
from sprue.model import Model
from sprue.outfit.compose import LinkPath, Outfit, Part
from sprue.runtime.context import Context
from sprue.runtime.outfit_table import NO_OUTFIT
from sprue.runtime.request import PartRows

NOBODY = np.zeros(0, np.int64)
_PATIENCE = 2
"""After so many steps whose pose only a frame has used, that counts as the program's habit."""


class Change(NamedTuple):
    """Some k members go from one outfit to another."""

    ids: Array
    olds: Array
    news: Array
    """(k,) places in `outfits`. `NO_OUTFIT` stands for being outside the crowd."""
    outfits: Sequence[Outfit]


class LinkRows(Mixer):
    """The mixer of one link, with a row for each member who has that link active, in the order of ids."""

    def __init__(self, rig: PackedRig) -> None:
        super().__init__(rig)
        self.take(NOBODY)
        self.reserve()
        self.owners: Array = NOBODY
        """(n,): the id of each row's member."""
        self.places: Ints = NOBODY.astype(np.int32)
        """(n,): the place of each row's member."""

    def find(self, ids: Array) -> PartRows:
        """Return the rows of those among some members who have this link."""
        rows = self.owners.searchsorted(ids)
        has = rows < len(self.owners)
        has[has] = self.owners[rows[has]] == ids[has]
        return PartRows(self, rows[has], has)

    def change(self, leaving: Array, joining: Array) -> None:
        """Remove the rows of some members, and add rows for others."""
        owners, rows = self.owners, np.arange(len(self.owners))
        if len(leaving):
            rows = np.delete(rows, owners.searchsorted(leaving))
            owners = owners[rows]
        if len(joining):
            owners = np.concatenate([owners, joining])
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
        self.threads = 1
        self.dirty = True
        """Whether anything has changed since the last `step`."""
        self.steps = self.dressings = 0
        """How often the rows have been posed, and how often rows have been added or removed."""
        self._uses: set[str] = set()
        """What the pose has been asked for since the last `step`."""
        self._framed = 0
        """How many steps in a row have had their pose used by a frame alone."""
        self._views: WeakValueDictionary[int, Floats] = WeakValueDictionary()

    def copy(self) -> "CrowdRows":
        """Return independent rows in the same state."""
        other = CrowdRows(self._context, self.top.model)
        for path, link in self.links.items():
            other.links[path] = link.copy(other.links[path[:-1]] if path else None)
        other.top, other.threads = other.links[()], self.threads
        return other

    def checkpoint(self, ids: Array) -> Callable[[], None]:
        """Return a call that undoes `dress`, and whatever is played or set on the rows of some members."""
        links = self.links.copy()
        restores = [link.checkpoint(link.find(ids).rows if len(ids) else ids) for link in links.values()]

        def restore() -> None:
            self.links, self.dirty, self.dressings = links, True, self.dressings + 1
            for each in restores:
                each()

        return restore

    def dress(self, change: Change) -> list[tuple[Part, Array]]:
        """Add and remove rows as outfits change, and return each new part with the ids of those who got it.

        Rows whose link stays active keep their playback.
        """
        numbers, inverse = np.unique(np.concatenate([change.olds, change.news]), return_inverse=True)
        olds, news = inverse.reshape(2, -1)
        worn: dict[LinkPath, dict[int, Part]] = {}
        for place, number in enumerate(numbers.tolist()):
            for part in () if number == NO_OUTFIT else change.outfits[number].parts:
                if not part.is_fixed:
                    worn.setdefault(part.path, {})[place] = part
        joined = []
        for _, by_place in sorted(worn.items()):
            parts, picks = [*by_place.values()], np.full(len(numbers), -1)
            picks[[*by_place]] = np.arange(len(parts))
            link, had, has = self._link_for(parts[0]), picks[olds] >= 0, picks[news] >= 0
            if (had != has).any():
                link.change(change.ids[had & ~has], change.ids[has & ~had])
                joined.append((parts[0], change.ids[has & ~had]))
            matrices = np.array([p.matrix for p in parts])
            speeds = np.array([p.transform.speed for p in parts])
            own = picks[news[has]]
            link.set_links(link.owners.searchsorted(change.ids[has]), matrices[own], speeds[own])
        self.links = {path: link for path, link in self.links.items() if len(link.owners) or not path}
        for path, link in self.links.items() if joined else ():
            link.places = _rows_in(self.top, link)
            link.parent_rows = _rows_in(self.links[path[:-1]], link) if len(path) > 1 else link.places
        self.dirty, self.dressings = True, self.dressings + 1
        return [(part, ids) for part, ids in joined if len(ids)]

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

    def step(self, seconds: float, top_seconds: float) -> None:
        """Advance the top model by `top_seconds` and its attachments by `seconds`, and pose them all.

        While only frames use the pose, posing is left to the next frame, which does that faster.
        """
        self._framed, self._uses = self._framed + 1 if self._uses == {"frame"} else 0, set()
        if self._framed > _PATIENCE and not self._views:
            self.advance(seconds, top_seconds)
        else:
            self._pose(seconds, top_seconds)

    def advance(self, seconds: float, top_seconds: float) -> None:
        """Run the clocks as `step` does, and leave the posing until somebody needs it."""
        for link in self.links.values():
            link.advance(top_seconds if link is self.top else seconds)
        self.dirty = True

    def ensure_posed(self) -> None:
        """Pose again if anything has changed since the last time."""
        self._uses.add("matrices")
        if self.dirty:
            self._pose(0.0, 0.0)

    def view(self) -> Floats:
        """Return the top model's matrices, read-only. Steps keep them current while anyone holds them."""
        self.ensure_posed()
        view = np.asarray(self.top.matrices.data.toreadonly())  # its own views keep it alive, as their base
        self._views[id(view)] = view
        return view

    def pose_for_frame(self) -> set[Mixer]:
        """Pose the links that carry others, if anything has changed. Return those that are still unposed."""
        self._uses.add("frame")
        carriers = {path[:-1] for path in self.links if path}
        for path, link in self.links.items() if self.dirty else ():
            if path in carriers:
                link.step(0.0, self.threads)
        return {link for path, link in self.links.items() if self.dirty and path not in carriers}

    def _pose(self, seconds: float, top_seconds: float) -> None:
        for link in self.links.values():
            link.step(top_seconds if link is self.top else seconds, self.threads)
        self.dirty, self.steps = False, self.steps + 1

    def _link_for(self, part: Part) -> LinkRows:
        """Return the rows of a part's link, which are made if nobody has it yet."""
        if part.link and part.path not in self.links:
            self.links[part.path] = LinkRows(self._context.packed_rig(part.model))
            self.links[part.path].set_parent(self.links[part.path[:-1]], part.bone)
        return self.links[part.path]


def _rows_in(outer: LinkRows, link: LinkRows) -> Ints:
    """Return, for each row of a link, its member's row in a link that carries it."""
    if len(link.owners) == len(outer.owners):
        return np.arange(len(link.owners), dtype=np.int32)
    return outer.owners.searchsorted(link.owners).astype(np.int32)
