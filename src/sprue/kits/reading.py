"""Reads a kit's mesh files, takes one copy of each, and decides whether they need converting."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from sprue.baking.mesh_store import MeshCache, loader_for
from sprue.baking.resolved import BakeContext
from sprue.baking.source_mesh import SourceMesh
from sprue.core.arguments import Progress
from sprue.core.settings import Convert, Settings
from sprue.core.tree import Tree, suffix
from sprue.fo3d.quoting import can_be_written
from sprue.formats import MESH_SUFFIXES
from sprue.kits.corrections import LEFT_OUT, Corrections
from sprue.kits.piece import Piece
from sprue.kits.slots import words_of
from sprue.meshops.convert import Y_UP

_PREFERRED = (".glb", ".gltf", ".vrm", ".fbx", ".x", ".obj", ".bvh")
"""The formats, from the one that keeps most of a model."""
_UNWRITABLE = re.compile(r"[\\\ud800-\udfff]|%\w+%")
_UNSPELLABLE = "a description cannot spell its path; rename it"
_STEPS, _SMALLEST_BATCH = 25, 8
_SAME_PART = 0.1
"""By how much of their number the triangles of one part may differ between two formats."""


class Files(NamedTuple):
    """The mesh files of a kit."""

    pieces: list[Piece]
    copies: dict[str, str]
    """For each file that is passed over, the same part in a better format."""
    unusable: dict[str, str]
    """For the path of each file that cannot be read or named, or is left out, the reason."""
    settings: Settings
    """The settings under which the pieces are baked."""


class Kit:
    """The mesh files of a tree. They are read once, however often they are sorted."""

    def __init__(self, tree: Tree, settings: Settings | None, progress: Progress | None = None) -> None:
        """Read every mesh file. Without `settings` of its own, a kit gets those that make its files agree."""
        self.tree, self.own_settings = tree, settings
        self._given = settings or Settings()
        self._context = BakeContext(tree, self._given, loader_for(self._given), MeshCache(tree))
        self.paths = tree.paths(*MESH_SUFFIXES)
        self.pieces: dict[str, Piece] = {}
        """Each file that could be read, by its path."""
        self._unusable = {path: _UNSPELLABLE for path in self.paths if not _can_be_named(path)}
        self._read([path for path in self.paths if path not in self._unusable], progress)
        self._copies = _copies(self.pieces.values())
        self._converted = cache(self._convert)

    def files(self, corrections: Corrections) -> Files:
        """Return the files to sort. A copy that has been given a role is one of them."""
        roles = {path: own.role for path, own in corrections.items() if own.role and path in self.pieces}
        copies = {copy: original for copy, original in self._copies.items() if copy not in roles}
        left_out = {path: LEFT_OUT for path, role in roles.items() if role == "none"}
        pieces = [piece for path, piece in self.pieces.items() if path not in copies and path not in left_out]
        settings = self._given
        if self.own_settings is None and (convert := _conversion(pieces)) != settings.convert:
            settings = replace(settings, convert=convert)
            pieces = [self._converted(piece, convert) for piece in pieces]
        return Files(pieces, copies, self._unusable | left_out, settings)

    def _read(self, paths: list[str], progress: Progress | None) -> None:
        """Read the files in few batches, since each batch with an FBX file starts a process."""
        step = max(len(paths) // _STEPS if progress else len(paths), _SMALLEST_BATCH)
        for at in range(0, len(paths), step):
            if progress:
                progress(at, len(paths))
            self._context.meshes.preload(paths[at : at + step])
        for path in paths:
            if isinstance(mesh := self._context.meshes.get(path), SourceMesh):
                self.pieces[path] = Piece(mesh)
            else:
                self._unusable[path] = f"it cannot be read: {mesh.error}"

    def _convert(self, piece: Piece, convert: Convert) -> Piece:
        mesh, settings = piece.mesh, replace(self._given, convert=convert)
        return Piece(SourceMesh(mesh.path, mesh.read, mesh.sources, settings, self._context.lookup))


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
