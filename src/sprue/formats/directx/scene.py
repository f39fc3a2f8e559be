"""Builds an asset from the frames of an `.x` file."""

import numpy as np

from sprue.assets import Asset, Skeleton
from sprue.core import limits
from sprue.core.damage import MalformedError
from sprue.formats.directx.animations import read_clips
from sprue.formats.directx.container import parse
from sprue.formats.directx.meshes import Meshes
from sprue.formats.directx.objects import (
    NO_MATRIX,
    REFERENCE,
    DataObject,
    XFile,
    note_unread,
    text,
    too_short,
)
from sprue.formats.reading import Reading
from sprue.meshops.merge import merge


class _Frames:
    """A file's joints: the root, then each frame depth first. A mesh outside any frame gets its own frame."""

    def __init__(self, objects: list[DataObject], reading: Reading) -> None:
        self.names, self.parents = [b""], [-1]
        self.matrices = [NO_MATRIX]
        """The index at which each joint's matrix starts among the numbers."""
        self.folded: dict[int, int] = {}
        """By joint, the matrix of a lone unnamed child with a mesh, which is folded into it."""
        self.meshes: dict[int, list[DataObject]] = {}
        self._named = {item.name: item for item in objects if item.kind == b"mesh"}
        self._reading = reading
        for item in objects:
            if item.kind == b"frame":
                self._visit(item, 0)
        held = {mesh for meshes in self.meshes.values() for mesh in meshes}
        for item in objects:
            if item.kind == b"mesh" and item not in held:
                self._visit(DataObject(b"frame", item.name, children=[item]), 0)
        limits.NODES.check(len(self.names) - 1, reading.path)
        limits.MESH_PARTS.check(sum(map(len, self.meshes.values())), reading.path)

    def skeleton(self, file: XFile) -> Skeleton:
        rest = file.matrices(self.matrices)
        if self.folded:
            rest[[*self.folded]] @= file.matrices(self.folded.values())
        together = b"\0".join(self.names)
        names = together.decode().split("\0") if together.isascii() else [*map(text, self.names)]
        return Skeleton.from_matrices(names, np.array(self.parents, np.int32), rest)

    def _visit(self, frame: DataObject, parent: int) -> None:
        joint = len(self.names)
        self.names.append(frame.name)
        self.parents.append(parent)
        self.matrices.append(self._contents(frame, joint))
        for child in frame.children:
            if child.kind != b"frame":
                continue
            if child.name or joint in self.meshes or not _folds_into(frame, child):
                self._visit(child, joint)
            else:
                self.folded[joint] = self._contents(child, joint)

    def _contents(self, frame: DataObject, joint: int) -> int:
        """Record a frame's meshes, and return where its matrix starts."""
        matrix = frame.first if frame.last - frame.first == 16 else NO_MATRIX
        for child in frame.children:
            if child.kind == b"frame":
                continue
            if child.kind == b"frametransformmatrix":
                if child.last - child.first < 16:
                    raise too_short(child)
                matrix = child.first
            elif child.kind in (b"mesh", REFERENCE):
                mesh = self._named.get(child.name, child) if child.kind == REFERENCE else child
                if mesh.kind == b"mesh":
                    self.meshes.setdefault(joint, []).append(mesh)
                else:
                    message = "a frame refers to {}, which is no mesh"
                    self._reading.note("mesh-content-dropped", message, text(mesh.name))
            else:
                note_unread([child], self._reading)
        return matrix


def read_x(data: bytes, reading: Reading) -> Asset:
    """Read the asset in an `.x` file. Every frame is a joint, and a drawable takes its frame's name."""
    file = parse(data, reading.path)
    note_unread(file.objects, reading)
    frames = _Frames(file.objects, reading)
    joints = dict(zip(frames.names[::-1], range(len(frames.names))[::-1], strict=True))
    del joints[b""]
    skeleton = frames.skeleton(file)
    meshes, drawables = Meshes(file, joints, reading), []
    for joint, items in frames.meshes.items():
        name = skeleton.names[joint]
        if parts := [part for mesh in items if (part := meshes.drawable(mesh, name, joint))]:
            drawables.append(merge(parts))
    clips = read_clips(file, joints, reading)
    if len(skeleton) == 1 and not clips:
        raise MalformedError("there is no frame, mesh or animation", "the file may be cut short")
    return Asset(skeleton, tuple(drawables), clips, notes=reading.notes)


def _folds_into(frame: DataObject, child: DataObject) -> bool:
    """Return whether a child is the only frame within its frame, and holds meshes but no frames."""
    kinds = {item.kind for item in child.children}
    siblings = (item.kind == b"frame" and item is not child for item in frame.children)
    return b"mesh" in kinds and b"frame" not in kinds and not any(siblings)
