"""Does the slow work that a bake stores: retargeted clips, coverages and levels of detail."""

import contextlib
from collections.abc import Iterator

from sprue.baking.baker import Baker
from sprue.core.errors import ContentError, MissingLibraryError
from sprue.core.layers import Layers
from sprue.model import Definition, Model
from sprue.model.recipes import Derived, Recipe
from sprue.outfit.compose import Composer, Outfit
from sprue.outfit.covers import Skins, coverages_of
from sprue.outfit.meshes import OutfitOptions, PassContext
from sprue.outfit.passes import run_passes
from sprue.outfit.sections import sections_of
from sprue.pack.derived import DerivedResults


def slow_work(baker: Baker, definition: Definition) -> dict[Recipe, Derived]:
    """Return every result that wearing and playing a model can ask for, by its recipe.

    A coverage concerns one garment and one part under it, so outfits of one or two layers reach them all.
    """
    recorded = DerivedResults(baker.derived)
    outfits = [*dict.fromkeys(_covering_outfits(definition))]
    if definition.retargets or outfits or baker.settings.bake.lod:
        composer, skins = Composer(baker, Model(definition, baker.asset, recorded)), Skins()
        # A faulty attachment is a unit of its own, which says so.
        excused = contextlib.suppress(ContentError, MissingLibraryError)
        for layers in outfits:
            with excused:
                coverages_of(composer.compose(layers), recorded, baker.texture, skins)
        values = dict.fromkeys(((link.layer, link.value),) for link in definition.links)
        for layers in [(), *values] if baker.settings.bake.lod else ():
            with excused:
                _simplify(composer.compose(layers), baker, recorded)
    return recorded.known


def _simplify(outfit: Outfit, baker: Baker, recorded: DerivedResults) -> None:
    """Ask for the collapses of each section of an outfit."""
    meshes = run_passes(PassContext(outfit, baker, OutfitOptions(), outfit.key))
    for _, section in sections_of(outfit, meshes):
        section.collapses(recorded)


def _covering_outfits(definition: Definition) -> Iterator[Layers]:
    """Yield each layer value that has a `Cover`, alone and with each value of a layer that it covers."""
    attached = dict.fromkeys((link.layer, link.value) for link in definition.links if link.kind == "attach")
    for link in definition.links:
        own, covered = (link.layer, link.value), {cover.layer for cover in link.covers}
        if covered:
            yield (own,)
            yield from (
                tuple(sorted([own, other])) for other in attached if other[0] in covered - {link.layer}
            )
