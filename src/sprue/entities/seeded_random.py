"""Random values that depend on nothing but a seed and a label, so they are the same on every machine.

Each value has a label of its own, so a new part or attribute does not disturb the others.
"""

from hashlib import blake2b

from sprue.core.errors import SprueError
from sprue.entities.data import DataVariable
from sprue.entities.values import Random, Value, Vector

_BLAKE2B = blake2b(digest_size=16)


class Stream:
    """The sequence of numbers that `math.random` gives."""

    def __init__(self, seed: int, label: str) -> None:
        self._seed, self._label = seed, label
        self.count = 0
        """How many numbers have been given."""

    def next(self, *ends: object) -> int | float:
        """Return a fraction, an integer from 1 to one end, or an integer between two ends, as Lua does."""
        whole = [int(end) for end in ends if isinstance(end, int | float) and end % 1 == 0]
        if len(whole) != len(ends) or len(ends) > 2:
            raise SprueError("math.random takes up to two integers")
        low, high = (-(2**63), 2**63 - 1) if whole == [0] else [1, 1, *whole][-2:]
        if not -(2**63) <= low <= high < 2**63:
            raise SprueError(f"math.random has nothing from {low} to {high}")
        self.count += 1
        label = f"{self._label}/{self.count}"
        return integer(self._seed, label, low, high) if ends else fraction(self._seed, label)


def integer(seed: int, label: str, low: int, high: int) -> int:
    """Return a random integer from `low` to `high`, both included."""
    return low + (_bits(seed, label) * (high - low + 1) >> 128)


def fraction(seed: int, label: str) -> float:
    """Return a random float that is at least 0 and less than 1."""
    return (_bits(seed, label) >> 75) / 2**53


def resolved(seed: int, label: str, variable: DataVariable) -> DataVariable:
    """Return a variable with a value in place of its `Random`, if any. A Vector's axes are independent."""
    if not isinstance(variable.value, Random):
        return variable
    return DataVariable(_pick(seed, label, variable.value), f"Random in {variable.origin}", variable.source)


def _pick(seed: int, label: str, random: Random) -> Value:
    low, high = random.low, random.high
    if isinstance(low, Vector) or isinstance(high, Vector):
        assert isinstance(low, Vector) and isinstance(high, Vector)
        return Vector._make(_between(seed, f"{label}/{axis}", low[axis], high[axis]) for axis in range(3))
    if isinstance(low, int) and isinstance(high, int):
        return integer(seed, label, low, high)
    return _between(seed, label, low, high)


def _between(seed: int, label: str, low: float, high: float) -> float:
    share = fraction(seed, label)
    return min(max(low * (1 - share) + high * share, low), high)


def _bits(seed: int, label: str) -> int:
    digest = _BLAKE2B.copy()  # quicker than a new one
    digest.update(f"{seed}/{label}".encode())
    return int.from_bytes(digest.digest())
