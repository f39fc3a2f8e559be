"""Who is in a crowd, where they stand, and what they have been asked to wear and play."""

import copy
import itertools
import reprlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from sprue.core.arguments import array_of
from sprue.core.arrays import Array, Doubles, frozen
from sprue.core.errors import SprueError
from sprue.core.layers import Layers
from sprue.kernels.place import PLACEMENT, UNPLACED, Links
from sprue.outfit.compose import Outfit
from sprue.runtime.request import PlayRequest


class Look(NamedTuple):
    """The layers and the last request of any number of members, and the outfit that those make."""

    layers: Layers
    request: PlayRequest | None
    outfit: Outfit


class MemberTable:
    """The members in the order of their ids. A member's *place* is its index in these arrays."""

    def __init__(self) -> None:
        self.ids: Array = np.zeros(0, np.int64)
        self.placements: Array = UNPLACED[:0]
        self.removals = 0
        """How often members have been removed."""
        self._next_id = 0
        self._look_numbers: Array = np.zeros(0, np.int32)
        self._looks: list[Look] = []
        self._numbers: dict[tuple[Layers, PlayRequest | None], int] = {}
        self._requests: dict[PlayRequest | None, int] = {}
        self._look_requests: Array = np.zeros(0, np.int64)
        """For each look, the number of its request among `_requests`."""
        self._look_matrices: Doubles = frozen(np.zeros((0, 4, 4)), float)

    def copy(self) -> "MemberTable":
        """Return an independent table of the same members."""
        other = copy.copy(self)
        vars(other).update({name: copy.copy(value) for name, value in vars(self).items()})
        other._look_matrices = self._look_matrices  # it is replaced, and never changed
        return other

    def checkpoint(self) -> Callable[[], None]:
        """Return a call that undoes `add`, `remove` and `assign`."""
        edited = {
            name: vars(self)[name].copy() for name in ("_look_numbers", "_looks", "_numbers", "_requests")
        }
        return partial(vars(self).update, vars(self) | edited)

    def add(self, count: int, look: Look) -> Array:
        """Add members, and return their ids. An id is never given out twice."""
        ids = self._next_id + np.arange(count)
        self.ids = np.concatenate([self.ids, ids])
        self.placements = np.append(self.placements.view(float), UNPLACED.repeat(count).view(float)).view(
            PLACEMENT
        )
        self._look_numbers = np.concatenate([self._look_numbers, np.zeros(count, np.int32)])
        self._next_id += count
        self.assign([(np.arange(len(self.ids) - count, len(self.ids)), look)])
        return ids

    def remove(self, places: Array) -> None:
        """Remove the members at some places. The others keep their order."""
        kept = np.delete(np.arange(len(self.ids)), places)
        self.ids, self._look_numbers = self.ids[kept], self._look_numbers[kept]
        self.placements = self.placements.take(kept)
        self.removals += 1

    def places(self, which: Any, *, repeats: bool = False) -> Array:
        """Check a caller's ids, and return their places. `None` is everyone."""
        if which is None:
            return np.arange(len(self.ids))
        unordered = isinstance(which, set | frozenset)
        given = array_of(list(which) if unordered else which, "`which`", "iu", "ids")
        given = np.sort(given) if unordered else given
        if given.ndim > 1:
            raise SprueError(f"`which` must be a flat list of ids, not of shape {given.shape}")
        ids = given.reshape(-1).astype(np.int64)
        places = np.searchsorted(self.ids, ids)
        unknown = self.ids.take(places, mode="clip") != ids if len(self.ids) else places == 0
        if unknown.any():
            first = given.reshape(-1)[unknown][0]
            hint = (
                "it has been removed" if 0 <= first < self._next_id else "`which` takes values of `crowd.ids`"
            )
            raise SprueError(f"no member has the id {first}", hint)
        if not repeats and (ids[1:] <= ids[:-1]).any() and len(np.unique(ids)) < len(ids):
            raise SprueError(f"`which` names a member twice: {reprlib.repr(which)}")
        return places

    @property
    def links(self) -> Links:
        """The transform that its description gives each member."""
        return self._look_matrices, self._look_numbers

    def lacking(self, places: Array, layers: Layers | None, running: PlayRequest | None) -> Array:
        """Return the indices into `places` of those who have another request, or other `layers` if given."""
        numbers = self._look_numbers.take(places)
        if layers is not None:
            return np.flatnonzero(numbers != self._numbers.get((layers, running), -1))
        return np.flatnonzero(self._look_requests.take(numbers) != self._requests.get(running, -1))

    def by_look(self, places: Array) -> Iterator[tuple[Array, Look]]:
        """Split some members by their look. Yields each look with its wearers' indices into `places`."""
        numbers = self._look_numbers[places]
        order = np.argsort(numbers, kind="stable")
        for same in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1) if len(places) else ():
            yield same, self._looks[numbers[same[0]]]

    def by_outfit(self, places: Array) -> list[tuple[Array, Outfit]]:
        """Split some members by their outfit, in the order of first wearers, with indices into `places`."""
        wearers: dict[object, tuple[Outfit, list[Array]]] = {}
        for same, look in self.by_look(places):
            wearers.setdefault(look.outfit.key, (look.outfit, []))[1].append(same)
        found = [(np.sort(np.concatenate(runs)), outfit) for outfit, runs in wearers.values()]
        return sorted(found, key=lambda item: int(item[0][0]))

    def assign(self, looks: list[tuple[Array, Look]]) -> None:
        """Give looks to the members at some places."""
        self._add_looks([look for _, look in looks])
        for places, look in looks:
            self._look_numbers[places] = self._numbers[look[:2]]
        if len(self._looks) > 2 * len(self.ids) + 64:
            used, self._look_numbers[:] = np.unique(self._look_numbers, return_inverse=True)
            kept, self._looks, self._numbers, self._requests = [self._looks[k] for k in used], [], {}, {}
            self._look_requests, self._look_matrices = self._look_requests[:0], self._look_matrices[:0]
            self._add_looks(kept)

    def _add_looks(self, looks: list[Look]) -> None:
        if new := {look[:2]: look for look in looks if look[:2] not in self._numbers}:
            self._numbers.update(zip(new, itertools.count(len(self._looks))))
            self._looks += new.values()
            requests = [self._requests.setdefault(request, len(self._requests)) for _, request in new]
            matrices = [look.outfit.parts[0].matrix for look in new.values()]
            self._look_requests = np.append(self._look_requests, requests)
            self._look_matrices = frozen(np.concatenate([self._look_matrices, matrices]), float)
