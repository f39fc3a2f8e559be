"""Materials, vertex colours and the studio's light, as the scripts in `web/viewport` take them."""

from typing import Any

import numpy as np

from sprue.assets import Material, TextureRef
from sprue.assets.color import to_linear
from sprue.core.arrays import Floats
from sprue.rendering.environment import LAMPS, panorama
from sprue.scene import DrawItem, DrawMaterial


def material_for_page(material: DrawMaterial, drawn: Material, see_through: bool) -> dict[str, Any]:
    """Return how a range is drawn. `drawn` and `see_through` come from `Textures`."""
    return {
        "shading": material.shading,
        "alpha": material.alpha_with(see_through),
        "cutoff": drawn.alpha_cutoff,
        "cull": material.cull,
        "metallic": drawn.metallic,
        "roughness": drawn.roughness,
        "emissive": [channel * drawn.emissive_strength for channel in drawn.emissive],
        "normal_scale": drawn.normal_scale,
        "occlusion_strength": drawn.occlusion_strength,
        "maps": {name: _map(ref) for name, ref in drawn.maps},
    }


def vertex_colors(item: DrawItem, wearer: int) -> Floats:
    """Return the (V, 4) tinted colours of one wearer: linear on "pbr" ranges, and sRGB on the others."""
    colors = item.geometry.colors.copy()
    if item.tints is not None:
        colors[:, :3] *= item.tints[wearer]
    for span, material in zip(item.geometry.ranges, item.materials, strict=True):
        if material.shading == "pbr":
            colors[span.vertices] = to_linear(colors[span.vertices])
    return colors


def studio() -> dict[str, Any]:
    """Return the lamps and the room that light "pbr" materials in `sprue render`."""
    room = np.pad(panorama(), ((0, 0), (0, 0), (0, 1)), constant_values=1)
    return {
        "lamps": [lamp._asdict() for lamp in LAMPS],
        "room": {"height": room.shape[0], "width": room.shape[1], "pixels": room},
    }


def _map(ref: TextureRef) -> dict[str, Any]:
    placement = {"uv_set": ref.placement.uv_set, "matrix": ref.placement.matrix.ravel().tolist()}
    return {"image": ref.key, **placement, **ref.sampler._asdict()}
