"""Where each morph target of an outfit takes its weight from.

The first of these that applies decides: `set_morph` on the wearer, a `Morph` line, the target of the same
name on the outermost model that carries the part, the part's own clip, and the mesh file's weight.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from sprue.model import Model, MorphSlot


class MorphSource(NamedTuple):
    """What decides the weight of one morph target, while `set_morph` does not."""

    part: int
    """The part whose clip drives the target: its own, or one that carries it."""
    slot: MorphSlot
    """The target of that part's model."""
    fixed: float | None
    """The weight that a `Morph` line sets in place of the clip's."""


class _Part(Protocol):
    model: Model
    parent: int | None
    morphs: Mapping[str, float]


def morph_sources(parts: Sequence[_Part]) -> tuple[dict[MorphSlot, MorphSource], ...]:
    """Return, for each of an outfit's parts, the source of each of its model's `morphs`."""
    found: list[dict[MorphSlot, MorphSource]] = []
    leaders: list[dict[str, tuple[int, MorphSlot]]] = []
    fixed: list[dict[str, float]] = []
    for number, part in enumerate(parts):
        above = {} if part.parent is None else leaders[part.parent]
        fixed.append({**({} if part.parent is None else fixed[part.parent]), **part.morphs})
        slots = part.model.morphs
        found.append({s: MorphSource(*above.get(s.name, (number, s)), fixed[-1].get(s.name)) for s in slots})
        leaders.append({slot.name: (number, slot) for slot in reversed(slots)} | above)
    return tuple(found)
