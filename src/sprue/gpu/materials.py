"""Materials on the GPU. Their textures are the CPU's mipmaps, so that both filter the same texels."""

from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, finalize

import numpy as np

from sprue.assets.color import to_srgb
from sprue.assets.material import BASE_COLOR, EMISSIVE, NORMAL, Sampler
from sprue.core.arrays import Array
from sprue.core.errors import SprueError
from sprue.gpu.device import Gpu
from sprue.rendering.cpu.meshes import cutoff_of
from sprue.rendering.cpu.mipmaps import UNTEXTURED, Mipmaps
from sprue.rendering.cpu.renderer import HALF_CLEAR
from sprue.rendering.cpu.surfaces import DRAWN_MAPS
from sprue.rendering.cpu.textures import texture_of
from sprue.scene import DrawMaterial

_WRAPS = {"repeat": "repeat", "clamp": "clamp-to-edge", "mirror": "mirror-repeat"}
_ROOT_TO_SRGB = np.rint(255 * to_srgb((np.arange(256) / 255)[:, None] ** 2)[:, 0]).astype(np.uint8)
"""The CPU keeps linear light as its square root, where a GPU filters it from sRGB."""


class GpuMaterial(NamedTuple):
    """A material's bind group, and what decides the pipelines that draw it."""

    group: Any
    is_plain: bool
    cull: bool
    has_holes: bool
    blends: bool


class Materials:
    """Uploads each material and each texture once, and keeps it for as long as the CPU keeps its own."""

    def __init__(self, gpu: Gpu, layout: Any) -> None:
        self._gpu, self._layout = gpu, layout
        self._known: WeakKeyDictionary[DrawMaterial, GpuMaterial] = WeakKeyDictionary()
        self._textures: dict[int, Any] = {}
        self._samplers: dict[Sampler, Any] = {}
        self._white = upload_texture(gpu, "rgba8unorm", [np.full((1, 1, 4), 255, np.uint8)])

    def __getitem__(self, material: DrawMaterial) -> GpuMaterial:
        """Only a base-colour map that cannot be read raises a `SprueError`. Any other is left out."""
        if material not in self._known:
            self._known[material] = self._upload(material)
        return self._known[material]

    def _upload(self, material: DrawMaterial) -> GpuMaterial:
        base, is_plain = texture_of(material), material.shading == "plain"
        maps = {BASE_COLOR: base.mipmaps}
        for name in DRAWN_MAPS[1:] if material.shading == "pbr" else ():
            with suppress(SprueError):
                maps[name] = texture_of(material, name).mipmaps
        unread = {ref.key for name, ref in material.packed.maps if name in DRAWN_MAPS and name not in maps}
        source = material.packed.with_keys(lambda key: None if key in unread else key)
        alpha = material.alpha_with(base.see_through)
        cutoff = cutoff_of(material, alpha)
        numbers = [
            *source.color,
            *np.multiply(source.emissive, source.emissive_strength),
            *(source.metallic, source.roughness, source.normal_scale, source.occlusion_strength),
            *(
                cutoff,
                HALF_CLEAR if alpha == "blend" else cutoff,
                source.unlit,
                source.map(NORMAL) is not None,
                0,
            ),
        ]
        views = [
            self._view(maps.get(name, UNTEXTURED), not is_plain and name in (BASE_COLOR, EMISSIVE))
            for name in DRAWN_MAPS
        ]
        samplers = [
            self._sampler(ref.sampler if (ref := material.packed.map(name)) else Sampler())
            for name in DRAWN_MAPS
        ]
        uniform = self._gpu.buffer(np.array(numbers, np.float32), "UNIFORM", "a material")
        group = self._gpu.group(self._layout, uniform, *views, *samplers)
        return GpuMaterial(group, is_plain, material.cull, cutoff > 0, alpha == "blend")

    def _view(self, mipmaps: Mipmaps, is_light: bool) -> Any:
        """Return a texture, less any level that is too large for the device."""
        if not len(mipmaps.levels):
            return self._white
        if (key := id(mipmaps.texels)) not in self._textures:
            images, most = [], self._gpu.limits["max-texture-dimension-2d"]
            for start, width, height in (
                level for level in mipmaps.levels.tolist() if max(level[1:]) <= most
            ):
                words = mipmaps.texels[start : start + (width + 2) * (height + 2)]
                image = words.view(np.uint8).reshape(height + 2, width + 2, 4)[1:-1, 1:-1]
                images.append(
                    np.dstack([_ROOT_TO_SRGB[image[..., :3]], image[..., 3]]) if is_light else image
                )
            self._textures[key] = upload_texture(
                self._gpu, "rgba8unorm-srgb" if is_light else "rgba8unorm", images
            )
            finalize(mipmaps.texels, self._textures.pop, key)
        return self._textures[key]

    def _sampler(self, sampler: Sampler) -> Any:
        if sampler not in self._samplers:
            minified, _, between = (sampler.min_filter or "linear_mipmap_linear").partition("_mipmap_")
            self._samplers[sampler] = self._gpu.device.create_sampler(
                address_mode_u=_WRAPS[sampler.wrap_u],
                address_mode_v=_WRAPS[sampler.wrap_v],
                mag_filter=sampler.mag_filter or "linear",
                min_filter=minified,
                mipmap_filter=between or "nearest",
                lod_max_clamp=32 if between else 0.25,  # enough to choose the filter for minifying
            )
        return self._samplers[sampler]


def upload_texture(gpu: Gpu, format: str, levels: list[Array]) -> Any:
    """Return a view of a new texture. Each level is (height, width, 4), or (depth, height, width, 4)."""

    def size_of(image: Array) -> tuple[int, ...]:
        return (*image.shape[-2::-1], 1)[:3]

    dimension, usage = f"{levels[0].ndim - 1}d", "TEXTURE_BINDING|COPY_DST"
    texture = gpu.device.create_texture(
        size=size_of(levels[0]), mip_level_count=len(levels), dimension=dimension, format=format, usage=usage
    )
    for number, image in enumerate(map(np.ascontiguousarray, levels)):
        layout = {"bytes_per_row": image.strides[-3], "rows_per_image": image.shape[-3]}
        gpu.device.queue.write_texture(
            {"texture": texture, "mip_level": number}, image.view(np.uint8), layout, size_of(image)
        )
    return texture.create_view()
