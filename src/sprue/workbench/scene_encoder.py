"""Turns a captured `Scene` into messages for the viewport, and leaves out what the page has already."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from sprue.assets import Material
from sprue.assets.material import NORMAL, UV_SETS
from sprue.core.arrays import Floats, Ints
from sprue.scene import DrawItem, DrawMaterial, PosedRig, Scene, capture, capture_rigs
from sprue.workbench.preview import Preview
from sprue.workbench.surfaces import material_for_page, studio, vertex_colors
from sprue.workbench.textures import Textures

_SLACK = 1e-6


class SceneEncoder:
    """Sends a `frame` for every pose, and a `scene` only when the meshes or the rigs have changed."""

    def __init__(self) -> None:
        self.textures = Textures()
        self._sent: object = None
        self._has_sent_studio = False

    def encode(self, preview: Preview | None) -> dict[str, Any]:
        """Return the `frame` of a message, and its `scene` if that is new."""
        source = preview.source if preview else None
        if source:
            source.follow()
        figures = [preview.subject, *([source.instance] if source else [])] if preview else []
        scene, rigs = (capture(figures), capture_rigs(figures)) if preview else (Scene(()), ())
        wearers = list(scene.wearers())
        frame = {
            "clock": _clock(preview),
            "poses": [_pose(item, n) for item, n in wearers],
            "joints": np.concatenate([np.zeros((0, 3)), *(rig.matrices[:, :3, 3] for rig in rigs)]),
            "morphs": _morph_weights(preview, rigs) if preview else [],
        }
        faces = [item.faces(n, item.shown(n)) for item, n in wearers]
        geometries = [item.geometry for item, _ in wearers]
        outfits = [(rig.outfit.key, rig.tint) for rig in rigs]
        contents = preview, source, outfits, geometries, [each.tobytes() for each in faces]
        if contents == self._sent:
            return {"frame": frame}
        drawn, images = self.textures.update(item.materials[i] for item, n in wearers for i in item.shown(n))
        needs_studio = not self._has_sent_studio and any(material.shading == "pbr" for material in drawn)
        encoded = {
            "subject": preview and preview.key,
            "textures": images,
            "kept": self.textures.kept,
            "studio": studio() if needs_studio else None,
            "batches": [self._batch(*each, own, drawn) for each, own in zip(wearers, faces, strict=True)],
            "joints": list(_joints(preview, rigs)) if preview else [],
        }
        self._sent = contents
        self._has_sent_studio |= needs_studio
        return {"frame": frame, "scene": encoded}

    def _batch(
        self, item: DrawItem, wearer: int, faces: Ints, drawn: Mapping[DrawMaterial, Material]
    ) -> dict[str, Any]:
        geometry, ranges = item.geometry, []
        for span, material in ((geometry.ranges[i], item.materials[i]) for i in item.shown(wearer)):
            see_through = self.textures.is_see_through(drawn[material])
            ranges.append(
                {
                    "rig": item.rigs[wearer] + span.part,
                    "drawable": span.drawable,
                    "triangles": span.faces.stop - span.faces.start,
                    "material": material_for_page(material, drawn[material], see_through),
                }
            )
        return {
            "uv_sets": [geometry.attributes.get(name) for name in UV_SETS],
            "colors": vertex_colors(item, wearer),
            "triangles": faces,
            "ranges": ranges,
        }


def _pose(item: DrawItem, wearer: int) -> dict[str, Floats]:
    """Return the morphed and skinned vertices of one wearer. Only a normal map needs their tangents."""
    pose = {"positions": item.positions(wearer), "normals": item.normals(wearer)}
    if any(material.shading == "pbr" and material.source.map(NORMAL) for material in item.materials):
        pose["tangents"] = item.tangents(wearer)
    return pose


def _morph_weights(preview: Preview, rigs: Sequence[PosedRig]) -> list[float]:
    """Return the weight of each of the preview's `morph_names`. Of two with one name, the first counts."""
    weights: dict[str, float] = {}
    for slot, weight in (each for rig in rigs for each in rig.morph_weights.items()):
        weights.setdefault(slot.name, weight)
    return [weights[name] for name in preview.morph_names] if weights else []


def _clock(preview: Preview | None) -> dict[str, Any]:
    if preview is None:
        return {"time": 0, "duration": 0, "clip": None}
    time, duration = preview.time, preview.duration
    is_past_end = 0 < duration < time - _SLACK  # under a track that loops, time runs on
    return {
        "time": time % duration if is_past_end else time,
        "duration": duration,
        "clip": preview.timed.clip,
    }


def _joints(preview: Preview, rigs: Sequence[PosedRig]) -> Iterator[dict[str, Any]]:
    """Yield the joints of every rig. One that follows its wearer's joint gets no name, and is not drawn."""
    names = {instance: name for name, instance in preview.instances.items()}
    part_names, first = (names.get(instance) for instance in preview.top.walk()), 0
    for number, rig in enumerate(rigs):
        skeleton, is_top = rig.part.model.rig, rig.top == number
        part = next(part_names, None) if is_top else None
        owner = {"rig": number, "part": part, "is_source": bool(preview.source) and rig is rigs[-1]}
        shared = () if is_top else np.flatnonzero(rig.shared_joints >= 0).tolist()
        for joint, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents.tolist(), strict=True)):
            above = first + parent if parent > 0 else -1
            yield {"name": "" if joint in shared else name, "parent": above} | owner
        first += len(skeleton.names)
