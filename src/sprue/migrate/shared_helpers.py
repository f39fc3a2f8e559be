"""Gives models and garments the scale helpers that they need, since the engine matches joints by name."""

from collections import defaultdict

from sprue.assets import Asset
from sprue.meshops.scale_helpers import helpers_of, with_helpers
from sprue.migrate.old_tree import OldTree


def assets_with_helpers(old: OldTree) -> dict[str, Asset]:
    """Return each mesh's asset, with the helpers of its clips' files and of all that shares its skeleton."""
    helped = {path for path, mesh in old.meshes.items() if helpers_of(mesh.asset.skeleton)}
    guides: defaultdict[str, set[str]] = defaultdict(set, {path: {path} for path in helped})
    worn: set[tuple[str, str]] = set()
    for path, model in old.models.items():
        body = old.definitions[path].mesh
        guides[body] |= helped & {mapped.mesh.path for mapped in model.selected}
        worn |= {(body, garment.mesh.path) for _, garment in model.garments if garment.mesh}
    while unlike := [(body, garment) for body, garment in worn if guides[body] != guides[garment]]:
        for body, garment in unlike:
            guides[body] = guides[garment] = guides[body] | guides[garment]
    return {
        path: with_helpers(mesh.asset, (old.meshes[guide].asset.skeleton for guide in guides[path]))
        for path, mesh in old.meshes.items()
    }
