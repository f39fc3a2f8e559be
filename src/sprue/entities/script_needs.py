"""Finds the clips and bones that a script's call names, and that the part's meshes lack."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sprue.core.suggest import nearest_or_all
from sprue.entities.lua.traced import choices
from sprue.entities.variants import Variant

CALLS = ("play", "blend", "turn_joint", "aim", "reach")
"""The calls on a part that name clips or a bone."""


class Need(NamedTuple):
    """A clip or a bone that a call cannot do without."""

    kind: Literal["clip", "joint"]
    name: str

    def unmet_in(self, variants: Sequence[Variant], *, in_branch: bool) -> Variant | None:
        """Return a variant in which the call fails. A branch may be meant for the variants where it works."""
        lacking = [variant for variant in variants if not self._is_in(variant)]
        # Playing a clip that only another variant has returns false, and is no failure.
        is_excused = (in_branch or self.kind == "clip") and len(lacking) < len(variants)
        return lacking[0] if lacking and not is_excused else None

    def hint(self, variant: Variant) -> str:
        """Return the nearest name that a variant has, or else all of them."""
        model = variant.model
        return nearest_or_all(self.name, model.clip_names if self.kind == "clip" else model.rig.names)

    def _is_in(self, variant: Variant) -> bool:
        if self.kind == "joint":
            return self.name in variant.model.rig.index
        is_blocked = self.name.lower() in map(str.lower, variant.unplayable)  # `clip-not-inherited` says so
        return is_blocked or variant.model.find_clip(self.name) is not None


def needs_of(call: str, given: list[object]) -> Iterator[Need]:
    """Yield what one of `CALLS` names, as far as its traced arguments are known."""
    first, *others = given or [None]
    if call == "play" and others and not isinstance(others[0], dict):  # a pair, which need not be mapped
        return
    names = first if call == "blend" and isinstance(first, dict) else choices(first)
    kind: Literal["clip", "joint"] = "clip" if call in ("play", "blend") else "joint"
    yield from (Need(kind, name) for name in names if isinstance(name, str))
