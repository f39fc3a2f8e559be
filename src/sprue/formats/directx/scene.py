"""The frames of an `.x` file, to an asset."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from sprue.assets import Asset, Skeleton
from sprue.assets.checks import MalformedError
from sprue.core import limits
from sprue.formats.directx.animations import read_clips
from sprue.formats.directx.container import parse
from sprue.formats.directx.meshes import Meshes
from sprue.formats.directx.objects import REFERENCE, DataObject, Document, matrices, text, too_short
from sprue.formats.geometry import merge
from sprue.formats.reading import Reading, by_name


@dataclass(slots=True)
class _Frame:
    name: bytes
    parent: int
    matrices: list[int] = field(default_factory=list)
    """Where its matrix starts among the numbers, and then that of a child folded into it."""
    meshes: list[DataObject] = field(default_factory=list)


def read_x(data: bytes, reading: Reading) -> Asset:
    """The asset in an `.x` file. Every frame is a joint, and a drawable takes its frame's name."""
    document = parse(data, reading.path)
    named = {item.name: item for item in document.objects if item.kind in (b"mesh", b"material")}
    frames = _frames(document.objects, named, reading)
    joints = {frame.name: joint for joint, frame in reversed([*enumerate(frames)]) if frame.name}
    skeleton = _skeleton(document, frames)
    meshes, drawables = Meshes(document, joints, named, reading), []
    for joint, frame in enumerate(frames):
        name = skeleton.names[joint]
        if parts := [part for mesh in frame.meshes if (part := meshes.drawable(mesh, name, joint))]:
            drawables.append(merge(parts))
    clips = by_name(read_clips(document, joints, reading))
    if len(frames) == 1 and not clips:
        raise MalformedError("there is no frame, mesh or animation", "the file may be cut short")
    return Asset(skeleton, tuple(drawables), clips, notes=reading.notes)


def _frames(objects: list[DataObject], named: Mapping[bytes, DataObject], reading: Reading) -> list[_Frame]:
    """The root, then every frame depth first. A mesh that no frame holds is given one of its own name."""
    frames = [_Frame(b"", -1)]
    pending = [(item, 0) for item in reversed(objects) if item.kind == b"frame"]
    while pending:
        item, parent = pending.pop()
        frame = _Frame(item.name, parent)
        frames.append(frame)
        children = _fill(frame, item, named, reading)
        if len(children) == 1 and not children[0].name and not frame.meshes:
            folded = _Frame(b"", parent)
            if not _fill(folded, children[0], named, reading) and folded.meshes:
                frame.matrices, frame.meshes, children = frame.matrices + folded.matrices, folded.meshes, []
        pending += [(child, len(frames) - 1) for child in reversed(children)]
    held = {mesh for frame in frames for mesh in frame.meshes}
    frames += [
        _Frame(item.name, 0, [], [item]) for item in objects if item.kind == b"mesh" and item not in held
    ]
    limits.NODES.check(len(frames) - 1, reading.path)
    return frames


def _fill(
    frame: _Frame, item: DataObject, named: Mapping[bytes, DataObject], reading: Reading
) -> list[DataObject]:
    """Give a frame its matrix and meshes. Returns its child frames."""
    children = []
    for child in item.children:
        if child.kind == b"frame":
            children.append(child)
        elif child.kind == b"frametransformmatrix":
            if child.last - child.first < 16:
                raise too_short(child)
            frame.matrices = [child.first]
        elif child.kind == b"mesh":
            frame.meshes.append(child)
        elif child.kind == REFERENCE:
            if (mesh := named.get(child.name)) and mesh.kind == b"mesh":
                frame.meshes.append(mesh)
            else:
                reading.note(
                    "mesh-content-dropped", "a frame refers to {}, which is no mesh", text(child.name)
                )
    return children


def _skeleton(document: Document, frames: list[_Frame]) -> Skeleton:
    rest = np.tile(np.eye(4), (len(frames), 1, 1))
    for level in range(2):
        if joints := [joint for joint, frame in enumerate(frames) if len(frame.matrices) > level]:
            starts = np.array([frames[joint].matrices[level] for joint in joints])
            stored = matrices(document.floats[starts[:, None] + np.arange(16)])
            rest[joints] = rest[joints] @ stored if level else stored
    return Skeleton.from_matrices([text(f.name) for f in frames], [frame.parent for frame in frames], rest)
