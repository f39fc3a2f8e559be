"""Draws stages in a few passes: ground shadows, the shadow map, what is solid, and translucent layers."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from sprue.core.arrays import Array
from sprue.core.errors import LimitError
from sprue.gpu import pipelines as passes
from sprue.gpu.device import Gpu, Store
from sprue.gpu.materials import upload_texture
from sprue.gpu.pipelines import COLOUR, COVERAGE, DEPTH, VEIL, Pass
from sprue.gpu.stage import Stage, Uploads
from sprue.gpu.views import Tiles
from sprue.rendering.camera import Camera, Shadow
from sprue.rendering.cpu.studio import ROOM_SIDES, response_table, room_table

LAYERS = 6
"""So many translucent surfaces over a sample are blended in order, and any behind those as they come."""
_NO_SHADOW = Shadow(0, 0, 0)
_SOFT, _NEAREST = "r16float", "r32float"


class Sun(NamedTuple):
    """The key light's view, for the shadows that a subject throws on itself."""

    camera: Camera
    depth: float
    """Nothing that it sees lies farther than this along Z from the origin of its eye space."""


class Options(NamedTuple):
    """How a picture is drawn."""

    samples: int = 2
    """Along the side of a pixel."""
    sun: Sun | None = None
    body: bool = True
    """False leaves only the shadows on the ground."""
    backdrop: tuple[float, ...] = (0, 0, 0, 0)


class Renderer:
    """Draws on one GPU, and keeps its targets from one picture to the next."""

    def __init__(self, gpu: Gpu) -> None:
        self.gpu, self.uploads = gpu, Uploads(gpu)
        self._views, self._targets = Store(gpu, "the cameras"), dict[str, tuple[Any, Any]]()
        steps = np.linspace(0, 1, len(ROOM_SIDES))
        rooms, response = np.array([room_table(each, max(ROOM_SIDES)) for each in steps]), response_table()
        tables = (np.insert(each, 3, 1, -1).astype(np.float16) for each in (rooms, response))
        smoothly = gpu.device.create_sampler(mag_filter="linear", min_filter="linear")
        self._studio = *(upload_texture(gpu, VEIL, [each]) for each in tables), smoothly
        self._blank = upload_texture(gpu, COLOUR, [np.zeros((1, 1, 4), np.uint8)])
        self._no_depth = self._target("no depth", DEPTH, (1, 1))
        commands = gpu.device.create_command_encoder()
        _begin(commands, None, self._no_depth, clear_depth=1.0).end()
        gpu.submit(commands)
        self._commands: Any = None
        self._nearest, self._samples = "depth", 1
        """The target that has the last picture's nearest depths, and its samples along a pixel's side."""
        self._stages: Sequence[Stage] = ()
        self._sun: tuple[Any, list[float], float] = self._no_depth, [0.0] * 16, 0.0

    def draw(self, stages: Sequence[Stage], tiles: Tiles, options: Options, onto: Any = None) -> None:
        """Draw a picture into a texture of its size, or else into the one that `pixels` reads."""
        self._commands, self._stages, size = self.gpu.device.create_command_encoder(), stages, tiles.size
        self._views.write(tiles.views())
        fine, camera = (size[0] * options.samples, size[1] * options.samples), tiles.cameras[0]
        self._sun = self._no_depth, [0.0] * 16, 0.0
        shadows = self._ground_shadows(camera, size, options.samples) if camera.shadows else self._blank
        self._stages = stages if options.body else ()
        if options.sun:
            self._shadow_map(options.sun)
        solid = self._target("solid", COLOUR, fine)
        self._meshes(passes.SOLID, size, solid, self._target("depth", DEPTH, fine))
        blends = any(call.material.blends for stage in self._stages for call in stage.calls)
        veil = self._translucent(size, fine) if blends else self._blank
        self._nearest, self._samples = "layer 0" if blends else "depth", options.samples
        target = onto.create_view() if onto else self._target("picture", COLOUR, size)
        settings = *options.backdrop, 0, 0, options.samples, 0, 0
        self._whole("resolved", onto.format if onto else COLOUR, target, settings, solid, veil, shadows)
        self.gpu.submit(self._commands)

    def pixels(self) -> Array:
        """Wait for the last picture, and return its (H, W, 4) RGBA. Alpha is not premultiplied."""
        return self._read("picture", np.uint8).reshape(*self._targets["picture"][0].size[1::-1], 4)

    def depths(self) -> Array:
        """Return (H, W): the depth of each pixel's nearest sample in the last picture, or 0 for none."""
        self._commands, size = self.gpu.device.create_command_encoder(), self._targets["picture"][0].size[:2]
        target, settings = self._target("nearest", _NEAREST, size), (0, 0, 0, 0, 0, 0, self._samples, 0, 0)
        self._whole("nearest", _NEAREST, target, settings, depths=self._targets[self._nearest][1])
        self.gpu.submit(self._commands)
        return self._read("nearest", np.float32).reshape(size[::-1])

    def _ground_shadows(self, camera: Camera, size: tuple[int, int], samples: int) -> Any:
        """Return a texture of how dark the ground is."""
        across, darkness = self._target("across", _SOFT, size), self._target("darkness", _SOFT, size)
        for number, shadow in enumerate(camera.shadows):
            blurs = camera.blur_of(shadow)
            side = 1 if blurs[0] >= 1 else samples
            coverage = self._target(f"coverage {side}", COVERAGE, (size[0] * side, size[1] * side))
            self._meshes(passes.GROUND, size, coverage, None, shadow=shadow)
            self._whole("blurred", _SOFT, across, (0, 0, 0, 0, 1, 0, side, blurs[0], 1), coverage)
            settings = 0, 0, 0, 0, 0, 1, 1, blurs[1], shadow.opacity
            self._whole("blurred", _SOFT, darkness, settings, across, blend="over" if number else None)
        return darkness

    def _shadow_map(self, sun: Sun) -> None:
        camera, size = sun.camera, (sun.camera.width, sun.camera.height)
        matrix = (camera.matrix * [[1], [1], [camera.zoom], [1]]).T.ravel().tolist()
        self._sun = (self._no_depth, matrix, sun.depth * camera.zoom)
        depths = self._target("sun", DEPTH, size)
        self._meshes(passes.SUN, size, None, depths)
        self._sun = depths, *self._sun[1:]

    def _translucent(self, size: tuple[int, int], fine: tuple[int, int]) -> Any:
        """Peel the translucent layers, nearest first, and return a texture of them all."""
        veil, last = self._target("veil", VEIL, fine), self._no_depth
        for number in range(LAYERS):
            name = f"layer {number and 2 - number % 2}"  # the first is kept for `depths`
            layer = self._target(name, DEPTH, fine)
            source, copy = ({"texture": self._targets[each][0]} for each in ("depth", name))
            self._commands.copy_texture_to_texture(source, copy, (*fine, 1))
            self._meshes(passes.FIND_LAYER, size, None, layer, last=last)
            self._meshes(passes.LAYER, size, veil, layer, last=last, keeps=number > 0)
            last = layer
        self._meshes(passes.REMAINDER, size, veil, self._targets["depth"][1], last=last, keeps=True)
        return veil

    def _meshes(
        self, kind: Pass, size: tuple[int, int], colour: Any, depth: Any, *, shadow: Shadow = _NO_SHADOW,
        last: Any = None, keeps: bool = False,
    ) -> None:  # fmt: skip
        """Add a pass over the stages. After a `last` layer it takes only what blends, and keeps the depth."""
        gpu, pipelines, (sun_map, sun_matrix, sun_depth) = self.gpu, self.uploads.pipelines, self._sun
        numbers = *sun_matrix, *size, sun_depth, min(shadow.reach, 1e30), shadow.right, -1, -shadow.away, 0
        uniform = gpu.buffer(np.array(numbers, np.float32), "UNIFORM", "a pass")
        run = _begin(self._commands, colour, depth, keeps=keeps, clear_depth=None if last else 0.0)
        for stage in self._stages:
            buffers = uniform, self._views.buffer, stage.palettes, stage.morph_weights.buffer
            run.set_bind_group(
                0, gpu.group(pipelines.stage, *buffers, sun_map, last or self._no_depth, *self._studio)
            )
            run.set_vertex_buffer(1, stage.wearers.buffer)
            before: tuple[Any, Any] = None, None
            for mesh, material, faces, wearers in (c for c in stage.calls if c.material.blends or not last):
                if material is not before[1]:
                    run.set_pipeline(pipelines.for_material(kind, material))
                    run.set_bind_group(2, material.group)
                if mesh is not before[0]:
                    run.set_bind_group(1, mesh.skin)
                    run.set_vertex_buffer(0, mesh.vertices)
                    run.set_index_buffer(mesh.indices, "uint32")
                counts = (3 * (faces.stop - faces.start), wearers.stop - wearers.start)
                before = (mesh, material)
                run.draw_indexed(*counts, 3 * faces.start, 0, wearers.start)
        run.end()

    def _whole(
        self, fragment: str, format: str, target: Any, settings: Sequence[float], *images: Any,
        depths: Any = None, blend: str | None = None,
    ) -> None:  # fmt: skip
        """Add a pass of `shaders/finishing.wgsl`, with its `Settings` and its first textures."""
        pipelines = self.uploads.pipelines
        uniform = self.gpu.buffer(np.array(settings, np.float32), "UNIFORM", "a pass")
        textures = *images, *[self._blank] * (3 - len(images)), depths or self._no_depth
        run = _begin(self._commands, target, None, keeps=blend is not None)
        run.set_pipeline(pipelines.whole_picture(fragment, format, blend))
        run.set_bind_group(0, self.gpu.group(pipelines.finishing, uniform, *textures))
        run.draw(3)
        run.end()

    def _target(self, name: str, format: str, size: tuple[int, int]) -> Any:
        """Return a view of the texture of this name, which is replaced if it has another size."""
        if name not in self._targets or self._targets[name][0].size[:2] != size:
            if max(size) > (most := self.gpu.limits["max-texture-dimension-2d"]):
                picture = f"a picture of {size[0]:,} × {size[1]:,} samples"
                raise LimitError(f"{picture} is past {most:,}, the most of {self.gpu.name}", "lower the size")
            usage = "RENDER_ATTACHMENT|TEXTURE_BINDING|COPY_SRC|COPY_DST"
            texture = self.gpu.device.create_texture(size=(*size, 1), format=format, usage=usage)
            self._targets[name] = texture, texture.create_view()
        return self._targets[name][1]

    def _read(self, name: str, kind: type) -> Array:
        texture = self._targets[name][0]
        layout = {"bytes_per_row": 4 * texture.size[0]}
        return np.frombuffer(
            self.gpu.device.queue.read_texture({"texture": texture}, layout, texture.size), kind
        )


@lru_cache(1)
def renderer_on(gpu: Gpu) -> Renderer:
    """Return the renderer of a GPU."""
    with gpu.guarded():
        return Renderer(gpu)


def _begin(
    commands: Any, colour: Any, depth: Any, *, keeps: bool = False, clear_depth: float | None = 0.0
) -> Any:
    """Begin a pass. It clears the colours unless it `keeps` them, and the depth unless that is `None`."""
    colours = [
        {
            "view": colour,
            "load_op": "load" if keeps else "clear",
            "store_op": "store",
            "clear_value": (0, 0, 0, 0),
        }
    ]
    loading = (
        {"depth_load_op": "load"}
        if clear_depth is None
        else {"depth_load_op": "clear", "depth_clear_value": clear_depth}
    )
    return commands.begin_render_pass(
        color_attachments=colours if colour else [],
        depth_stencil_attachment={"view": depth, "depth_store_op": "store", **loading} if depth else None,
    )
