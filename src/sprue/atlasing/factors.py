"""Divides the factors of some materials into those that they can share, and those that go into texels."""

from collections.abc import Sequence

import numpy as np

from sprue.assets import MAPS, Material
from sprue.assets.color import to_linear, to_srgb
from sprue.assets.material import BASE_COLOR, EMISSIVE, METALLIC_ROUGHNESS, NORMAL, OCCLUSION
from sprue.atlasing.resampling import kind_of, to_bytes, unit_normals
from sprue.core.arrays import Array, Pixels

_LEAST_CUTOFF = 0.25
"""A lower cutoff in common would leave the other materials too few steps of alpha."""
_LEVELS = np.tile(np.arange(256)[:, None] / 255, 4)


def shared_material(materials: Sequence[Material]) -> Material:
    """Return a material without maps, whose factors serve for all of some that differ in nothing else.

    A factor that they all have stays a factor, so that texels keep their values.
    """

    def common(values: Array) -> list[float]:
        return [*np.where((values == values[0]).all(0), values[0], 1.0).tolist()]

    first, cutoffs = materials[0], {each.alpha_cutoff for each in materials}
    cutoff = first.alpha_cutoff if len(cutoffs) == 1 else min(max(min(cutoffs), _LEAST_CUTOFF), 1.0)
    red, green, blue, alpha = common(np.array([each.color for each in materials]))
    metallic, roughness = common(np.array([(each.metallic, each.roughness) for each in materials]))
    light = np.max([_factors(each, EMISSIVE)[:3] for each in materials], 0)
    strength = max(float(light.max()), 1.0)
    return Material(
        color=(red, green, blue, alpha),
        alpha=first.alpha,
        alpha_cutoff=cutoff if first.alpha == "mask" else Material().alpha_cutoff,
        metallic=metallic,
        roughness=roughness,
        emissive=tuple((light / strength).tolist()),
        emissive_strength=strength,
        unlit=first.unlit,
        extensions=first.extensions,
    )


def needed_maps(materials: Sequence[Material], shared: Material) -> list[str]:
    """List the maps that one of some materials has, or in whose factors they differ."""
    return [
        name
        for name in ([BASE_COLOR] if shared.unlit else MAPS)
        if any(each.map(name) or (_ratios(each, shared, name) != 1).any() for each in materials)
    ]


def baked(pixels: Pixels, name: str, own: Material, shared: Material) -> Pixels:
    """Return (..., 4) texels of a map that look with the `shared` factors as they did with their `own`.

    Alpha that nothing reads becomes solid.
    """
    out = np.full_like(pixels, 255)
    if name == NORMAL:
        is_scaled = own.normal_scale != 1 and own.map(NORMAL)
        out[..., :3] = unit_normals(pixels[..., :3], own.normal_scale) if is_scaled else pixels[..., :3]
        return out
    if name == OCCLUSION:
        levels = 1 + own.occlusion_strength * (_LEVELS - 1)
    elif kind_of(name) == "color":
        levels = to_srgb(to_linear(_LEVELS) * _ratios(own, shared, name))
    else:
        levels = _LEVELS * _ratios(own, shared, name)
    table = to_bytes(levels * 255)
    if name == BASE_COLOR and own.alpha == "mask":
        # Rounding must not take a texel across the cutoff.
        least = int(np.clip(np.ceil(255 * shared.alpha_cutoff / max(shared.color[3], 1e-9)), 1, 256))
        is_solid = _LEVELS[:, 3] * own.color[3] >= own.alpha_cutoff
        table[:, 3] = np.where(is_solid, table[:, 3].clip(min(least, 255)), table[:, 3].clip(0, least - 1))
    for channel in range(4 if name == BASE_COLOR and own.alpha != "opaque" else 3):
        out[..., channel] = table[:, channel][pixels[..., channel]]
    return out


def _factors(material: Material, name: str) -> Array:
    """Return the (4,) linear factors on the channels of one map. A cut-out's alpha counts in cutoffs."""
    if name == BASE_COLOR:
        cutoff = material.alpha_cutoff if material.alpha == "mask" else 1
        return to_linear(np.array(material.color)) / (1, 1, 1, cutoff)
    if name == EMISSIVE:
        return np.append(np.multiply(material.emissive, material.emissive_strength), 1)
    return (
        np.array([1, material.roughness, material.metallic, 1]) if name == METALLIC_ROUGHNESS else np.ones(4)
    )


def _ratios(own: Material, shared: Material, name: str) -> Array:
    """Return (4,): the factors of one material over those that it shares."""
    above, below = _factors(own, name), _factors(shared, name)
    return np.asarray(np.divide(above, below, out=np.ones(4), where=~np.isclose(above, below, 1e-9, 0)))
