"""Turns a captured `Scene` into messages for the viewport, and leaves out what the page has already."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
from PIL import Image

from sprue.core.arrays import Ints, Pixels
from sprue.core.errors import SprueError
from sprue.scene import DrawItem, DrawMaterial, PosedRig, Scene, capture, capture_rigs
from sprue.workbench.preview import Preview

_WHITE = 0
_LONGEST_SIDE = 4096
"""The largest texture, in pixels, that every WebGL driver can take."""
_SPARE_TEXTURES = 24
"""How many unused textures stay in the page, in case their outfit comes back."""


class Textures:
    """Numbers the textures that the page holds, so that each is sent once."""

    def __init__(self) -> None:
        self.failures: dict[str, SprueError] = {}
        """Why some textures in use cannot be read. Each shows as it last did, or white."""
        self._held: dict[str, tuple[int, Pixels]] = {}
        self._numbers = count(_WHITE + 1)

    def number(self, key: str | None) -> int:
        return self._held[key][0] if key in self._held else _WHITE

    def update(self, materials: Iterable[DrawMaterial]) -> list[dict[str, Any]]:
        """Take the materials that are now in use, and return the textures that the page lacks."""
        used = {key: material for material in materials if (key := material.source.texture)}
        self.failures = {key: material.failure for key, material in used.items() if material.failure}
        new = []
        for key, material in used.items():
            if (pixels := material.texture) is None:
                continue
            held = self._held.pop(key, None)
            if held is None or held[1] is not pixels:
                held = next(self._numbers), pixels
                new.append({"number": held[0], **_image(pixels)})
            self._held[key] = held
        for key in [key for key in self._held if key not in used][:-_SPARE_TEXTURES]:
            del self._held[key]
        return new

    @property
    def kept(self) -> list[int]:
        return [number for number, _ in self._held.values()]


class SceneEncoder:
    """Sends a `frame` for every pose, and a `scene` only when the meshes or the rigs have changed."""

    def __init__(self) -> None:
        self.textures = Textures()
        self._sent: object = None

    def encode(self, preview: Preview | None) -> dict[str, Any]:
        """Return the `frame` of a message, and its `scene` if that is new."""
        scene, rigs = (
            (capture(preview.subject), capture_rigs(preview.subject)) if preview else (Scene(()), ())
        )
        wearers = list(scene.wearers())
        frame = {
            "clock": _clock(preview),
            "poses": [{"positions": item.positions(n), "normals": item.normals(n)} for item, n in wearers],
            "joints": np.concatenate([np.zeros((0, 3)), *(rig.matrices[:, :3, 3] for rig in rigs)]),
        }
        faces = [item.faces(n, item.shown(n)) for item, n in wearers]
        geometries = [item.geometry for item, _ in wearers]
        contents = preview, [rig.outfit.key for rig in rigs], geometries, [each.tobytes() for each in faces]
        if contents == self._sent:
            return {"frame": frame}
        encoded = {
            "subject": preview and preview.key,
            "textures": self.textures.update(item.materials[i] for item, n in wearers for i in item.shown(n)),
            "kept": self.textures.kept,
            "batches": [self._batch(item, n, each) for (item, n), each in zip(wearers, faces, strict=True)],
            "joints": list(_joints(preview, rigs)) if preview else [],
        }
        self._sent = contents
        return {"frame": frame, "scene": encoded}

    def _batch(self, item: DrawItem, wearer: int, faces: Ints) -> dict[str, Any]:
        geometry = item.geometry
        ranges = [
            {
                "rig": item.rigs[wearer] + span.part,
                "triangles": span.faces.stop - span.faces.start,
                "texture": self.textures.number(material.source.texture),
                "alpha": material.alpha,
                "cutoff": material.source.alpha_cutoff,
                "cull": material.cull,
            }
            for span, material in ((geometry.ranges[i], item.materials[i]) for i in item.shown(wearer))
        ]
        return {"uvs": geometry.uvs, "colors": geometry.colors, "triangles": faces, "ranges": ranges}


def _clock(preview: Preview | None) -> dict[str, Any]:
    if preview is None:
        return {"time": 0, "duration": 0, "clip": None}
    return {"time": preview.time, "duration": preview.timed.duration, "clip": preview.timed.clip}


def _joints(preview: Preview, rigs: Sequence[PosedRig]) -> Iterator[dict[str, Any]]:
    """Yield the joints of every rig. One that follows its wearer's joint gets no name, and is not drawn."""
    names = {instance: name for name, instance in preview.instances.items()}
    part_names, first = (names.get(instance) for instance in preview.top.walk()), 0
    for number, rig in enumerate(rigs):
        skeleton, is_top = rig.part.model.rig, rig.top == number
        part = next(part_names) if is_top else None
        shared = () if is_top else np.flatnonzero(rig.shared_joints >= 0).tolist()
        for joint, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents.tolist(), strict=True)):
            above = first + parent if parent > 0 else -1
            yield {"name": "" if joint in shared else name, "parent": above, "rig": number, "part": part}
        first += len(skeleton.names)


def _image(pixels: Pixels) -> dict[str, Any]:
    if (factor := -(-max(pixels.shape) // _LONGEST_SIDE)) > 1:
        pixels = np.asarray(Image.fromarray(pixels).reduce(factor))
    return {"width": pixels.shape[1], "height": pixels.shape[0], "pixels": pixels}
