"""The frames of an `.x` file, to an asset."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from sprue.assets import Asset, Skeleton
from sprue.assets.checks import MalformedError
from sprue.core import limits
from sprue.core.arrays import Array
from sprue.formats.directx.animations import read_clips
from sprue.formats.directx.container import parse
from sprue.formats.directx.meshes import Meshes
from sprue.formats.directx.objects import REFERENCE, DataObject, Document, matrices, text, too_short
from sprue.formats.geometry import merge
from sprue.formats.reading import Reading, by_name
from sprue.formats.skins import IDENTITY

_SIXTEEN = np.arange(16)


@dataclass(slots=True)
class _Frames:
    """The root, then every frame depth first."""

    names: list[bytes] = field(default_factory=lambda: [b""])
    parents: list[int] = field(default_factory=lambda: [-1])
    matrices: dict[int, int] = field(default_factory=dict)
    """By joint, where its matrix starts among the numbers."""
    folded: dict[int, int] = field(default_factory=dict)
    """The same for a lone unnamed child with a mesh, which is folded into its parent."""
    meshes: dict[int, list[DataObject]] = field(default_factory=dict)


def read_x(data: bytes, reading: Reading) -> Asset:
    """The asset in an `.x` file. Every frame is a joint, and a drawable takes its frame's name."""
    document = parse(data, reading.path)
    named = {item.name: item for item in document.objects if item.kind in (b"mesh", b"material")}
    frames = _frames(document.objects, named, reading)
    joints = dict(zip(frames.names[::-1], range(len(frames.names))[::-1], strict=True))
    del joints[b""]
    skeleton = _skeleton(document, frames)
    meshes, drawables = Meshes(document, joints, named, reading), []
    for joint, items in frames.meshes.items():
        name = skeleton.names[joint]
        if parts := [part for mesh in items if (part := meshes.drawable(mesh, name, joint))]:
            drawables.append(merge(parts))
    clips = by_name(read_clips(document, joints, reading))
    if len(skeleton) == 1 and not clips:
        raise MalformedError("there is no frame, mesh or animation", "the file may be cut short")
    return Asset(skeleton, tuple(drawables), clips, notes=reading.notes)


def _frames(objects: list[DataObject], named: Mapping[bytes, DataObject], reading: Reading) -> _Frames:
    """A mesh that no frame holds is given a frame of its own name."""
    frames = _Frames()

    def contents(item: DataObject, joint: int, starts: dict[int, int]) -> list[DataObject]:
        """Record a frame's matrix and meshes, and give its child frames."""
        children = []
        if item.last - item.first == 16:
            starts[joint] = item.first
        for child in item.children:
            if child.kind == b"frame":
                children.append(child)
            elif child.kind == b"frametransformmatrix":
                if child.last - child.first < 16:
                    raise too_short(child)
                starts[joint] = child.first
            elif child.kind in (b"mesh", REFERENCE):
                mesh = named.get(child.name, child) if child.kind == REFERENCE else child
                if mesh.kind == b"mesh":
                    frames.meshes.setdefault(joint, []).append(mesh)
                else:
                    reading.note(
                        "mesh-content-dropped", "a frame refers to {}, which is no mesh", text(mesh.name)
                    )
        return children

    def visit(item: DataObject, parent: int) -> None:
        joint = len(frames.names)
        frames.names.append(item.name)
        frames.parents.append(parent)
        children = contents(item, joint, frames.matrices)
        for child in children:
            if (
                not child.name
                and len(children) == 1
                and joint not in frames.meshes
                and _holds_only_meshes(child)
            ):
                contents(child, joint, frames.folded)
            else:
                visit(child, joint)

    for item in objects:
        if item.kind == b"frame":
            visit(item, 0)
    held = {mesh for meshes in frames.meshes.values() for mesh in meshes}
    for item in objects:
        if item.kind == b"mesh" and item not in held:
            frames.meshes[len(frames.names)] = [item]
            frames.names.append(item.name)
            frames.parents.append(0)
    limits.NODES.check(len(frames.names) - 1, reading.path)
    return frames


def _holds_only_meshes(frame: DataObject) -> bool:
    kinds = {child.kind for child in frame.children}
    return b"mesh" in kinds and b"frame" not in kinds


def _skeleton(document: Document, frames: _Frames) -> Skeleton:
    def stored(starts: Mapping[int, int]) -> Array:
        return matrices(document.floats[np.array([*starts.values()], int)[:, None] + _SIXTEEN])

    rest = np.empty((len(frames.names), 4, 4))
    rest[:] = IDENTITY
    rest[np.array([*frames.matrices], int)] = stored(frames.matrices)
    if frames.folded:
        rest[[*frames.folded]] @= stored(frames.folded)
    return Skeleton.from_matrices([*map(text, frames.names)], np.array(frames.parents, np.int32), rest)
