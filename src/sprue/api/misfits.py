"""The warnings of a check that explain why a picture or an export of some outfit looks wrong."""

from sprue.baking import Baker
from sprue.baking.check_result import merged
from sprue.baking.checking import check_fit
from sprue.core.diagnostics import Diagnostic
from sprue.core.excerpts import with_excerpts
from sprue.runtime import Instance


def misfits(instance: Instance, *, any_outfit: bool = False) -> list[Diagnostic]:
    """Return the faults of size and motion in what an instance wears now, or with `any_outfit` can wear.

    A baked tree has none to give, since it has no descriptions to check.
    """
    baker, results = instance.context.resources, []
    if not isinstance(baker, Baker):
        return []
    for parts in (joined.outfit.parts for joined in instance.walk()):
        for index, part in enumerate(parts):
            worn = {child.link.source for child in parts if child.link and child.parent == index}
            if baker.tree.exists(part.model.path):  # an Object's part may have no mesh
                results.append(check_fit(baker.resolve(part.model.path), None if any_outfit else worn))
    return with_excerpts(merged(results), baker.tree.read)
