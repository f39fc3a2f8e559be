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
    NUMBER_BYTES,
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
        """The byte at which each joint's matrix starts among the numbers."""
        self.folded: dict[int, int] = {}
        """By joint, the matrix's offset of a lone unnamed child with a mesh, which is folded into it."""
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
            rest[[*self.folded]] @= file.matrices([*self.folded.values()])
        return Skeleton.from_matrices([*map(text, self.names)], np.array(self.parents, np.int32), rest)

    def _visit(self, frame: DataObject, parent: int) -> None:
        joint = len(self.names)
        matrix, children = self._contents(frame, joint)
        self.names.append(frame.name)
        self.parents.append(parent)
        self.matrices.append(matrix)
        for child in children:
            if child.name or len(children) > 1 or joint in self.meshes or not _holds_only_meshes(child):
                self._visit(child, joint)
            else:
                self.folded[joint], _ = self._contents(child, joint)

    def _contents(self, frame: DataObject, joint: int) -> tuple[int, list[DataObject]]:
        """Record a frame's meshes, and return its matrix's offset and its child frames."""
        matrix, children = frame.first * NUMBER_BYTES if frame.last - frame.first == 16 else NO_MATRIX, []
        for child in frame.children:
            if child.kind == b"frame":
                children.append(child)
            elif child.kind == b"frametransformmatrix":
                if child.last - child.first < 16:
                    raise too_short(child)
                matrix = child.first * NUMBER_BYTES
            elif child.kind in (b"mesh", REFERENCE):
                mesh = self._named.get(child.name, child) if child.kind == REFERENCE else child
                if mesh.kind == b"mesh":
                    self.meshes.setdefault(joint, []).append(mesh)
                else:
                    message = "a frame refers to {}, which is no mesh"
                    self._reading.note("mesh-content-dropped", message, text(mesh.name))
            else:
                note_unread([child], self._reading)
        return matrix, children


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


def _holds_only_meshes(frame: DataObject) -> bool:
    kinds = {child.kind for child in frame.children}
    return b"mesh" in kinds and b"frame" not in kinds
