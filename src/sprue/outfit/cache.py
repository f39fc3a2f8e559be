"""Builds outfits, their meshes and their batches, and keeps those that were used last."""

import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from sprue.core.arguments import numbers
from sprue.core.diagnostics import Finding, Source
from sprue.core.errors import UsageError
from sprue.core.layers import Layers
from sprue.core.printable import printable
from sprue.core.tree import OUTSIDE_HINT, file_name
from sprue.core.wording import abridged
from sprue.model import Model, Pair, Resources
from sprue.outfit.batching import plan_batches
from sprue.outfit.compose import Composer, Outfit
from sprue.outfit.geometry import BatchGeometry
from sprue.outfit.meshes import NO_PAGES, AtlasPlace, OutfitMesh, OutfitOptions, Pages, PassContext
from sprue.outfit.passes import run_passes

_OUTFITS_KEPT = 1024
_GEOMETRIES_KEPT = 128
_MOST_NAMED = 6
_MISSING_TEXTURE = re.compile("the texture (.+) does not exist")
"""How baking notes one. Baked trees hold only these words."""


class OutfitCache:
    """The outfits of one tree. Meshes and batches are kept by `(outfit.key, options, detail)`."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._logged: set[Finding] = set()
        self._missing: set[str] = set()
        """The textures that have been logged as missing."""
        self.options = OutfitOptions()
        """The options are replaced, never changed, so a holder of batches can tell that they are stale."""
        self.pages: dict[str, bytes] = {}
        """The file of each page that has been packed, by key."""
        self._outfits = lru_cache(_OUTFITS_KEPT)(self._compose)
        self._composers = lru_cache(_OUTFITS_KEPT)(partial(Composer, resources))
        self._meshes = lru_cache(_GEOMETRIES_KEPT)(run_passes)
        self._geometries = lru_cache(_GEOMETRIES_KEPT)(self._batch)

    def clear(self) -> None:
        """Drop everything that was built. Whoever holds an outfit or a batch keeps it."""
        for cache in (self._outfits, self._composers, self._meshes, self._geometries):
            cache.cache_clear()

    def forget(self) -> None:
        """Clear the cache after the tree has changed, so that skipped links are logged anew too."""
        self._logged.clear()
        self._missing.clear()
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

    def pack_textures(self, size: int | None) -> None:
        """Pack each outfit's textures into pages of at most a checked `size`, or stop that with `None`."""
        if size != self.options.page_size:
            self.options = replace(self.options, page_size=size)

    def outfit(
        self, model: Model, layers: Layers, pair: Pair | None = None, child_pair: Pair | None = None
    ) -> Outfit:
        """Return what `Composer` makes of these arguments. Each link that it skips is logged once."""
        return self._outfits(model, layers, pair, child_pair or pair)

    def meshes(self, outfit: Outfit, detail: float = 1.0) -> tuple[OutfitMesh, ...]:
        """Return an outfit's meshes after the passes, with at most the part `detail` of their triangles."""
        return self._meshes(PassContext(outfit, self._resources, self.options, outfit.key, detail))

    def geometry(self, outfit: Outfit, detail: float = 1.0) -> tuple[BatchGeometry, ...]:
        """Return the geometry of each batch of those meshes."""
        return self._geometries(PassContext(outfit, self._resources, self.options, outfit.key, detail))

    def _compose(self, model: Model, layers: Layers, pair: Pair | None, child_pair: Pair | None) -> Outfit:
        outfit = self._composers(model).compose(layers, pair, child_pair)
        missing: dict[str, Finding] = {}
        for finding in [finding for part in outfit.parts for finding in part.skipped]:
            if not finding.source.line and (found := _MISSING_TEXTURE.fullmatch(finding.message)):
                missing.setdefault(found[1], finding)
            else:
                self._log(finding)
        self._log_missing(model, {path: own for path, own in missing.items() if path not in self._missing})
        return outfit

    def _log_missing(self, model: Model, textures: dict[str, Finding]) -> None:
        """Log the textures that mesh files name in vain in one line, since a kit's parts often lack many."""
        self._missing.update(textures)
        if len(textures) == 1:
            self._log(*textures.values())
        elif textures:
            names = abridged([*map(file_name, textures)], _MOST_NAMED)
            message = f"{len(textures):,} textures that its meshes name do not exist: {names}"
            self._log(Finding(Source(model.path), f"{message}; `sprue check` says where they were sought"))

    def _batch(self, context: PassContext) -> tuple[BatchGeometry, ...]:
        atlas = context.options.atlas
        meshes, pages = self._packed(context)
        plans = plan_batches(meshes, self._resources.settings.limits.bones, atlas)
        return tuple(BatchGeometry(plan, context.outfit, atlas, pages) for plan in plans)

    def _packed(self, context: PassContext) -> tuple[Sequence[OutfitMesh], Pages]:
        """Return an outfit's meshes on their pages, if the options ask for that, and those pages."""
        before, size = self._meshes(context), context.options.page_size
        if not size:
            return before, NO_PAGES
        from sprue.outfit.packing import packed  # it loads `atlasing`, which few programs need

        meshes, atlas = packed(before, context, size)
        if atlas is None:
            return meshes, NO_PAGES
        for note in atlas.notes:
            if self._resources.settings.severity(note.code) != "off":
                self._log(Finding(Source(context.outfit.parts[0].model.path), note.message))
        # An atlas that is built again shares its files with the batches that are held already.
        files = {key: self.pages.setdefault(key, data) for key, data in atlas.images.items()}
        materials = (material for item in before for material in item.mesh.materials)
        return meshes, Pages(files, frozenset(key for each in materials for key in each.texture_keys()))

    def _log(self, finding: Finding) -> None:
        if finding not in self._logged:
            self._logged.add(finding)
            message, hint, _ = finding.message.partition(OUTSIDE_HINT)  # a command names its flag there
            logging.getLogger("sprue").warning("%s" + hint, printable(f"{finding.source}: {message}"))
