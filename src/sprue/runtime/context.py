"""What the live models of one tree share."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from typing import Any, Generic, TypeVar

from sprue.animation.packed_rig import PackedRig
from sprue.core.arguments import number, numbers
from sprue.core.diagnostics import Finding
from sprue.core.errors import SprueError
from sprue.core.layers import LayerChoice, Layers
from sprue.model import Model, Pair, Resources
from sprue.outfit.compose import Outfit, compose
from sprue.outfit.geometry import AtlasPlace, BatchGeometry, build_geometry
from sprue.runtime.crowd import Crowd
from sprue.runtime.instance import Instance

_OUTFITS_KEPT = 1024
_GEOMETRIES_KEPT = 128

Value = TypeVar("Value")


class Context:
    """Hands out instances and crowds, and keeps what they would otherwise each build again."""

    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self.settings = resources.settings
        self.atlas: dict[str, AtlasPlace] = {}
        """Replaced, never changed, so that a holder of batches can tell that they are out of date."""
        self._speed = 1.0
        self.forget()

    def forget(self) -> None:
        """Drop every cache. What is live keeps what it uses."""
        self._tables: dict[Model, PackedRig] = {}
        self._reported: set[Finding] = set()
        self.forget_outfits()

    def forget_outfits(self) -> None:
        """Drop what grows with the number of outfits, and keep the resampled clips."""
        self._outfits = _Recent[Outfit](_OUTFITS_KEPT)
        self._geometries = _Recent[tuple[BatchGeometry, ...]](_GEOMETRIES_KEPT)

    @property
    def speed(self) -> float:
        """Multiplies every clock."""
        return self._speed

    @speed.setter
    def speed(self, value: float) -> None:
        self._speed = number(value, "speed", 0)

    def instance(self, model: Model, layers: LayerChoice | None = None) -> Instance:
        """One live model."""
        return Instance(self, model, layers)

    def crowd(self, model: Model, count: int, layers: LayerChoice | None = None) -> Crowd:
        """Many of them."""
        return Crowd(self, model, count, layers)

    def set_atlas(self, places: Mapping[str, Any]) -> None:
        """Say where textures lie: for each key, its page and its (left, top, width, height) from 0 to 1."""
        atlas = {}
        for key, place in places.items() if isinstance(places, Mapping) else [(places, None)]:
            if not isinstance(place, tuple | list) or len(place) != 2 or not isinstance(place[0], str):
                hint = 'for example {"skin.png": ("page0", (0, 0, 0.5, 0.5))}'
                raise SprueError(f"the atlas must give {key!r} the name of a page and a rectangle", hint)
            left, top, width, height = numbers(place[1], f"the atlas rectangle of {key}", (4,), 0, 1).tolist()
            atlas[key] = AtlasPlace(place[0], (left, top, width, height))
        self.atlas = atlas
        self._geometries = _Recent(_GEOMETRIES_KEPT)

    def tables(self, model: Model) -> PackedRig:
        """A model as the pose kernel reads it."""
        if model not in self._tables:
            self._tables.setdefault(model, PackedRig(model, self.settings.engine.leg_bones))
        return self._tables[model]

    def outfit(
        self, model: Model, layers: Layers, pair: Pair | None = None, child_pair: Pair | None = None
    ) -> Outfit:
        """As `compose`. What that leaves out is logged once."""

        def build() -> Outfit:
            outfit = compose(self.resources, model, layers, pair, child_pair)
            for finding in (finding for part in outfit.parts for finding in part.skipped):
                if finding not in self._reported:
                    self._reported.add(finding)
                    logging.getLogger("sprue").warning("%s: %s", finding.source, finding.message)
            return outfit

        return self._outfits.get((model, layers, pair, child_pair or pair), build)

    def geometry(self, outfit: Outfit) -> tuple[BatchGeometry, ...]:
        """The batches of an outfit."""
        return self._geometries.get(outfit.key, lambda: build_geometry(outfit, self.resources, self.atlas))


class _Recent(Generic[Value]):
    """Keeps the values that were used last."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._values: OrderedDict[Hashable, Value] = OrderedDict()

    def get(self, key: Hashable, build: Callable[[], Value]) -> Value:
        value = self._values.pop(key, None)
        self._values[key] = value = build() if value is None else value
        if len(self._values) > self._most:
            self._values.popitem(last=False)
        return value
