"""Works morph targets into vertices, since the engine does not morph."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from sprue.assets import Asset, Drawable
from sprue.assets.morph import MORPHED
from sprue.assets.transforms import normalised
from sprue.baking.resolved import ResolvedDescription
from sprue.core.output_folder import safe_name
from sprue.formats.fbx_writer.losses import listed
from sprue.model import Link
from sprue.model.links import morph_lines

_MOST_NAMED = 3


class Weights(NamedTuple):
    """The morph weights that reach a model whatever its own layers are. See `outfit.morphs` for the order."""

    fixed: Mapping[str, float] = {}
    """Those of `Morph` lines."""
    followed: Mapping[str, float] = {}
    """The default weights of the models that carry it."""

    @classmethod
    def alone(cls, model: ResolvedDescription) -> "Weights":
        """Return the weights of a model that nothing carries."""
        return cls(morph_lines(model.description.default))

    def passed_on(self, model: ResolvedDescription, link: Link, child: ResolvedDescription) -> "Weights":
        """Return the weights of a child that a model with these weights attaches."""
        own = default_weights(model.mesh.read) if model.mesh else {}
        return Weights(
            {**self.fixed, **morph_lines(child.description.default, link)}, {**own, **self.followed}
        )

    def of(self, asset: Asset) -> dict[str, float]:
        """Return the weights that differ from the defaults of an asset's own targets."""
        given = {**self.followed, **self.fixed}
        targets = (target for drawable in asset.drawables for target in drawable.morphs)
        return {t.name: given[t.name] for t in targets if given.get(t.name, t.weight) != t.weight}


def default_weights(asset: Asset) -> dict[str, float]:
    """Return the weight that a file gives each morph target. Of two with one name, the first counts."""
    return {t.name: t.weight for drawable in reversed(asset.drawables) for t in drawable.morphs}


def without_morphs(asset: Asset, weights: Mapping[str, float]) -> Asset:
    """Return an asset in the shape that weights give it, with no targets. One not named has its default."""
    return replace(asset, drawables=tuple(_shaped(drawable, weights) for drawable in asset.drawables))


def shape_label(names: Iterable[str]) -> str:
    """Return a part of a file's name that tells which morph targets shaped it."""
    return safe_name("_".join([*dict.fromkeys(names)][:_MOST_NAMED]))


def morph_losses(asset: Asset) -> Iterator[str]:
    """Yield a sentence for the morph targets of a file, and one for the clips that animate them."""
    if names := [target.name for drawable in asset.drawables for target in drawable.morphs]:
        yield f"the engine does not morph, so these morph targets can no longer change: {listed(names)}"
    if clips := [name for name, clip in asset.clips.items() if clip.curves]:
        yield f"these clips no longer animate morph targets: {listed(clips)}"


def _shaped(drawable: Drawable, weights: Mapping[str, float]) -> Drawable:
    if not drawable.morphs:
        return drawable
    attributes = drawable.vertices.attributes
    changed = {name: attributes[name].copy() for name in MORPHED if name in attributes}
    for target in drawable.morphs:
        for name in target.deltas.keys() & changed.keys():
            changed[name][target.rows, :3] += weights.get(target.name, target.weight) * target.deltas[name]
    for name in changed.keys() - {"positions"}:
        changed[name][:, :3] = normalised(changed[name][:, :3])
    return replace(drawable, vertices=drawable.vertices.with_morphs(()).replace(**changed))
