"""The instances that a sprite job draws, each with its outfits, its animations and the names of its files."""

import logging
import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from sprue.api.sprites.request import Animation, SheetRequest
from sprue.api.sprites.subjects import ModelRecorder, Named, StoredInstance
from sprue.api.wording import layer_names
from sprue.core.digests import digest
from sprue.core.layers import Layers, value_names
from sprue.core.names import Names
from sprue.core.output_folder import safe_name
from sprue.core.printable import printable
from sprue.core.settings import Settings
from sprue.rendering.sheets.style import Style


class Member(NamedTuple):
    """One instance of the subject, with what is drawn of it."""

    title: str
    """The model's path, or the Object's name."""
    name: str
    """The start of each file's name."""
    instance: StoredInstance
    choices: dict[int, list[int]]
    """The values of each layer, in ascending order of layer. Every combination is an outfit."""
    animations: list[Animation]
    settings: Settings

    @property
    def outfit_count(self) -> int:
        return math.prod(map(len, self.choices.values()))

    def outfits(self) -> Iterator[Layers]:
        for values in product(*self.choices.values()):
            yield tuple(item for item in zip(self.choices, values, strict=True) if item[1])

    def stem(self, layers: Layers) -> str:
        """Return the start of the name of each of an outfit's files."""
        return ".".join(filter(None, (self.name, _label(self.settings, layers))))


def members_of(
    instances: list[Named], request: SheetRequest, style: Style, models: ModelRecorder
) -> Iterator[Member]:
    """Yield the members. Those of one model share a name, unless they would wear the same outfits."""
    taken, names, wearers = Names(), dict[tuple[str, int], str](), dict[tuple[str, Layers], set[int]]()
    for title, stem, instance, owner in instances:
        varied = request.varied_layers(instance)
        kept = tuple(item for item in instance.outfit.layers if item[0] not in varied)
        if id(owner) in (owners := wearers.setdefault((title, kept), set())):
            continue  # a crowd's outfits may differ only in the layers that are varied
        owners.add(id(owner))
        if (key := (title, len(owners))) not in names:
            names[key] = taken.claim(safe_name(stem))
        choices = dict(sorted(({layer: [value] for layer, value in kept} | varied).items()))
        animations, model = request.animations(title, instance, style), instance.model
        if model.is_bare and (up := model.mesh.axes[1]) != "+Y":
            message = "%s has %s up, and is drawn with +Y up; see [convert] in sprue.toml"
            logging.getLogger("sprue").warning(message, printable(model.path), up)
        stored = models.store(instance, request.morphs)
        yield Member(title, names[key], stored, choices, animations, instance.context.settings)


def _label(settings: Settings, layers: Layers) -> str:
    """Name an outfit, as `3-2_5-1` or `weapon-sword`. A digest is added if two might share a name."""
    words = []
    for layer, value in layers:
        layer_name, value_name = layer_names(settings, layer, value)
        words.append(f"{layer_name or layer}-{value_name or value}")
    label = "_".join(words)
    names = [name.casefold() for layer, _ in layers for name in value_names(settings, layer)]
    if not label or (label == safe_name(label) and len(set(names)) == len(names)):
        return label
    return f"{safe_name(label)}-{digest(repr(layers))[:8]}"
