"""Does the slow work that a bake stores for a description: its retargeted clips and its coverages."""

import contextlib
from collections.abc import Iterator

from sprue.baking.baker import Baker
from sprue.core.errors import ContentError, MissingLibraryError
from sprue.core.layers import Layers
from sprue.model import Definition, Model
from sprue.model.recipes import Derived, Recipe
from sprue.outfit.compose import compose
from sprue.outfit.covers import Skins, coverages_of
from sprue.pack.derived import DerivedResults


def slow_work(baker: Baker, definition: Definition) -> dict[Recipe, Derived]:
    """Return every result that wearing and playing a model can ask for, by its recipe.

    A coverage concerns one garment and one part under it, so outfits of one or two layers reach them all.
    """
    recorded = DerivedResults(baker.derived)
    outfits = [*dict.fromkeys(_covering_outfits(definition))]
    if definition.retargets or outfits:
        model, skins = Model(definition, baker.asset, recorded), Skins()
        for layers in outfits:
            # A faulty attachment is a unit of its own, which says so.
            with contextlib.suppress(ContentError, MissingLibraryError):
                coverages_of(compose(baker, model, layers), recorded, baker.texture, skins)
    return recorded.known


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
