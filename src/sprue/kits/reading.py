"""Reads a kit's mesh files, takes one copy of each, and decides whether they need converting."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from sprue.baking.mesh_store import MeshCache, loader_for
from sprue.baking.resolved import BakeContext
from sprue.baking.source_mesh import SourceMesh
from sprue.core.settings import Convert, Settings
from sprue.core.tree import Tree, suffix
from sprue.fo3d.quoting import can_be_written
from sprue.formats import MESH_SUFFIXES
from sprue.kits.piece import Piece
from sprue.kits.slots import words_of
from sprue.meshops.convert import Y_UP

_PREFERRED = (".glb", ".gltf", ".vrm", ".fbx", ".x", ".obj", ".bvh")
"""The formats, from the one that keeps most of a model."""
_UNWRITABLE = re.compile(r"[\\\ud800-\udfff]|%\w+%")
_SAME_PART = 0.1
"""By how much of their number the triangles of one part may differ between two formats."""


class Files(NamedTuple):
    """The mesh files of a kit."""

    pieces: list[Piece]
    copies: dict[str, str]
    """For each file that is passed over, the same part in a better format."""
    unusable: dict[str, str]
    """For the path of each file that cannot be read or named, the reason."""
    settings: Settings
    """The settings under which the pieces are baked."""


def read_kit(tree: Tree, settings: Settings | None) -> Files:
    """Read every mesh file. Without `settings` of its own, a kit gets those that make its files agree."""
    given = settings or Settings()
    context = BakeContext(tree, given, loader_for(given), MeshCache(tree))
    paths = tree.paths(*MESH_SUFFIXES)
    unusable = {p: "a description cannot spell its path; rename it" for p in paths if not _can_be_named(p)}
    context.meshes.preload(path for path in paths if path not in unusable)
    read = []
    for path in (path for path in paths if path not in unusable):
        if isinstance(mesh := context.meshes.get(path), SourceMesh):
            read.append(Piece(mesh))
        else:
            unusable[path] = f"it cannot be read: {mesh.error}"
    copies = _copies(read)
    pieces = [piece for piece in read if piece.path not in copies]
    if settings is None and (convert := _conversion(pieces)) != given.convert:
        given = replace(given, convert=convert)
        pieces = [
            Piece(SourceMesh(p.path, p.mesh.read, p.mesh.sources, given, context.lookup)) for p in pieces
        ]
    return Files(pieces, copies, unusable, given)


def _can_be_named(path: str) -> bool:
    return can_be_written(path) and not _UNWRITABLE.search(path)


def _copies(pieces: Iterable[Piece]) -> dict[str, str]:
    """Find the files that have the name and about the faces of one in a better format."""
    namesakes: dict[str, list[Piece]] = defaultdict(list)
    for piece in sorted(pieces, key=lambda piece: _PREFERRED.index(suffix(piece.path))):
        namesakes["".join(words_of(piece.stem))].append(piece)
    copies = {}
    for first, *others in namesakes.values():
        kept = [first]
        for piece in others:
            if original := next((other for other in kept if _is_copy(piece, other)), None):
                copies[piece.path] = original.path
            else:
                kept.append(piece)
    return dict(sorted(copies.items()))


def _is_copy(piece: Piece, other: Piece) -> bool:
    ours, theirs = piece.mesh.read.triangle_count, other.mesh.read.triangle_count
    is_alike = abs(ours - theirs) <= _SAME_PART * theirs and not {piece.sex, other.sex} >= {"male", "female"}
    return is_alike and suffix(piece.path) != suffix(other.path)


def _conversion(pieces: list[Piece]) -> Convert:
    """Convert to metres if units or the scales of rigs differ, and to Y-up if any file is not."""
    meshes = [piece.mesh for piece in pieces if piece.mesh.read.drawables]
    scales = [m.rigging.scales[next(iter(m.rigging.shares))] for m in meshes if m.rigging.is_skinned]
    is_scaled = bool(scales) and np.max(scales) > 2 * np.min(scales)
    return Convert(
        metres=bool(is_scaled) or any(mesh.read.unit_metres != 1 for mesh in meshes),
        y_up=any(mesh.read.axes != Y_UP or mesh.read.z_up_joints is not None for mesh in meshes),
    )
