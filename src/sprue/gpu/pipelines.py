"""The render pipelines of one GPU, each compiled when it is first needed, and the layouts that they share."""

from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from sprue.assets.transforms import normalised
from sprue.gpu.device import Gpu
from sprue.gpu.materials import GpuMaterial
from sprue.gpu.meshes import VERTEX_WIDTHS
from sprue.kernels.raster_light import DIELECTRIC, LEAST_ROUGHNESS
from sprue.rendering.cpu.shadow_map import BOUNCE, SLOPE, SOFTNESS, TAPS
from sprue.rendering.environment import LAMPS
from sprue.rendering.lights import KEY, LIGHTS

WEARER = np.dtype([("palette", "u4"), ("morphs", "u4"), ("view", "u4"), ("tint", "f4", 3), ("ground", "f4")])
"""One instance of a draw call. `ground` is the height that its shadow lies at."""
NO_GROUND = 1e30
"""The `ground` of a wearer who casts no shadow."""
COLOUR, DEPTH, COVERAGE = "rgba8unorm", "depth32float", "r8unorm"
VEIL = "rgba16float"
"""The format in which translucent layers add up."""


def _blend(source: str, destination: str, operation: str = "add") -> dict[str, Any]:
    both = {"src_factor": source, "dst_factor": destination, "operation": operation}
    return {"color": both, "alpha": both}


_UNDER = _blend("one-minus-dst-alpha", "one")
_GREATEST = _blend("one", "one", "max")
_OVER = _blend("one", "one-minus-src")


class Pass(NamedTuple):
    """One way of drawing meshes."""

    shader: str
    vertex: str
    fragment: str
    format: str | None
    """That of its colour target, if it has one."""
    blend: Any = None
    compare: str | None = "greater"
    """Its depth test, if it has a depth target."""
    writes_depth: bool = True


GROUND = Pass("shadows", "on_the_ground", "darkness", COVERAGE, "greatest", None)
SUN = Pass("shadows", "from_the_sun", "depth_alone", None)
SOLID = Pass("surfaces", "in_view", "solid", COLOUR)
FIND_LAYER = Pass("surfaces", "in_view", "find_layer", None)
LAYER = Pass("surfaces", "in_view", "translucent", VEIL, "under", "equal", False)
REMAINDER = LAYER._replace(compare="greater")
_BLENDS = {None: None, "under": _UNDER, "greatest": _GREATEST, "over": _OVER}


class Pipelines:
    """The three bind groups of `shaders/stage.wgsl`, and the one of `shaders/finishing.wgsl`."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        uniform, storage = ({"buffer": {"type": kind}} for kind in ("uniform", "read-only-storage"))
        image, depth = ({"texture": {"sample_type": kind}} for kind in ("float", "depth"))
        sampler = {"sampler": {"type": "filtering"}}
        volume = {"texture": {"view_dimension": "3d"}}
        self.stage = self._layout(uniform, storage, storage, storage, depth, depth, volume, image, sampler)
        self.skin, self.material = self._layout(storage), self._layout(uniform, *[image] * 5, *[sampler] * 5)
        self.finishing = self._layout(uniform, image, image, image, depth)
        self._meshes, self.whole_picture = cache(self._for_meshes), cache(self._for_whole_picture)

    def for_material(self, kind: Pass, material: GpuMaterial) -> Any:
        """Return the pipeline that draws a material in a pass. Whatever stops light does so on both sides."""
        is_seen = kind.shader == "surfaces"
        return self._meshes(
            kind, material.is_plain and is_seen, material.has_holes, material.cull and is_seen
        )

    def _layout(self, *kinds: Any) -> Any:
        entries = [{"binding": n, "visibility": "VERTEX|FRAGMENT", **kind} for n, kind in enumerate(kinds)]
        return self._gpu.device.create_bind_group_layout(entries=entries)

    def _for_meshes(self, kind: Pass, is_plain: bool, has_holes: bool, cull: bool) -> Any:
        device, constants = self._gpu.device, {"HAS_HOLES": has_holes}
        constants |= {"IS_PLAIN": is_plain} if kind.shader == "surfaces" else {}
        module = self._gpu.shader("stage", kind.shader, **_shader_values())
        buffers = [_attributes("vertex", 0, [("float32", width) for width in VERTEX_WIDTHS])]
        buffers.append(_attributes("instance", len(VERTEX_WIDTHS), [("uint32", 3), ("float32", 4)]))
        targets = [{"format": kind.format, "blend": _BLENDS[kind.blend]}] if kind.format else []
        depth = {"format": DEPTH, "depth_write_enabled": kind.writes_depth, "depth_compare": kind.compare}
        return device.create_render_pipeline(
            layout=device.create_pipeline_layout(bind_group_layouts=[self.stage, self.skin, self.material]),
            vertex={"module": module, "entry_point": kind.vertex, "constants": constants, "buffers": buffers},
            fragment={
                "module": module,
                "entry_point": kind.fragment,
                "constants": constants,
                "targets": targets,
            },
            primitive={"cull_mode": "back" if cull else "none"},
            depth_stencil=depth if kind.compare else None,
        )

    def _for_whole_picture(self, fragment: str, format: str, blend: str | None) -> Any:
        device, module = self._gpu.device, self._gpu.shader("finishing")
        return device.create_render_pipeline(
            layout=device.create_pipeline_layout(bind_group_layouts=[self.finishing]),
            vertex={"module": module},
            fragment={
                "module": module,
                "entry_point": fragment,
                "targets": [{"format": format, "blend": _BLENDS[blend]}],
            },
        )


def _attributes(step: str, first: int, kinds: list[tuple[str, int]]) -> dict[str, Any]:
    *offsets, stride = accumulate((4 * width for _, width in kinds), initial=0)
    attributes = [
        {"format": f"{kind}x{width}", "offset": offset, "shader_location": first + number}
        for number, ((kind, width), offset) in enumerate(zip(kinds, offsets, strict=True))
    ]
    return {"array_stride": stride, "step_mode": step, "attributes": attributes}


def _shader_values() -> dict[str, object]:
    """Return the CPU's lights and constants, as the shaders name them."""

    def light(direction: Any, wrap: float, colour: Any) -> str:
        way = normalised(np.array(direction, float)).tolist()
        strength = (np.array(colour) / (1 + wrap)).tolist()
        return f"Light(vec3f{(*way,)}, {wrap}, vec3f{(*strength,)})"

    return {
        "lights": ", ".join(light(*each) for each in LIGHTS),
        "lamps": ", ".join(light(direction, 0.0, colour) for direction, colour in LAMPS),
        "light_count": len(LIGHTS),
        "lamp_count": len(LAMPS),
        "KEY": KEY,
        "NO_GROUND": NO_GROUND / 2,
        "BOUNCE": BOUNCE,
        "SLOPE": SLOPE,
        "SOFTNESS": SOFTNESS,
        "TAPS": TAPS,
        "DIELECTRIC": DIELECTRIC,
        "LEAST_ROUGHNESS": LEAST_ROUGHNESS,
    }
