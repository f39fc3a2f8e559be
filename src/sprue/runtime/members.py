"""Who is in a crowd, where they stand, and what they have been asked to wear and play."""

import copy
import reprlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from sprue.core.arguments import array_of
from sprue.core.arrays import Array, alike, any_true
from sprue.core.errors import SprueError
from sprue.core.layers import Chosen
from sprue.kernels.place import PLACEMENT, UNPLACED, Links
from sprue.outfit.compose import Outfit
from sprue.runtime.outfit_table import OutfitTable
from sprue.runtime.request import PlayRequest


class MemberTable:
    """The members in the order of their ids. A member's *place* is its index in these arrays."""

    def __init__(self, table: OutfitTable) -> None:
        self.table = table
        self.ids: Array = np.zeros(0, np.int64)
        self.placements: Array = UNPLACED[:0]
        self.outfit_numbers: Array = np.zeros(0, np.int32)
        self.removals = 0
        """How often members have been removed."""
        self._next_id = 0
        self.request_numbers: Array = np.zeros(0, np.int32)
        self._requests: dict[PlayRequest | None, int] = {None: 0}
        """The number of each thing that track 0 has been asked to play."""

    def copy(self) -> "MemberTable":
        """Return an independent table of the same members."""
        other = copy.copy(self)
        vars(other).update(
            {name: copy.copy(value) for name, value in vars(self).items()}, table=self.table.copy()
        )
        return other

    def checkpoint(self) -> Callable[[], None]:
        """Return a call that undoes `add`, `remove`, `dress`, and any change of `request_numbers`."""
        edited = {name: vars(self)[name].copy() for name in ("outfit_numbers", "request_numbers")}
        return partial(vars(self).update, vars(self) | edited)

    def add(self, chosen: Chosen) -> Array:
        """Add members who wear some layers, and return their ids. An id is never given out twice."""
        count, numbers = len(chosen.picks), self.table.numbers((layers, None) for layers in chosen.distinct)
        ids = self._next_id + np.arange(count)
        self.ids = np.concatenate([self.ids, ids])
        self.placements = np.append(self.placements.view(float), UNPLACED.repeat(count).view(float)).view(
            PLACEMENT
        )
        self.outfit_numbers = np.concatenate([self.outfit_numbers, numbers[chosen.picks]])
        self.request_numbers = np.concatenate([self.request_numbers, np.zeros(count, np.int32)])
        self._next_id += count
        return ids

    def remove(self, places: Array) -> None:
        """Remove the members at some places. The others keep their order."""
        kept = np.delete(np.arange(len(self.ids)), places)
        self.ids, self.placements = self.ids[kept], self.placements.take(kept)
        self.outfit_numbers, self.request_numbers = self.outfit_numbers[kept], self.request_numbers[kept]
        self.removals += 1

    def places(self, which: Any, *, repeats: bool = False) -> Array:
        """Check a caller's ids, and return their places. `None` is everyone."""
        return places_of(which, self.ids, self._next_id, "crowd", repeats=repeats)

    @property
    def links(self) -> Links:
        """The transform that its description gives each member."""
        return self.table.matrices, self.outfit_numbers

    def request_number(self, running: PlayRequest | None) -> int:
        """Return what stands in `request_numbers` for members whose track 0 has been asked for this."""
        return self._requests.setdefault(running, len(self._requests))

    def are_dressed_for(self, places: Array, running: PlayRequest | None) -> bool:
        """Return whether a request for track 0 is sure to leave the outfits of some members as they are."""
        if not any_true(self.table.follows_requests):
            return True
        following = places[self.table.follows_requests[self.outfit_numbers[places]]]
        return bool((self.request_numbers[following] == self._requests.get(running, -1)).all())

    def dress(self, places: Array, chosen: Chosen | None) -> None:
        """Give some members the outfits of new layers, or else of their own, under their requests."""
        outfits, requests = self.table.outfits, [*self._requests]
        picks = self.outfit_numbers[places] if chosen is None else chosen.picks
        kinds, inverse = np.unique(
            picks * np.int64(len(requests)) + self.request_numbers[places], return_inverse=True
        )
        wishes = (
            (outfits[pick].layers if chosen is None else chosen.distinct[pick], requests[request])
            for pick, request in (divmod(kind, len(requests)) for kind in kinds.tolist())
        )
        numbers = self.table.numbers((layers, running and running.pair) for layers, running in wishes)
        self.outfit_numbers[places] = numbers[inverse]

    def drop_unworn(self) -> None:
        """Replace `table` by one of just the outfits that are worn, if it has many more."""
        if len(self.table.outfits) > 2 * len(self.ids) + 64:
            used, numbers = np.unique(self.outfit_numbers, return_inverse=True)
            self.table, self.outfit_numbers = self.table.only(used), numbers.astype(np.int32)

    def by_request(self, places: Array) -> list[tuple[Array, PlayRequest | None]]:
        """Split some members by what track 0 was asked for. Each request has its indices into `places`."""
        requests = [*self._requests]
        return [(same, requests[number]) for same, number in alike(self.request_numbers[places])]

    def by_number(self, places: Array) -> list[tuple[Array, Outfit]]:
        """Split some members by the numbers of their outfits. Each outfit has its indices into `places`."""
        return [(same, self.table.outfits[number]) for same, number in alike(self.outfit_numbers[places])]

    def by_outfit(self, places: Array) -> list[tuple[Array, Outfit]]:
        """Do as `by_number` does, but join outfits that look the same, in the order of first wearers."""
        if len(numbered := self.by_number(places)) < 2:
            return numbered
        wearers: dict[object, tuple[Outfit, list[Array]]] = {}
        for same, outfit in numbered:
            wearers.setdefault(outfit.key, (outfit, []))[1].append(same)
        found = [(np.sort(np.concatenate(runs)), outfit) for outfit, runs in wearers.values()]
        return sorted(found, key=lambda item: int(item[0][0]))


def places_of(which: Any, known: Array, next_id: int, owner: str, *, repeats: bool) -> Array:
    """Check a caller's ids, and return their places among the rising ids of a crowd or a fleet."""
    if which is None:
        return np.arange(len(known))
    unordered = isinstance(which, set | frozenset)
    given = array_of(list(which) if unordered else which, "`which`", "iu", "ids")
    given = np.sort(given) if unordered else given
    if given.ndim > 1:
        raise SprueError(f"`which` must be a flat list of ids, not of shape {given.shape}")
    ids = given.reshape(-1).astype(np.int64)
    places = np.searchsorted(known, ids)
    unknown = known.take(places, mode="clip") != ids if len(known) else places == 0
    if unknown.any():
        first = given.reshape(-1)[unknown][0]
        hint = "it has been removed" if 0 <= first < next_id else f"`which` takes values of `{owner}.ids`"
        raise SprueError(f"no member has the id {first}", hint)
    if not repeats and (ids[1:] <= ids[:-1]).any() and len(np.unique(ids)) < len(ids):
        raise SprueError(f"`which` names a member twice: {reprlib.repr(which)}")
    return places
