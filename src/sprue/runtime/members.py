"""Who is in a crowd, where they stand, and what they have been asked to wear and play."""

import reprlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sprue.core.arguments import array_of
from sprue.core.arrays import Array
from sprue.core.errors import SprueError
from sprue.core.layers import Layers
from sprue.outfit.compose import Outfit
from sprue.runtime.request import PlayRequest

MEMBER = np.dtype(
    [
        ("look", np.int32),
        ("position", np.float32, (3,)),
        *((name, np.float32) for name in ("facing", "tilt", "scale")),
    ]
)


class Look(NamedTuple):
    """The layers and the last request of any number of members, and the outfit that they make."""

    layers: Layers
    cue: PlayRequest | None
    outfit: Outfit


class MemberTable:
    """Members in the order of their ids. An id is never given out twice."""

    def __init__(self) -> None:
        self.ids: Array = np.zeros(0, np.int64)
        self.members: Array = np.zeros(0, MEMBER)
        self.removals = 0
        """How often members have been removed."""
        self._next_id = 0
        self._looks: list[Look] = []
        self._numbers: dict[tuple[Layers, PlayRequest | None], int] = {}

    def add(self, count: int, look: Look) -> Array:
        """Returns the new members' places."""
        places = len(self.ids) + np.arange(count)
        self.ids = np.concatenate([self.ids, self._next_id + np.arange(count)])
        self.members = np.concatenate([self.members, np.zeros(count, MEMBER)])
        self.members["scale"][places] = 1
        self._next_id += count
        self.assign([(places, look)])
        return places

    def remove(self, places: Array) -> None:
        """The others keep their order."""
        self.ids, self.members = np.delete(self.ids, places), np.delete(self.members, places)
        self.removals += 1

    def places(self, which: Any, *, repeats: bool = False) -> Array:
        """Where some ids are. `None` is everyone."""
        if which is None:
            return np.arange(len(self.ids))
        unordered = isinstance(which, set | frozenset)
        given = array_of(list(which) if unordered else which, "`which`", "iu", "ids")
        given = np.sort(given) if unordered else given
        if given.ndim > 1:
            raise SprueError(f"`which` must be a flat list of ids, not of shape {given.shape}")
        ids = given.reshape(-1).astype(np.int64)
        places = np.searchsorted(self.ids, ids)
        unknown = (places == len(self.ids)) | (np.append(self.ids, 0)[places] != ids)
        if unknown.any():
            first = given.reshape(-1)[unknown][0]
            hint = (
                "it has been removed" if 0 <= first < self._next_id else "`which` takes values of `crowd.ids`"
            )
            raise SprueError(f"no member has the id {first}", hint)
        if not repeats and len(np.unique(ids)) < len(ids):
            raise SprueError(f"`which` names a member twice: {reprlib.repr(which)}")
        return places

    def by_look(self, places: Array) -> Iterator[tuple[Array, Look]]:
        """Splits members by their look. Yields indices into `places`."""
        numbers = self.members["look"][places]
        order = np.argsort(numbers, kind="stable")
        for same in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1) if len(places) else ():
            yield same, self._looks[numbers[same[0]]]

    def assign(self, looks: list[tuple[Array, Look]]) -> None:
        """Give looks to the members at some places."""
        for places, look in looks:
            if look[:2] not in self._numbers:
                self._numbers[look[:2]] = len(self._looks)
                self._looks.append(look)
            self.members["look"][places] = self._numbers[look[:2]]
        if len(self._looks) > 2 * len(self.ids) + 64:
            used, self.members["look"] = np.unique(self.members["look"], return_inverse=True)
            self._looks = [self._looks[number] for number in used]
            self._numbers = {look[:2]: number for number, look in enumerate(self._looks)}
