"""The layer rules of a file, and the JSON that a game reads them from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from sprue.assets import Asset, ChannelPath, Drawable
from sprue.assets.transforms import decompose
from sprue.core.arrays import Doubles
from sprue.core.diagnostics import Finding, Source
from sprue.exporting.hierarchy import SceneRig
from sprue.exporting.layers.cases import Cases, Condition, pick, without_overruled
from sprue.exporting.layers.parts import Wearable
from sprue.exporting.layers.pieces import Pieces
from sprue.exporting.losses import Loss
from sprue.exporting.morphs import Morphs
from sprue.meshops.shear import is_sheared

VERSION = 1
Json = dict[str, Any]
T = TypeVar("T")

_ONE_OUTFIT = "export each such outfit by itself, without `all_layers`"


@dataclass(frozen=True)
class LayerRules:
    """What layer values do to the nodes of a file."""

    pieces: Pieces
    rigs: Sequence[SceneRig]
    morphs: Morphs
    nodes: Mapping[int, str]
    """The name of the node of each piece that has faces."""
    roots: Mapping[int, str]
    """The name of the root node of each part that keeps one."""

    def dressed(self, asset: Asset) -> Asset:
        """Return an asset whose nodes and morph weights show the outfit that the subject has now."""
        layers = self.pieces.wardrobe.layers
        shown = {pick(cases, layers) for cases in self.pieces.choices}

        def weighted(mesh: Drawable) -> Drawable:
            weights = {name: pick(cases, layers) for name, cases in self._weights(mesh)}
            targets = [t if (w := weights.get(t.name)) is None else replace(t, weight=w) for t in mesh.morphs]
            return replace(mesh, vertices=mesh.vertices.with_morphs(targets))

        hidden = {asset.skeleton.index[name]: False for n, name in self.nodes.items() if n not in shown}
        return replace(asset, drawables=tuple(map(weighted, asset.drawables)), visible=hidden)

    def json(self, asset: Asset, frame: Doubles) -> Json:
        """Return the rules, given the asset before `dressed`, and the (4, 4) change to the file's units."""
        morphs: dict[tuple[str, Cases[float]], list[str]] = {}
        for mesh in asset.drawables:
            for target_and_cases in self._weights(mesh):
                morphs.setdefault(target_and_cases, []).append(mesh.name)

        def transform(matrix: Doubles) -> Json:
            trs = decompose(frame @ matrix @ np.linalg.inv(frame))
            return {path.name.lower(): trs[path.columns].tolist() for path in ChannelPath}

        return {
            "version": VERSION,
            "layers": [*self._layers()],
            "meshes": [_json(cases, lambda n: {"show": self.nodes.get(n)}) for cases in self.pieces.choices],
            "morphs": [
                {"nodes": nodes, "target": target, "cases": _json(cases, lambda weight: {"weight": weight})}
                for (target, cases), nodes in morphs.items()
            ],
            "transforms": [
                {"node": node, "cases": _json(cases, transform)}
                for part, node in self.roots.items()
                if len(cases := self._places(part)) > 1 and _can_switch(cases)
            ],
        }

    def losses(self) -> Iterator[Loss]:
        """Yield what layer values do that the rules cannot say."""
        yield from self.pieces.wardrobe.losses
        for number, each in enumerate(self.pieces.wardrobe.wearables):
            for message in self._unsaid(number, each):
                yield "export-layer-rule", Finding(Source(each.part.model.path), message, _ONE_OUTFIT)

    def _unsaid(self, number: int, wearable: Wearable) -> Iterator[str]:
        if len({fit.transform.speed for _, fit in wearable.fits}) > 1:
            yield "the `Speed` of a `Root` is left out of the layer rules"
        if len(wearable.fits) > 1 and not _can_switch(self._places(number)):
            yield "a `Root` that mirrors or shears the model is left out of the layer rules"
        if number and wearable.part.model.definition.layer_overrides:
            yield "an attachment's own `AnimLayerValue` is left out of the layer rules"

    def _places(self, part: int) -> Cases[Doubles]:
        """Return the (4, 4) matrices that a part's root can have."""
        wearable, posed = self.pieces.wardrobe.wearables[part], self.rigs[part].posed
        placement = posed.base @ np.linalg.pinv(posed.part.matrix)
        return tuple((condition, placement @ fit.matrix) for condition, fit in wearable.fits)

    @cached_property
    def _parts(self) -> dict[str, int]:
        """The part that each piece belongs to, by the name of the piece's node."""
        return {name: self.pieces.pieces[piece].part for piece, name in self.nodes.items()}

    def _weights(self, mesh: Drawable) -> Iterator[tuple[str, Cases[float]]]:
        """Yield each target of a piece's mesh whose weight a layer value can set, with its cases."""
        wearables, part = self.pieces.wardrobe.wearables, self._parts[mesh.name]
        garments = {name: garment for garment, name in self.pieces.tucks.items()}
        for target in mesh.morphs:
            if target.name in garments:
                yield target.name, ((Condition(), 0.0), (wearables[garments[target.name]].worn, 1.0))
                continue
            name, is_keyed = self.morphs.origin(target.name)
            if name not in self.rigs[0].posed.set_morphs and (cases := wearables[part].morph_lines.get(name)):
                resting = () if is_keyed else ((Condition(), target.weight),)
                yield target.name, without_overruled(resting + cases)

    def _layers(self) -> Iterator[Json]:
        wardrobe = self.pieces.wardrobe
        named = {own.index: (name, own.values) for name, own in wardrobe.resources.settings.layers.items()}
        values: dict[int, set[int]] = {}
        for each in wardrobe.wearables:
            for link in (link for link in each.part.model.definition.links if link.value):
                values.setdefault(link.layer, set()).add(link.value)
        for layer in sorted(values):
            name, names = named.get(layer, (str(layer), {}))
            spelt = {value: own for own, value in reversed(names.items())}
            yield {
                "layer": layer,
                "name": name,
                "values": [{"value": v, "name": spelt.get(v, str(v))} for v in sorted(values[layer])],
                "default": dict(wardrobe.outfit.layers).get(layer, 0),
            }


def _can_switch(places: Cases[Doubles]) -> bool:
    """Return whether a node can take each of some matrices, with its faces wound alike under all."""
    matrices = np.array([matrix for _, matrix in places])
    return not is_sheared(matrices).any() and len(np.unique(np.linalg.det(matrices) < 0)) == 1


def _json(cases: Cases[T], fields: Callable[[Any], Json]) -> list[Json]:
    return [
        {key: sorted(pairs) for key, pairs in (("if", needs), ("unless", bars)) if pairs} | fields(value)
        for (needs, bars), value in cases
    ]
