"""Conditions on layer values, and lists of cases in which the last that holds decides."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from sprue.core import limits
from sprue.core.layers import Layers

A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")


class Condition(NamedTuple):
    """Pairs of a layer and a value: those that must all be chosen, and those of which none may be."""

    needs: frozenset[tuple[int, int]] = frozenset()
    bars: frozenset[tuple[int, int]] = frozenset()

    def holds(self, layers: Layers) -> bool:
        """Return whether some layer values meet the condition."""
        return self.needs.issubset(layers) and self.bars.isdisjoint(layers)

    def along_with(self, other: "Condition") -> "Condition | None":
        """Return the condition that both hold, or `None` if they never do."""
        needs, bars = self.needs | other.needs, self.bars | other.bars
        values = dict(needs)
        if len(values) < len(needs) or not needs.isdisjoint(bars):
            return None
        return Condition(needs, frozenset(bar for bar in bars if bar[0] not in values))


Cases = tuple[tuple[Condition, A], ...]


def pick(cases: Cases[A], layers: Layers) -> A | None:
    """Return the value of the last case that holds, if any does."""
    return next((value for condition, value in reversed(cases) if condition.holds(layers)), None)


def within(condition: Condition, cases: Iterable[tuple[Condition, A]]) -> Cases[A]:
    """Return some cases with a further condition each, and without those that then never hold."""
    return tuple((both, value) for own, value in cases if (both := own.along_with(condition)))


def product(first: Cases[A], second: Cases[B], join: Callable[[A, B], C], where: str) -> Cases[C]:
    """Return the cases of what `join` makes of two decisions. An error names the file `where`."""
    limits.LAYER_CASES.check(len(first) * len(second), where)
    return tuple((both, join(a, b)) for condition, a in first for both, b in within(condition, second))


def gathered(worn: Condition, effects: Sequence[tuple[Condition, A]], where: str) -> Cases[tuple[A, ...]]:
    """Return the cases that list, in their order, all those of some effects whose conditions hold."""
    cases: Cases[tuple[A, ...]] = ((worn, ()),)
    for condition, effect in effects:
        more = tuple((both, (*own, effect)) for both, own in within(condition, cases))
        cases = without_overruled(cases + more)
        limits.LAYER_CASES.check(len(cases), where)
    return cases


def without_overruled(cases: Cases[A]) -> Cases[A]:
    """Drop each case that a later one of the same condition overrules."""
    last = {condition: number for number, (condition, _) in enumerate(cases)}
    return tuple(cases[number] for number in sorted(last.values()))
