"""A GPU, its buffers and its shaders. Every failure of it becomes a `SprueError` here."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np

from sprue.core.arrays import Array
from sprue.core.errors import LimitError, SprueError
from sprue.core.extras import WGPU

_ON_THE_CPU = 'draw on the CPU, with `device="cpu"`'
_SLOWNESS = {"DiscreteGPU": 0, "IntegratedGPU": 1, "CPU": 3}
_MOST_GROUPS = 65_535
"""The workgroups along one side of a dispatch, on any device."""


class Gpu:
    """A `wgpu` device, with the shaders that have been compiled for it."""

    def __init__(self, device: Any) -> None:
        self.device, self.limits = device, device.limits
        info = device.adapter.info
        self.name, self.is_software = info["device"] or "the GPU", info["adapter_type"] == "CPU"
        self.is_lost = False
        self._modules: dict[str, Any] = {}

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Turn what `wgpu` raises within a block into a `SprueError`."""
        try:
            yield
        except WGPU.load("the GPU").GPUError as error:
            cause = " ".join(str(error).rpartition("Caused by:")[2].split())
            if "lost" in cause:
                self.is_lost = True
                hint = f"its driver may have been reset; try again, or {_ON_THE_CPU}"
                raise SprueError(f"the connection to {self.name} was lost", hint) from error
            raise SprueError(
                f"{self.name} failed: {cause}", f"ask for less at once, or {_ON_THE_CPU}"
            ) from error

    def shader(self, *names: str, **values: object) -> Any:
        """Return the module of some files of `shaders`, with a value for each `$name` in them."""
        texts = (files(__package__).joinpath("shaders", f"{name}.wgsl").read_text("utf-8") for name in names)
        code = Template("".join(texts)).substitute(values)
        if code not in self._modules:
            self._modules[code] = self.device.create_shader_module(code=code)
        return self._modules[code]

    def compute_pipeline(self, *names: str, **values: object) -> Any:
        """Return a pipeline for the one entry point of a `shader`."""
        return self.device.create_compute_pipeline(
            layout="auto", compute={"module": self.shader(*names, **values)}
        )

    def group(self, layout: Any, *resources: Any) -> Any:
        """Return a bind group of some resources, numbered in their order."""
        entries = [{"binding": number, "resource": each} for number, each in enumerate(resources)]
        return self.device.create_bind_group(layout=layout, entries=entries)

    def buffer(self, values: Array, usage: str, what: str) -> Any:
        """Return a new buffer that holds an array. `what` names it, should it be too large."""
        store = Store(self, what, usage)
        store.reserve(values.nbytes, exactly=True)
        return store.write(values)

    def dispatch(self, commands: Any, pipeline: Any, count: int, *resources: Any) -> None:
        """Run a compute pipeline in at least `count` workgroups, which `workgroup_number` numbers."""
        if count:
            run = commands.begin_compute_pass()
            run.set_pipeline(pipeline)
            run.set_bind_group(0, self.group(pipeline.get_bind_group_layout(0), *resources))
            rows = -(-count // _MOST_GROUPS)
            run.dispatch_workgroups(-(-count // rows), rows)
            run.end()

    def submit(self, commands: Any) -> None:
        """Send an encoder's commands on their way."""
        self.device.queue.submit([commands.finish()])


class Store:
    """A buffer that is replaced by a larger one when it must hold more."""

    def __init__(self, gpu: Gpu, what: str, usage: str = "STORAGE") -> None:
        self._gpu, self._what, self._usage = gpu, what, usage
        self.buffer: Any = None

    def reserve(self, size: int, *, exactly: bool = False) -> Any:
        """Return the buffer, with room for so many bytes. Past the device's limit it raises `LimitError`."""
        if self.buffer is None or self.buffer.size < size:
            limits = self._gpu.limits
            most = limits[
                "max-storage-buffer-binding-size" if "STORAGE" in self._usage else "max-buffer-size"
            ]
            if size > (most := min(most, limits["max-buffer-size"])):
                raise LimitError(
                    f"{self._what} take {size / 2**20:,.1f} MiB, "
                    f"and a buffer of {self._gpu.name} holds {most / 2**20:,.1f}",
                    f"give it fewer members or smaller models at once, or {_ON_THE_CPU}",
                )
            room = min(max(size + (0 if exactly else size // 8) + 15 & ~15, 64), most & ~3)
            self.buffer = self._gpu.device.create_buffer(size=room, usage=f"{self._usage}|COPY_DST|COPY_SRC")
        return self.buffer

    def write(self, *arrays: Array) -> Any:
        """Put some arrays of 4-byte values end to end at its start, and return the buffer."""
        buffer, at = self.reserve(sum(each.nbytes for each in arrays)), 0
        for each in arrays:
            if each.nbytes:
                self._gpu.device.queue.write_buffer(
                    buffer, at, np.ascontiguousarray(each).reshape(-1).view(np.uint8)
                )
            at += each.nbytes
        return buffer


def default_gpu() -> Gpu:
    """Return this process's GPU, the fastest that it finds. A lost one is replaced.

    Raises `SprueError`, which says what to install, if `wgpu` or an adapter is lacking.
    """
    if _open().is_lost:
        _open.cache_clear()
    return _open()


@cache
def _open() -> Gpu:
    wgpu = WGPU.load("the GPU", _ON_THE_CPU)
    adapters = [each for each in wgpu.gpu.enumerate_adapters_sync() if each.info["backend_type"] != "OpenGL"]
    for adapter in sorted(adapters, key=lambda each: _SLOWNESS.get(each.info["adapter_type"], 2)):
        with suppress(RuntimeError, wgpu.GPUError):
            return Gpu(adapter.request_device_sync(required_limits=adapter.limits))
    hint = (
        "install your graphics card's driver; on Debian or Ubuntu, the package mesa-vulkan-drivers has those"
        f" of AMD and Intel, and one that needs no card; or {_ON_THE_CPU}"
    )
    raise SprueError("no GPU was found that Vulkan, Metal or Direct3D 12 can drive", hint)
