"""Turns the arguments of `sprites` into outfits and animations."""

import contextlib
import logging
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import msgspec

from sprue.api.lookup import find_clip, find_pair
from sprue.api.sprites.subjects import MOST_LAYER_VALUE
from sprue.core.arguments import about, number, several, text, whole, wrong
from sprue.core.enums import pair_name
from sprue.core.errors import SprueError, UsageError
from sprue.core.layers import layer_index, layer_value
from sprue.core.names import Names
from sprue.core.output_folder import safe_name
from sprue.core.printable import printable
from sprue.core.suggest import nearest_or_all
from sprue.model import Model, Pair, Resources
from sprue.rendering.sheets.style import Style
from sprue.runtime import Instance
from sprue.runtime.morphs import weight_label

_ALL = "all"


class Animation(msgspec.Struct, frozen=True):
    """What one sheet plays: a mapped pair, a clip, or with neither the subject as it stands."""

    name: str
    label: str
    """The name as it is spelt in files and tags."""
    pair: Pair | None = None
    clip: str | None = None
    once: bool = False


class SheetRequest(NamedTuple):
    """The arguments of `sprites` that choose outfits and animations, as the caller gave them."""

    layers: Any
    anims: list[Any] | None
    clips: list[Any] | None
    once: list[Any]
    morphs: dict[str, float]

    def varied_layers(self, instance: Instance) -> dict[int, list[int]]:
        """Return the values to draw for each layer that `layers` names."""
        if self.layers is None:
            return {}
        model, resources, asked = instance.model, instance.context.resources, self.layers
        offered = _offered(model, resources) if isinstance(asked, str | Mapping) and asked else {}
        if isinstance(asked, str) and asked == _ALL:
            asked = dict.fromkeys(offered, _ALL)
        if not isinstance(asked, Mapping):
            raise wrong(asked, "layers", "a mapping of layer to values, or 'all'", "for example {3: [1, 2]}")
        varied: dict[int, dict[int, None]] = {}
        for name, given in asked.items():
            with about("layers"):
                layer = layer_index(resources.settings, name)
                values = _values(model, resources, layer, given, offered)
            varied.setdefault(layer, {}).update(dict.fromkeys(values))
        return {layer: list(values) for layer, values in varied.items()}

    def animations(self, title: str, instance: Instance, style: Style) -> list[Animation]:
        """Return the named animations; by default each model's mapped pairs or clips, or else a still."""
        models, known = [part.model for part in instance.walk()], instance.context.settings.enums
        names = [text(name, "clips") for name in self.clips or ()]
        with about("anims"):
            pairs = [find_pair(anim, models, known, title) for anim in self.anims or ()]
        with about("clips"):
            clips = [find_clip(name, models, title) for name in names]
        if self.anims is None and self.clips is None:
            keys = [key for model in models for key in model.animation_keys()]
            pairs = [key for key in keys if not isinstance(key, str)]
            clips = [key for key in keys if isinstance(key, str)]
        elif not pairs and not clips:
            empty = "clips" if self.anims is None else "anims"
            raise UsageError(f"`{empty}` is an empty list", "leave it out to draw every animation")
        wanted: list[tuple[str, Pair | None, str | None]] = [
            *((pair_name(known, pair), pair, None) for pair in dict.fromkeys(pairs)),
            *((clip, None, clip) for clip in dict.fromkeys(clips)),
        ] or [("still", None, None)]
        labels, patterns = Names(["depth", *["normal"] * style.normals]), self._once_patterns()
        return [
            Animation(name, labels.claim(safe_name(name)), pair, clip, any(_fits(name, p) for p in patterns))
            for name, pair, clip in wanted
        ]

    def check_once(self, names: Sequence[str]) -> None:
        """Refuse an item of `once` that matches none of the job's animations."""
        for pattern in self._once_patterns():
            if not any(_fits(name, pattern) for name in names):
                message = f"`once` {pattern!r} matches none of the animations"
                raise UsageError(message, nearest_or_all(pattern, names))

    def _once_patterns(self) -> list[str]:
        return [":".join(map(str, one)) if isinstance(one, tuple) else text(one, "once") for one in self.once]


def checked_morphs(morphs: Any) -> dict[str, float]:
    """Return a caller's weights by name. Only the outfits can tell whether the names are known."""
    if not isinstance(morphs := {} if morphs is None else morphs, Mapping):
        raise wrong(morphs, "morphs", "a mapping of name to weight", "for example {'Angry': 1}")
    with about("morphs"):
        return {
            text(name, "each name"): number(weight, weight_label(name)) for name, weight in morphs.items()
        }


def _values(
    model: Model, resources: Resources, layer: int, given: Any, offered: dict[int, set[int]]
) -> list[int]:
    """Return the numbers that one value, a list of values or "all" stands for."""
    known, values = sorted(offered.get(layer, ())), []
    for item in several(given, "its values") if isinstance(given, Iterable) else [given]:
        if not (isinstance(item, str) and item == _ALL):
            value = layer_value(resources.settings, layer, item)
            values.append(whole(value, "a layer's value", -MOST_LAYER_VALUE, MOST_LAYER_VALUE))
            if value and value not in known:
                message = "%s has nothing for value %d of layer %d"
                logging.getLogger("sprue").warning(message, printable(model.path), value, layer)
        elif known:
            values += known
        else:
            hint = nearest_or_all("", map(str, sorted(offered)))
            raise SprueError(f"{model.path} has no values for layer {layer}", hint)
    if not values:
        raise UsageError(f"the list for layer {layer} is empty", "0 stands for nothing worn")
    return values


def _fits(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name.lower(), pattern.lower())


def _offered(model: Model, resources: Resources) -> dict[int, set[int]]:
    """Return the layer values of a model, and of the descriptions that it may attach."""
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
