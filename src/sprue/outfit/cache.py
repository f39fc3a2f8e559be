"""Builds outfits, their meshes and their batches, and keeps those that were used last."""

import logging
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import Any, Generic, TypeVar

from sprue.core.arguments import numbers
from sprue.core.diagnostics import Finding
from sprue.core.errors import UsageError
from sprue.core.layers import Layers
from sprue.model import Model, Pair, Resources
from sprue.outfit.batching import plan_batches
from sprue.outfit.compose import Outfit, compose
from sprue.outfit.geometry import BatchGeometry
from sprue.outfit.meshes import AtlasPlace, OutfitMesh, OutfitOptions, PassContext
from sprue.outfit.passes import run_passes

_OUTFITS_KEPT = 1024
_GEOMETRIES_KEPT = 128

Value = TypeVar("Value")


class OutfitCache:
    """The outfits of one tree. Meshes and batches are kept by `(outfit.key, options)`."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._logged: set[Finding] = set()
        self.options = OutfitOptions()
        """Replaced, never changed, so that a holder of batches can tell that they are out of date."""
        self.clear()

    def clear(self) -> None:
        """Drop everything that was built. Whoever holds an outfit or a batch keeps it."""
        self._outfits = _Recent[Outfit](_OUTFITS_KEPT)
        self._meshes = _Recent[tuple[OutfitMesh, ...]](_GEOMETRIES_KEPT)
        self._geometries = _Recent[tuple[BatchGeometry, ...]](_GEOMETRIES_KEPT)

    def forget(self) -> None:
        """Clear the cache after the tree has changed, so that skipped links are logged anew too."""
        self._logged.clear()
        self.clear()

    def set_atlas(self, places: Mapping[str, Any]) -> None:
        """Say where textures lie: for each key, its page and its (left, top, width, height) from 0 to 1."""
        atlas = {}
        for key, place in places.items() if isinstance(places, Mapping) else [(places, None)]:
            if not isinstance(place, tuple | list) or len(place) != 2 or not isinstance(place[0], str):
                hint = 'for example {"skin.png": ("page0", (0, 0, 0.5, 0.5))}'
                raise UsageError(f"the atlas must give {key!r} the name of a page and a rectangle", hint)
            left, top, width, height = numbers(place[1], f"the atlas rectangle of {key}", (4,), 0, 1).tolist()
            atlas[key] = AtlasPlace(place[0], (left, top, width, height))
        self.options = replace(self.options, atlas=atlas)

    def outfit(
        self, model: Model, layers: Layers, pair: Pair | None = None, child_pair: Pair | None = None
    ) -> Outfit:
        """Return what `compose` makes of these arguments. Each link that it skips is logged once."""

        def build() -> Outfit:
            outfit = compose(self._resources, model, layers, pair, child_pair)
            for finding in (finding for part in outfit.parts for finding in part.skipped):
                if finding not in self._logged:
                    self._logged.add(finding)
                    logging.getLogger("sprue").warning("%s: %s", finding.source, finding.message)
            return outfit

        return self._outfits.get((model, layers, pair, child_pair or pair), build)

    def meshes(self, outfit: Outfit) -> tuple[OutfitMesh, ...]:
        """Return an outfit's meshes after the passes, before they are batched."""
        context = PassContext(outfit, self._resources, self.options)
        return self._meshes.get((outfit.key, self.options), lambda: run_passes(context))

    def geometry(self, outfit: Outfit) -> tuple[BatchGeometry, ...]:
        """Return the geometry of each of an outfit's batches."""

        def build() -> tuple[BatchGeometry, ...]:
            atlas, most = self.options.atlas, self._resources.settings.limits.bones
            plans = plan_batches(self.meshes(outfit), most, atlas)
            return tuple(BatchGeometry(plan, outfit, atlas) for plan in plans)

        return self._geometries.get((outfit.key, self.options), build)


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
