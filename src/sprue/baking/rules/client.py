"""Rules about what the engine bakes without a word, and its client then gets wrong."""

import math
from collections.abc import Iterator

import numpy as np

from sprue.assets.transforms import box_corners
from sprue.baking.far_poses import poses_past
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.registry import rule
from sprue.core.diagnostics import Finding
from sprue.core.enums import pair_name
from sprue.model import LayerOverride
from sprue.model.bounds import padded
from sprue.model.links import LARGEST, accumulate
from sprue.model.sprite_frame import LARGEST_FRAME, PADDING, swept_extent


@rule("layer-value-kept")
def layer_values_are_undone(model: ResolvedDescription) -> Iterator[Finding]:
    """A layer that one animation sets must be set by all, since the engine never sets it back."""
    description, enums = model.description, model.settings.enums
    by_layer: dict[int, list[LayerOverride]] = {}
    for override in description.layer_overrides:
        by_layer.setdefault(override.layer, []).append(override)
    for layer, (first, *others) in by_layer.items():
        setting = {override.pair for override in (first, *others)}
        later = next((pair for pair in description.playable_pairs() if pair not in setting), None)
        if later or len(setting) == 1:
            message = (
                f"after {pair_name(enums, first.pair)}, the engine leaves layer {layer} at {first.value} "
                f"if the game asks for {pair_name(enums, later) if later else 'another pair'} without layers"
            )
            hint = "Sprue sets it back; give layers with each request, or an AnimLayerValue to every pair"
            yield Finding(first.source, message, hint)


@rule("sprite-too-large")
def sprites_fit_frame(model: ResolvedDescription) -> Iterator[Finding]:
    """Each clip must fit the largest frame of a sprite at every facing, or the engine's client stops."""
    engine, description = model.settings.engine, model.description
    growing = [link for link in description.links if link.kind == "root" and link.largest_scale > 1]
    links = [description.default, *sorted(growing, key=lambda link: link.largest_scale)[-1:]]
    scale, shadow = math.prod(link.largest_scale for link in links), "DisableShadow" not in description.flags
    if not 1 / LARGEST <= scale <= LARGEST:  # `number-extreme` reports it
        return
    half_frame = (LARGEST_FRAME / 2 - PADDING) / engine.pixels_per_unit / scale
    for pose in poses_past(model, half_frame / math.sqrt(3)):  # a box may turn a corner outwards
        extent = swept_extent(box_corners(pose.box), accumulate(links), 1, engine, shadow)
        if (pixels := np.ptp(extent, axis=0).max() + 2 * PADDING) > LARGEST_FRAME:
            message = (
                f"{pose.name} lies up to {pose.reach * scale:,.0f} units from the origin, so its sprite "
                f"takes {pixels:,.0f} pixels; the engine's client stops at more than {LARGEST_FRAME:,}"
            )
            yield Finding(pose.source, message, "export it at the origin and in metres, or lower the Scale")


@rule("model-extent")
def clips_fit_limits(model: ResolvedDescription) -> Iterator[Finding]:
    """A clip must keep a model within the limit on size, which later engines apply to all its poses."""
    most = model.settings.engine.attachment_max_extent
    if model.mapped and model.mesh and np.abs(padded(model.mesh.box)).max() <= most:
        for pose in poses_past(model, most):
            message = f"{pose.name} reaches {pose.reach:,.0f} units, past the limit of {most:g}"
            yield Finding(
                pose.source, message, "later engines refuse this whatever its Scale; key it in place"
            )
