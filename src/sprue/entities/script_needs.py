"""Finds the clips and joints that a script's call names, and that the part's meshes lack."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.suggest import nearest_or_all
from sprue.entities.faults import fault
from sprue.entities.lua.traced import choices
from sprue.entities.model_type import ModelType
from sprue.entities.variants import Variant

CALLS = ("play", "blend", "turn_joint", "aim", "reach")
"""The calls on a part that name clips or a joint."""


class Needs(NamedTuple):
    """The clips or the joints that one call names."""

    kind: Literal["clip", "joint"]
    names: list[str]
    takes_one: bool
    """Whether the call gets only one of the names, as in `on and "Deploy" or "Stow"`."""

    def faults(
        self,
        source: Source,
        variants: Sequence[tuple[ModelType, Variant]],
        always_runs: bool,
        is_in_branch: bool,
    ) -> Iterator[Diagnostic]:
        """Yield a fault for each name that the variants lack. It is an error only if the call must fail."""
        lacking = {name: [each for each in variants if not self._has(each[1], name)] for name in self.names}
        nowhere = [name for name in lacking if len(lacking[name]) == len(variants)]
        must_fail = always_runs and (not self.takes_one or len(nowhere) == len(lacking))
        # Playing a clip that only another variant has returns false, and a branch may test for the variant.
        for name in nowhere if self.kind == "clip" or is_in_branch else lacking:
            for model, variant in lacking[name][:1]:
                code = f"script-{self.kind}-{'missing' if must_fail and name in nowhere else 'doubtful'}"
                mesh = f"in {variant.mesh}" if variant.mesh else "and no mesh"
                message = f"Model {model.name!r} has no {self.kind} {name!r} {mesh}"
                known = variant.model.clip_names if self.kind == "clip" else variant.model.rig.names
                yield fault(code, source, message, nearest_or_all(name, known))

    def _has(self, variant: Variant, name: str) -> bool:
        if self.kind == "joint":
            return name in variant.model.rig.index
        is_blocked = name.lower() in map(str.lower, variant.unplayable)  # `clip-not-inherited` says so
        return is_blocked or variant.model.find_clip(name) is not None


def needs_of(call: str, given: list[object]) -> Needs | None:
    """Return what one of `CALLS` names, or `None` if its traced arguments do not tell."""
    first, *others = given or [None]
    if call == "play" and others and not isinstance(others[0], dict):  # a pair, which need not be mapped
        return None
    takes_one = not (call == "blend" and isinstance(first, dict))
    written = first if isinstance(first, dict) and not takes_one else choices(first)
    names = [name for name in written if isinstance(name, str)]
    return Needs("clip" if call in ("play", "blend") else "joint", names, takes_one) if names else None
