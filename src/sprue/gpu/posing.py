"""Poses a crowd in compute shaders, and leaves its palettes on the GPU."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sprue.core.arguments import wrong
from sprue.core.arrays import Floats
from sprue.core.extras import WGPU
from sprue.gpu.device import Gpu, Store, default_gpu
from sprue.kernels import orders
from sprue.kernels.blend import SLERP_FIT
from sprue.kernels.simd import LANES
from sprue.outfit.compose import LinkPath
from sprue.runtime import Crowd, Frame, Frustum
from sprue.runtime.remote_pose import RemoteLink

MATRIX_BYTES = 48
_HEADER_WORDS = 5
_JOINT = np.dtype(
    [("rest", "f4", (3, 4)), ("parent", "u4"), ("lane", "u4"), ("followed", "i4"), ("is_sheared", "u4")]
)
_BINDING = np.dtype([("offset", "f4", (3, 4)), ("joint", "u4"), ("padding", "u4", 3)])


class GpuCrowd:
    """Poses a crowd on a GPU. Members are still played, placed and dressed through the crowd itself.

    The CPU runs the clocks and decides who is seen. It also poses the members that aim, reach or look, or
    play a clip too long to resample. Nothing is read back.

    Args:
        crowd: The crowd.
        device: The `wgpu.GPUDevice` that the palettes are to be on. By default Sprue opens the fastest.

    Raises:
        SprueError: An argument is wrong, or `wgpu` or an adapter is lacking.
    """

    def __init__(self, crowd: Crowd, device: Any = None) -> None:
        if not isinstance(crowd, Crowd):
            raise wrong(crowd, "crowd", "a Crowd")
        if not (device is None or isinstance(device, WGPU.load("the GPU").GPUDevice)):
            raise wrong(device, "device", "a wgpu.GPUDevice, or None")
        self.crowd, self._gpu = crowd, default_gpu() if device is None else Gpu(device)
        self.uploaded = 0
        """How many bytes the last `frame` sent to the GPU, apart from rigs and clips."""
        self._links: dict[LinkPath, _Link] = {}
        self._palettes = Store(self._gpu, f"the palettes of {crowd.model.path}", "STORAGE|VERTEX")
        self._blocks: tuple[Any, ...] = (None,)
        """The blocks that were uploaded last, and their two buffers."""
        with self._gpu.guarded():
            self._pipeline = self._gpu.compute_pipeline("affine", "palettes")

    def __repr__(self) -> str:
        return f"<GpuCrowd of {len(self.crowd)} {self.crowd.model.path} on {self._gpu.name}>"

    @property
    def device(self) -> Any:
        """The `wgpu.GPUDevice` that it uses."""
        return self._gpu.device

    def update(self, seconds: float) -> None:
        """Do `Crowd.advance`: let time pass, move everyone and call back, but pose nobody on the CPU."""
        self.crowd.advance(seconds)

    def frame(self, camera: Frustum | ArrayLike | None = None) -> Frame[Any]:
        """Pose those who are in view, and return what `Crowd.frame` would, with `palettes` on the GPU.

        Those are a `wgpu.GPUBuffer` that a shader reads as `array<mat3x4f>`. It is replaced when it must
        grow. Raises `SprueError` if the device is lost, or if the crowd is too large for its buffers.
        """
        gpu, (plan, blocks, links) = self._gpu, self.crowd.remote_frame(camera)
        with gpu.guarded():
            palettes, self.uploaded = self._palettes.reserve(plan.palette_count * MATRIX_BYTES), 0
            if self._blocks[0] is not blocks:
                bindings = np.zeros(len(blocks[1]), _BINDING)
                bindings["joint"], bindings["offset"] = blocks[1], blocks[2][:, :3]
                self._blocks = (
                    blocks,
                    *(gpu.buffer(each, "STORAGE", "the bindings") for each in (blocks[0], bindings)),
                )
            commands, known, self._links = gpu.device.create_command_encoder(), self._links, {}
            for link in links:
                own = known.get(link.path)
                own = self._links[link.path] = own if own and own.rig is link.rig else _Link(gpu, link)
                self.uploaded += own.pose(commands, link, self._links[link.path[:-1]]) + link.jobs.nbytes
                jobs = own.jobs.write(np.array([len(link.jobs), len(link.rig.lanes)], np.uint32), link.jobs)
                resources = jobs, *self._blocks[1:], own.matrices.buffer, palettes
                gpu.dispatch(commands, self._pipeline, len(link.jobs), *resources)
            gpu.submit(commands)
        return Frame(palettes, plan.draws, plan.ids, plan.palette_count)

    def read(self, frame: Frame[Any]) -> Floats:
        """Wait for the GPU, and return a copy of the latest frame's (n, 3, 4) palettes."""
        with self._gpu.guarded():
            size = frame.palette_count * MATRIX_BYTES
            data = self.device.queue.read_buffer(frame.palettes, 0, size) if size else b""
        return np.frombuffer(data, np.float32).reshape(-1, 3, 4)


class _Link:
    """The rig, the clips and the matrices of one link of a crowd."""

    def __init__(self, gpu: Gpu, link: RemoteLink) -> None:
        self._gpu, self.rig, name = gpu, link.rig, link.rig.model.path
        self.matrices, self.jobs = Store(gpu, f"the joints of {name}"), Store(gpu, f"the palettes of {name}")
        self._words, self._keys = Store(gpu, f"the tracks of {name}"), Store(gpu, f"the clips of {name}")
        self._tables, self._version = Store(gpu, f"the clips of {name}"), -1

        rig, limits = link.rig.model.rig, gpu.limits
        joints = np.zeros(len(rig), _JOINT)
        joints["rest"] = rig.rest[:, :3]
        joints["parent"] = np.maximum(rig.parents, 0)
        joints["lane"] = link.rig.lanes
        joints["followed"] = link.shared_joints if len(link.shared_joints) else -1
        joints["is_sheared"] = np.isin(link.rig.lanes, link.rig.arrays.sheared)
        self._joints = gpu.buffer(joints, "STORAGE", f"the joints of {name}")
        most = min(
            limits["max-compute-invocations-per-workgroup"],
            limits["max-compute-workgroup-size-x"],
            limits["max-compute-workgroup-storage-size"] // (MATRIX_BYTES + 4),
        )
        self._is_too_large = len(rig) > most
        self._pipeline = gpu.compute_pipeline(
            "affine",
            "pose",
            joints=len(rig),
            threads=64 if self._is_too_large else len(rig),
            rounds=0 if self._is_too_large else max(map(len, rig.paths)).bit_length(),
            sampled_lanes=link.rig.clips.blocks * LANES,
            parent_joints=link.parent_joints,
            bone=link.bone,
            rest_table=len(link.rig.clips.arrays.tables) - 1,
            slerp_fit=", ".join(str(number) for row in SLERP_FIT for number in row),
            HEADER_WORDS=_HEADER_WORDS,
            **{
                name: f"{value}u"
                for name, value in vars(orders).items()
                if name.isupper() and isinstance(value, int)
            },
        )

    def pose(self, commands: Any, link: RemoteLink, parent: "_Link") -> int:
        """Add the posing of the link's rows to some commands, and return how many bytes that has uploaded."""
        matrices = self.matrices.reserve(link.row_count * len(self.rig.lanes) * MATRIX_BYTES)
        clips = self.rig.clips
        if self._version != clips.size:
            tables = clips.arrays.tables
            fields = [tables[name] for name in ("frames", "animated", "in_place", "starts", "strides")]
            self._tables.write(np.column_stack(fields).astype(np.uint32))
            self._keys.write(clips.arrays.keys[: clips.size])
            self._version = clips.size
        arrays = link.orders(all_given=self._is_too_large)
        starts = np.cumsum([_HEADER_WORDS, *(each.size for each in arrays[:3])])[1:]
        header = np.array([len(arrays.orders), *starts, arrays.overrides.shape[1]], np.uint32)
        carrier = self._joints if parent is self else parent.matrices.buffer  # a top model reads none
        resources = (
            self._joints,
            self._tables.buffer,
            self._keys.buffer,
            self._words.write(header, *arrays),
            carrier,
        )
        self._gpu.dispatch(commands, self._pipeline, len(arrays.orders), *resources, matrices)
        return sum(each.nbytes for each in arrays)
