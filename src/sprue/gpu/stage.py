"""A stage: scenes or a frame as instanced draw calls, with their wearers and palettes on the GPU."""

from collections.abc import Sequence
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sprue.core.arrays import Array, Ints
from sprue.gpu.device import Gpu, Store
from sprue.gpu.materials import GpuMaterial, Materials
from sprue.gpu.meshes import GpuMesh, upload_mesh
from sprue.gpu.pipelines import NO_GROUND, WEARER, Pipelines
from sprue.outfit.geometry import BatchGeometry
from sprue.rendering.camera import Camera
from sprue.runtime import Context, Frame
from sprue.scene import DrawItem, DrawMaterial, Scene
from sprue.scene.materials import draw_materials


class Shot(NamedTuple):
    """A scene, and the cameras that see it. Views are numbered through all the shots of a stage."""

    scene: Scene
    cameras: Sequence[Camera]


class Call(NamedTuple):
    """One instanced draw call."""

    mesh: GpuMesh
    material: GpuMaterial
    faces: slice
    wearers: slice


class Uploads:
    """The meshes and materials that are on one GPU. Each stays for as long as its original does."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu, self.pipelines = gpu, Pipelines(gpu)
        self.materials = Materials(gpu, self.pipelines.material)
        self._meshes: WeakKeyDictionary[BatchGeometry, GpuMesh] = WeakKeyDictionary()

    def mesh(
        self, geometry: BatchGeometry, materials: Sequence[DrawMaterial], joints: Ints, faces: Ints
    ) -> GpuMesh:
        """Return what `upload_mesh` has made of a geometry."""
        if geometry not in self._meshes:
            self._meshes[geometry] = upload_mesh(
                self.gpu, self.pipelines.skin, geometry, materials, joints, faces
            )
        return self._meshes[geometry]


class Stage:
    """What one pass draws from one array of palettes. Setting it again reuses its buffers."""

    def __init__(self, uploads: Uploads) -> None:
        self._uploads, gpu = uploads, uploads.gpu
        self.calls: list[Call] = []
        self.palettes: Any = None
        self.wearers = Store(gpu, "the wearers", "VERTEX")
        self.morph_weights = Store(gpu, "the morph weights")
        self._palettes = Store(gpu, "the palettes")

    def set_shots(self, shots: Sequence[Shot]) -> None:
        """Stage some scenes. All the wearers of one range, in all scenes and views, are one call."""
        palettes, weights, first_view = [np.zeros((0, 3, 4), np.float32)], [np.zeros(0)], 0
        runs: dict[tuple[BatchGeometry, int, bool], tuple[DrawItem, list[Array]]] = {}
        palette = weight = 0
        for scene, cameras in shots:
            for item in scene.items:
                wearers = _wearers_of(item, cameras, palette, weight, first_view)
                bindings = [span.binding for span in item.geometry.ranges]
                mirrored = np.linalg.det(item.palettes[:, bindings, :3, :3].astype(float)) < 0
                for is_mirrored in (False, True):
                    shown = item.visible & (mirrored == is_mirrored)
                    for index in np.flatnonzero(shown.any(0)).tolist():
                        own = wearers[shown[:, index]].ravel()
                        runs.setdefault((item.geometry, index, is_mirrored), (item, []))[1].append(own)
                palettes.append(item.palettes[:, :, :3].reshape(-1, 3, 4))
                weights.append(np.zeros(0) if item.morph_weights is None else item.morph_weights.ravel())
                palette, weight = palette + len(palettes[-1]), weight + len(weights[-1])
            first_view += len(cameras)

        self.calls, first = [], 0
        for (geometry, index, is_mirrored), (item, wearing) in runs.items():
            mesh = self._uploads.mesh(geometry, item.materials, geometry.joint_indices, geometry.triangles)
            faces, shift = geometry.ranges[index].faces, mesh.face_count * is_mirrored
            span = slice(first, first := first + sum(map(len, wearing)))
            material = self._uploads.materials[item.materials[index]]
            self.calls.append(Call(mesh, material, slice(faces.start + shift, faces.stop + shift), span))
        words = [own.view(np.uint32) for _, wearing in runs.values() for own in wearing]
        self.wearers.write(np.concatenate([np.zeros(0, np.uint32), *words]))
        self.morph_weights.write(np.concatenate(weights, dtype=np.float32))
        self.palettes = self._palettes.write(np.concatenate(palettes))

    def set_frame(self, frame: Frame[Any], context: Context, ground: float | None) -> None:
        """Stage a frame for one view. `ground` is the height of its shadows, or `None` if it casts none."""
        counts = [len(draw.ids) for draw in frame.draws]
        wearers, weights = np.zeros(sum(counts), WEARER), list[Array]()
        wearers["ground"] = NO_GROUND if ground is None else ground
        self.calls, first, weight = [], 0, 0
        for draw, count in zip(frame.draws, counts, strict=True):
            span, materials = slice(first, first := first + count), draw_materials(draw.geometry, context)
            wearers["palette"][span], wearers["tint"][span] = draw.palette_starts, draw.tints
            if draw.geometry.morphs:
                weights.append(draw.morph_weights)
                wearers["morphs"][span] = weight + np.arange(count) * weights[-1].shape[1]
                weight += weights[-1].size
            mesh = self._uploads.mesh(draw.geometry, materials, draw.joint_indices, draw.triangles)
            # Whether a material blends depends on its vertices' colours, so one that does speaks for all.
            material = self._uploads.materials[max(materials, key=lambda each: each.tinted)]
            self.calls.append(Call(mesh, material, slice(0, mesh.face_count), span))
        self.wearers.write(wearers)
        self.morph_weights.write(*weights)
        on_the_cpu = isinstance(frame.palettes, np.ndarray)
        self.palettes = self._palettes.write(frame.palettes) if on_the_cpu else frame.palettes


def _wearers_of(
    item: DrawItem, cameras: Sequence[Camera], palette: int, weight: int, first_view: int
) -> Array:
    """Return the (k, views) `WEARER`s of an item whose palettes and morph weights start at some places."""
    count, bindings = item.palettes.shape[:2]
    wearers, numbers = np.zeros((count, len(cameras)), WEARER), np.arange(count)[:, None]
    wearers["palette"], wearers["view"] = palette + numbers * bindings, first_view + np.arange(len(cameras))
    wearers["morphs"] = 0 if item.morph_weights is None else weight + numbers * item.morph_weights.shape[1]
    wearers["tint"] = 1 if item.tints is None else item.tints[:, None]
    camera = cameras[0]  # the cameras of one shot have one ground, and agree on where up is
    if item.origins is None:
        wearers["ground"] = NO_GROUND
    else:
        wearers["ground"] = np.reshape(
            (item.origins if camera.ground is None else camera.ground) @ camera.level[1], (-1, 1)
        )
    return wearers
