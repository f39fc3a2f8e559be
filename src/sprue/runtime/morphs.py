"""The weights of morph targets, for instances and crowds alike.

They are worked out from the clocks when they are read, so `update` spends nothing on them.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from sprue.core.arrays import Doubles
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.model import MorphSlot
from sprue.outfit.batch_morphs import WeightPlan, plan_weights
from sprue.outfit.compose import Outfit
from sprue.outfit.morphs import MorphSource
from sprue.runtime.request import PartRows


def morph_weights(plan: WeightPlan, parts: Sequence[PartRows], led: Mapping[str, Any] = {}) -> Doubles:
    """Return the (k, M) weights of a plan, for the k wearers who have these rows for the outfit's parts.

    `led` has weights by name, one or (k,), that replace those of clips and files.
    """
    top, rows, _ = parts[0]
    weights = plan.still[None].repeat(len(rows), 0)
    for part, slots in plan.driven:
        parts[part].mixer.tracks.play_curves(parts[part].rows, slots, weights)
    for column, name in enumerate(plan.names if led else ()):
        if name in led and not plan.fixed[column]:
            weights[:, column] = led[name]
    if top.appearance:
        given = top.appearance.morphs(rows, plan.names)
        np.copyto(weights, given, where=~np.isnan(given))
    return weights


def plan_by_name(outfit: Outfit, names: Sequence[str]) -> WeightPlan:
    """Return the plan for the first target of each name. One that the outfit lacks is 0 unless it is set."""
    firsts = {
        slot.name: source for own in outfit.morph_sources[::-1] for slot, source in reversed(own.items())
    }
    return plan_weights(outfit, [firsts.get(n) or MorphSource(0, MorphSlot(0, n, 0.0), 0.0) for n in names])


def morph_named(name: Any, path: str, known: Collection[str]) -> str:
    """Return a caller's name of a morph target, or raise a `SprueError` that suggests the nearest."""
    if not isinstance(name, str) or name not in known:
        raise SprueError(f"{path} has no morph target {name!r}", nearest_or_all(str(name), known))
    return name


def weight_label(name: str) -> str:
    """Return what an error calls a caller's weight."""
    return f"the weight of morph target {name!r}"
