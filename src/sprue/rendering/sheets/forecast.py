"""Judges from a random sample of a sheet's cels whether all of them will fit.

The sample gives the sizes of the cels, and its repeats tell how many of the others are distinct. Each
estimate leans away from its verdict, and a sample of every cel gives the very verdict of `arrange`.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice

import numpy as np

from sprue.rendering.sheets.atlas import Cel, Size, identity, most_drawn_pixels, pack


class Forecast:
    """The cels that have been drawn so far, out of `total`, for a sheet of at most `most` pixels a side."""

    def __init__(self, total: int, most: int) -> None:
        self._total, self._most = total, most
        self._counts: Counter[tuple[Size, int]] = Counter()
        self._sizes: list[Size] = []

    def add(self, cel: Cel) -> None:
        """Note a cel, but keep none of its pixels."""
        self._counts[cel.size, hash(identity(cel))] += 1
        self._sizes.append(cel.size)

    def overflows(self) -> bool:
        """Return whether the sheet cannot fit, even if the other cels are small and often repeat."""
        drawn, rest = len(self._sizes), self._total - len(self._sizes)
        once = [size for (size, _), count in self._counts.items() if count == 1]
        twice = sum(count == 2 for count in self._counts.values())
        twice_at_most = twice + 3 * math.sqrt(twice) + 6
        # Chao and Lin's lower bound on the unseen kinds, for sampling without replacement.
        unseen = len(once) ** 2 * rest / (2 * twice_at_most * rest + len(once) * drawn or 1)
        unseen -= 3 * math.sqrt(unseen)
        return not self._holds(
            once, unseen * max(1 - _doubt(once, 3), 0), rest * (1 - _doubt(self._sizes, 3))
        )

    def fits(self) -> bool:
        """Return whether the sheet is likely to fit, even if the other cels are large and seldom repeat."""
        rest = (self._total - len(self._sizes)) * (1 + _doubt(self._sizes, 2))
        once = sum(count == 1 for count in self._counts.values())
        new_share = min(1, (once + 2 * math.sqrt(once) + 2) / len(self._sizes))
        return self._holds(self._sizes, rest * new_share, rest)

    def _holds(self, like: Sequence[Size], distinct: float, undrawn: float) -> bool:
        """Return whether `undrawn` more cels fit, if `distinct` of them are new and sized `like` these."""
        pixels = sum(map(math.prod, self._sizes)) * (1 + max(undrawn, 0) / len(self._sizes))
        sizes = [*(size for size, _ in self._counts), *islice(cycle(like), max(int(distinct), 0))]
        return pixels <= most_drawn_pixels(self._most) and pack(sizes, self._most) is not None


def _doubt(sizes: Sequence[Size], standard_errors: float) -> float:
    """Return the fraction by which the mean area of a sample may be off. A small one hides its spread too."""
    if not sizes:
        return 1
    areas = np.prod(sizes, 1)
    return float(standard_errors * areas.std() / areas.mean() / math.sqrt(len(sizes)) + 2 / len(sizes))
