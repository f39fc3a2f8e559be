"""Decides whether a mesh file can be copied: the engine must accept it, and show it as it was."""

import posixpath
from collections.abc import Iterator

import numpy as np

from sprue.assets import Asset, Channel, ChannelPath, Clip, Material
from sprue.baking.rules.meshes import ENGINE_MESHES
from sprue.baking.rules.registry import MESH_RULES
from sprue.baking.source_mesh import SourceMesh
from sprue.core.rules import RULES
from sprue.core.tree import file_name, suffix
from sprue.formats import parse_assets
from sprue.meshops.rest_limits import is_refused
from sprue.meshops.scale_helpers import HELPER_SUFFIX
from sprue.migrate import clips
from sprue.migrate.new_tree import NewTree
from sprue.migrate.old_tree import OldTree
from sprue.migrate.uses import MeshUse

_SHOWN_OTHERWISE = ("mesh-groups-merged", "mesh-name-garbled", "skin-bone-missing", "texture-not-imported")
"""The codes of what the engine bakes, but with other names, weights or textures."""
_TOLERANCE = 1e-4
"""How far two channels may be apart, as a part of their largest value."""


def engine_meshes(old: OldTree) -> dict[str, SourceMesh]:
    """Return each mesh of the old tree as the engine would read it. One that it cannot read is as it was."""
    paths = (
        path
        for path in old.meshes
        if suffix(path) in ENGINE_MESHES and path not in old.renaming.changed_meshes
    )
    read = parse_assets(paths, old.tree, as_engine=True)
    return old.meshes | {
        path: SourceMesh(path, asset, (), old.settings, old.context.lookup)
        for path, asset in read.items()
        if isinstance(asset, Asset)
    }


def differences(shown: Asset, found: Asset) -> Iterator[str]:
    """Yield a line of the report for each way in which a copy of the file would not look as it did.

    Args:
        shown: The file under the old dialect.
        found: The same file, as the engine reads it.
    """
    if shown is found:
        return
    added = [name for name in shown.skeleton.index if name not in found.skeleton.index]
    helpers = [name for name in added if name.endswith(HELPER_SUFFIX)]
    if helpers or any(note.code == "inherit-type-ignored" for note in found.notes):
        holders = f"; scales are now held by {_listed(helpers)}" * bool(helpers)
        yield f"its inherit modes were worked into plain nodes, since the engine ignores InheritType{holders}"
    elif shown.skeleton.names != found.skeleton.names or _parts(shown) != _parts(found):
        yield "its meshes are stored as they showed, since the engine would draw them otherwise"
    elif names := [name for name, clip in shown.clips.items() if not _play_alike(clip, found.clips[name])]:
        yield f"the curves of {_listed(names)} became keys, since the engine would play them otherwise"


def suits_engine(mesh: SourceMesh, use: MeshUse, new: NewTree) -> bool:
    """Return whether the engine accepts a copy of a mesh file, and finds its materials and textures."""
    read, folder = mesh.read, posixpath.dirname(mesh.path)
    checks = [check for role in ("file", "skeleton", "clips") for check in MESH_RULES[role]]
    codes = [note.code for note in read.notes] + [code for code, check in checks if any(check(mesh))]
    if any(RULES[code].fonline == "error" or code in _SHOWN_OTHERWISE for code in codes):
        return False
    materials = {material for drawable in read.drawables for material in drawable.materials}
    if suffix(mesh.path) == ".obj" and any(m.texture or m.color != Material().color for m in materials):
        return False  # the engine reads no .mtl
    return not (
        any(drawable.triangle_materials.any() for drawable in read.drawables)
        or use.unnameable
        or use.reshaped
        or not all(clips.suits_engine(read.clips[name]) for name in use.clips)
        or is_refused(read.skeleton).any()
        or (mesh.asset.skeleton, mesh.asset.clips) != (read.skeleton, read.clips)  # by [convert]
        or any(
            key is None or new.texture(key, folder) != posixpath.join(folder, file_name(name))
            for name, (_, key) in mesh.color_maps.items()
        )
    )


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))


def _parts(asset: Asset) -> list[tuple[int, bytes]]:
    return [(drawable.joint, drawable.offsets.tobytes()) for drawable in asset.drawables]


def _play_alike(clip: Clip, other: Clip) -> bool:
    """Whether two readings of a take, which have the same channels, agree at every key of either."""
    return all(
        _gap(*pair, clip.duration) <= _TOLERANCE
        for pair in zip(clip.channels(), other.channels(), strict=True)
    )


def _gap(channel: Channel, other: Channel, duration: float) -> float:
    times = np.union1d(channel.times, other.times).clip(0, duration)
    ours, theirs = channel.sample(times), other.sample(times)
    if channel.path == ChannelPath.ROTATION:
        theirs = np.copysign(1, (ours * theirs).sum(1, keepdims=True)) * theirs
    return float(np.abs(ours - theirs).max() / (np.abs(ours).max() or 1))
