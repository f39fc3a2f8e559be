"""What a user asks for, as outfits, animations and a style."""

import contextlib
import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import msgspec

from sprue.api.target import Target
from sprue.core import enums, limits
from sprue.core.errors import SprueError, UsageError
from sprue.core.layers import layer_index, layer_value
from sprue.core.names import Names
from sprue.core.output_folder import safe_name
from sprue.core.settings import Settings
from sprue.core.suggest import nearest_or_all
from sprue.model import Model, Pair, Resources
from sprue.rendering.sheets.turntable import Style

_TOWARDS_THE_VIEWER = 180.0
_FIRST_HEX_SIDE = 30.0


@dataclass(frozen=True, kw_only=True)
class Request:
    """The options of `sprue sprites`, as typed."""

    layers: Sequence[str] = ()
    """Each is `3=2`, `3=1,2,4` or `3=all`."""
    anims: Sequence[str] = ()
    clips: Sequence[str] = ()
    once: Sequence[str] = ()
    """Names or wildcards of the animations that do not loop."""
    directions: int = 8
    first_direction: float | None = None
    fps: float = 12.0
    camera_angle: float | None = None
    scale: float | None = None
    shadow: bool = False
    split: bool = False
    max_size: int = 8192


class Motion(msgspec.Struct, frozen=True):
    """An animation to draw: a mapped pair, a clip, or with neither the model as it stands."""

    name: str
    label: str
    """For files and tags."""
    pair: Pair | None = None
    clip: str | None = None
    once: bool = False


def style_of(request: Request, settings: Settings) -> Style:
    """Check the numbers, and fill in those that come from the settings."""
    angle = settings.engine.camera_angle if request.camera_angle is None else request.camera_angle
    scale = settings.engine.pixels_per_unit if request.scale is None else request.scale
    first = request.first_direction
    if first is None:
        first = _FIRST_HEX_SIDE if request.directions == 6 else _TOWARDS_THE_VIEWER
    for option, value, low, high in (
        ("--directions", request.directions, 1, 360),
        ("--first-direction", first, -360, 360),
        ("--fps", request.fps, 0.01, 1000),
        ("--camera-angle", angle, -90, 90),
        ("--scale", scale, 1e-6, 1e6),
        ("--max-size", request.max_size, 1, limits.IMAGE_SIDE.most),
    ):
        if not low <= value <= high:
            raise UsageError(f"{option} takes a number from {low:g} to {high:g}, not {value}")
    return Style(
        directions=tuple((first + 360 * n / request.directions) % 360 for n in range(request.directions)),
        camera_angle=angle,
        pixels_per_unit=scale,
        fps=request.fps,
        shadow=request.shadow,
        split=request.split,
        max_size=request.max_size,
    )


def choices_of(request: Request, model: Model, resources: Resources) -> dict[int, list[int]]:
    """The values of each layer, in ascending order of layer. Every combination is an outfit."""
    choices: dict[int, dict[int, None]] = {}
    offered = _offered(model, resources) if request.layers else {}
    for item in request.layers:
        name, equals, words = item.partition("=")
        if not (name and equals and all(words.split(","))):
            raise UsageError(f"--layer takes 3=2, 3=1,2,4 or 3=all, not {item!r}")
        layer = layer_index(resources.settings, name)
        known = sorted(offered.get(layer, ()))
        for word in map(str.strip, words.split(",")):
            if word == "all" and not known:
                hint = nearest_or_all("", map(str, sorted(offered)))
                raise SprueError(f"{model.path} has no values for layer {name}", hint)
            values = known if word == "all" else [layer_value(resources.settings, layer, word)]
            if values[0] and values[0] not in known:
                logging.getLogger("sprue").warning(
                    "%s has nothing for value %d of layer %d", model.path, values[0], layer
                )
            choices.setdefault(layer, {}).update(dict.fromkeys(values))
    return {layer: list(choices[layer]) for layer in sorted(choices)}


def motions_of(request: Request, subject: Target, models: Sequence[Model]) -> list[Motion]:
    """Those that are named; else each model's mapped pairs, or failing those its clips; else a still pose.

    `models` has one for each part of an Object.
    """
    pairs = [_pair(anim, subject, models) for anim in request.anims]
    clips = [_clip(name, subject, models) for name in request.clips]
    if not pairs and not clips:
        pairs = [pair for model in models for pair in model.anims if model.lookup(pair)]
        clips = [name for model in models if not model.anims for name in model.clip_names]
    known = subject.library.settings.enums
    wanted: list[tuple[str, Pair | None, str | None]] = [
        *((enums.pair_name(known, pair), pair, None) for pair in dict.fromkeys(pairs)),
        *((clip, None, clip) for clip in dict.fromkeys(clips)),
    ] or [("still", None, None)]
    once = _matches(request.once, [name for name, _, _ in wanted])
    labels = Names(["depth"])
    return [
        Motion(name, labels.claim(safe_name(name)), pair, clip, name in once) for name, pair, clip in wanted
    ]


def _pair(anim: str, subject: Target, models: Sequence[Model]) -> Pair:
    pair = subject.pair(anim)
    if not any(model.lookup(pair) for model in models):
        known = subject.library.settings.enums
        mapped = [enums.pair_name(known, pair) for model in models for pair in model.anims]
        raise SprueError(f"{subject.name} has no animation {anim}", nearest_or_all(anim, mapped))
    return pair


def _clip(name: str, subject: Target, models: Sequence[Model]) -> str:
    """As the file spells it."""
    for model in models:
        if (index := model.find_clip(name)) is not None:
            return model.clip_names[index]
    known = [clip for model in models for clip in model.clip_names]
    raise SprueError(f"{subject.name} has no clip {name!r}", nearest_or_all(name, known))


def _matches(patterns: Iterable[str], names: list[str]) -> set[str]:
    matched = set()
    for pattern in patterns:
        found = {name for name in names if name == pattern or fnmatchcase(name.lower(), pattern.lower())}
        if not found:
            raise UsageError(
                f"--once {pattern!r} matches none of the animations", nearest_or_all(pattern, names)
            )
        matched |= found
    return matched


def _offered(model: Model, resources: Resources) -> dict[int, set[int]]:
    """The layer values of a model, and of the descriptions that it may attach."""
    offered: dict[int, set[int]] = {}
    models, seen = [model], {model.path}
    for current in models:
        for layer, values in current.layer_values.items():
            offered.setdefault(layer, set()).update(values)
        for link in current.definition.links:
            if link.kind == "attach" and link.child.lower().endswith(".fo3d") and link.child not in seen:
                seen.add(link.child)
                with contextlib.suppress(SprueError):  # it stops only the outfits that wear it
                    models.append(resources.model(link.child))
    return offered
