"""The outfits that the members of one crowd wear, each with a number."""

import copy
from collections.abc import Iterable

import numpy as np

from sprue.core.arrays import Array, Doubles, frozen
from sprue.core.layers import Layers
from sprue.model import Model, Pair
from sprue.outfit.compose import Outfit
from sprue.runtime.context import Context

NO_OUTFIT = -1
"""The number of what somebody wears who is not in the crowd."""

Wish = tuple[Layers, Pair | None]
"""Some layers, and the pair that track 0 has been asked to play."""


class OutfitTable:
    """Holds on to outfits, however many there are. It only grows, and a failed `numbers` adds nothing."""

    def __init__(self, context: Context, model: Model) -> None:
        self._context, self._model = context, model
        self.outfits: list[Outfit] = []
        self.matrices: Doubles = frozen(np.zeros((0, 4, 4)), float)
        """(L, 4, 4): the transform that each outfit gives its top model."""
        self.follows_requests: Array = np.zeros(0, bool)
        """(L,): each one's `Outfit.follows_requests`."""
        self._numbers: dict[Layers | Wish, int] = {}
        """An outfit is known by its layers alone, unless it follows requests."""

    def copy(self) -> "OutfitTable":
        """Return an independent table with the same numbers."""
        other = copy.copy(self)
        other.outfits, other._numbers = self.outfits.copy(), self._numbers.copy()
        return other

    def numbers(self, wishes: Iterable[Wish]) -> Array:
        """Return the number of each wish's outfit, and compose those that are new."""
        found, new, follows = [], list[Outfit](), []
        known, added = self._numbers, dict[Layers | Wish, int]()
        for wish in wishes:
            number = known.get(wish[0], added.get(wish[0]))
            if number is None and (number := known.get(wish, added.get(wish))) is None:
                new.append(self._context.outfits.outfit(self._model, *wish))
                follows.append(new[-1].follows_requests)
                number = added[wish if follows[-1] else wish[0]] = len(self.outfits) + len(new) - 1
            found.append(number)
        if new:
            matrices = frozen(np.concatenate([self.matrices, [each.parts[0].matrix for each in new]]), float)
            self.matrices, self.follows_requests = matrices, np.append(self.follows_requests, follows)
            self.outfits += new
            known |= added
        return np.array(found, np.int32)

    def only(self, used: Array) -> "OutfitTable":
        """Return a table of just some outfits, numbered in this order."""
        other, places = copy.copy(self), {number: place for place, number in enumerate(used.tolist())}
        other.outfits = [self.outfits[number] for number in places]
        other.matrices = frozen(self.matrices[used], float)
        other.follows_requests = self.follows_requests[used]
        other._numbers = {key: places[number] for key, number in self._numbers.items() if number in places}
        return other
