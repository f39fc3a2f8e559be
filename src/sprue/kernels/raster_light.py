"""Lights queued samples by glTF's metallic-roughness model, in linear light.

Lamps use GGX with height-correlated Smith visibility and Schlick's Fresnel. The room uses Karis's split sum,
with Fdez-Agüera's term for light that bounces more than once between facets.
"""

from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels import raster_queue as q
from sprue.kernels.jit import helper
from sprue.kernels.raster_normals import LIT, UNLIT, packed_normal
from sprue.kernels.raster_queue import load_group, lookup, store_group
from sprue.kernels.raster_texture import Filtering, Rgba, clamp, sample_lanes
from sprue.kernels.simd import (
    LANES,
    Vector,
    greater,
    lesser,
    load,
    pack,
    splat,
    square_root,
    store,
    with_sign,
)

Vector3 = tuple[Vector, Vector, Vector]

BRIGHTEST = 2.0
"""The radiance that a byte of 255 stands for in the tables of the room."""
LEAST_ROUGHNESS = 0.045
"""A perfect mirror would show no highlight of a lamp."""

DIELECTRIC = 0.04
"""The part of the light that anything but metal reflects straight back."""
_BYTE, _SQUARED_BYTE = 1 / 255, 1 / 255**2


class Textures(NamedTuple):
    """The eight textures of `raster_queue`, as `raster_texture` reads them. A missing map has no levels."""

    texels: tuple[Array, ...]
    levels: tuple[Ints, ...]
    filterings: tuple[Filtering, ...]
    tables: Floats
    """(8, 3, 16): each one's levels, as `sample_lanes` takes them."""


class Factors(NamedTuple):
    """The numbers of a material. Colours are linear."""

    colour: tuple[np.float32, ...]
    """The base colour and alpha."""
    emissive: tuple[np.float32, ...]
    metallic: np.float32
    roughness: np.float32
    normal_scale: np.float32
    occlusion_strength: np.float32
    unlit: bool


class Studio(NamedTuple):
    """The lamps and the viewer, in the space of the room."""

    lamps: Floats
    """(L, 6): the unit vector towards each, and its colour."""
    turn: Floats
    """(3, 3): from the world to the room."""
    to_viewer: Floats
    """(3, 3): from a place in the picture and 1 to a vector of any length towards the viewer."""
    unlit: bool = False
    """Whether every material shows only its base colour and what it emits."""


@helper
def shade(queue: Floats, count: int, textures: Textures, factors: Factors, studio: Studio) -> None:
    """Fill the queue's row of colours with packed sRGB, whose alpha is not premultiplied."""
    for texture in range(q.MAP_COUNT if factors.unlit else q.TEXTURE_COUNT):
        if texture == q.MAP_COUNT:  # where the room is read depends on the maps
            for at in range(0, count, LANES):
                _aim(queue, at, textures, factors, studio)
            if studio.unlit:
                break
        if len(textures.levels[texture]):
            _read(queue, count, textures, texture)
    for at in range(0, count, LANES):
        base = _base_colour(queue, at, textures, factors)
        if factors.unlit:
            light = base[:3]
        elif studio.unlit:
            light = _sum(base[:3], _emitted(queue, at, textures, factors))
        else:
            light = _light(queue, at, base, textures, factors, studio)
        alpha = clamp(base[3] * 255 + 0.5, 255)
        store(queue, q.PACKED + at, pack((_encoded(light[0]), _encoded(light[1]), _encoded(light[2]), alpha)))


@helper
def pack_normals(queue: Floats, count: int, factors: Factors, studio: Studio) -> None:
    """Once samples are shaded, replace the first row of their normals by whole ones, packed in the world."""
    for at in range(q.NORMAL, q.NORMAL + count, LANES):
        normal = load_group(queue, at)[:3]
        if factors.unlit:
            store(queue, at, packed_normal(_unit(normal), UNLIT))
        else:
            store(queue, at, packed_normal(_times(studio.turn.T, normal), LIT))


@helper
def _emitted(queue: Floats, at: int, textures: Textures, factors: Factors) -> Vector3:
    red, green, blue = _map(queue, at, textures, q.EMISSIVE_MAP, _SQUARED_BYTE)
    return red * factors.emissive[0], green * factors.emissive[1], blue * factors.emissive[2]


@helper
def _read(queue: Floats, count: int, textures: Textures, texture: int) -> None:
    """Replace the places in a texture by what lies there. Colours are stored as their square roots."""
    texels = textures.texels[texture]
    table = textures.tables[texture]
    filtering = textures.filterings[texture]
    squared, levels = not q.NORMAL_MAP <= texture <= q.OCCLUSION_MAP, len(textures.levels[texture])
    for at in range(lookup(texture), lookup(texture) + count, LANES):
        store_group(queue, at, sample_lanes(texels, table, filtering, squared, load_group(queue, at), levels))


@helper
def _map(queue: Floats, at: int, textures: Textures, texture: int, scale: float) -> Vector3:
    """The red, green and blue that were read from a texture, times `scale`; or 1 for a missing map."""
    if not len(textures.levels[texture]):
        return splat(1), splat(1), splat(1)
    return _scaled(load_group(queue, lookup(texture) + at)[:3], splat(scale))


@helper
def _base_colour(queue: Floats, at: int, textures: Textures, factors: Factors) -> Rgba:
    vertex, factor = load_group(queue, q.COLOUR + at), factors.colour
    red, green, blue, alpha = vertex
    if len(textures.levels[q.BASE_MAP]):
        texel = load_group(queue, lookup(q.BASE_MAP) + at)
        scale = _BYTE / greater(texel[3], splat(1e-3))  # the map is premultiplied
        red, green, blue = red * texel[0] * scale, green * texel[1] * scale, blue * texel[2] * scale
        alpha = alpha * texel[3] * _BYTE
    return red * factor[0], green * factor[1], blue * factor[2], alpha * factor[3]


@helper
def _aim(queue: Floats, at: int, textures: Textures, factors: Factors, studio: Studio) -> None:
    """Replace the normal by the mapped one and the roughness, and the tangent by the way to the viewer.

    Both are then in the room's space. Also say where each of the studio's tables is to be read.
    """
    normal = _unit(load_group(queue, q.NORMAL + at)[:3])
    if len(textures.levels[q.NORMAL_MAP]):
        tangent = load_group(queue, q.TANGENT + at)
        normal = _bent(
            normal, tangent, _map(queue, at, textures, q.NORMAL_MAP, 2 * _BYTE), factors.normal_scale
        )
    normal = _times(studio.turn, normal)
    view = _unit(_times(studio.to_viewer, (load(queue, q.X + at), load(queue, q.Y + at), splat(1))))
    roughness = _map(queue, at, textures, q.METAL_MAP, _BYTE)[1] * factors.roughness
    roughness = greater(roughness, splat(LEAST_ROUGHNESS))
    store_group(queue, q.NORMAL + at, (normal[0], normal[1], normal[2], roughness))
    store_group(queue, q.TANGENT + at, view)

    # The rougher a surface, the more its reflection leans from the mirror's direction to the normal.
    facing, lean, zero = _dot(normal, view), roughness * roughness * roughness * roughness, splat(0)
    u, v = _in_room(_unit(_sum(_scaled(normal, 2 * facing * (1 - lean) + lean), _scaled(view, lean - 1))))
    detail = roughness * (len(textures.levels[q.REFLECTION]) - 1)
    store_group(queue, lookup(q.REFLECTION) + at, (u, v, detail, zero))
    u, v = _in_room(normal)
    store_group(queue, lookup(q.AMBIENCE) + at, (u, v, zero, zero))
    store_group(queue, lookup(q.RESPONSE) + at, (facing, roughness, zero, zero))


@helper
def _bent(normal: Vector3, tangent: Rgba, texel: Vector3, scale: np.float32) -> Vector3:
    """A unit normal, turned by a normal map's texel from 0 to 2."""
    along = _unit(_sum(tangent[:3], _scaled(normal, 0 - _dot(normal, tangent[:3]))))
    (x, y, z), (a, b, c) = normal, along
    across = y * c - z * b, z * a - x * c, x * b - y * a
    right, up = (texel[0] - 1) * scale, (texel[1] - 1) * with_sign(splat(1), tangent[3]) * scale
    return _unit(_sum(_sum(_scaled(along, right), _scaled(across, up)), _scaled(normal, texel[2] - 1)))


@helper
def _in_room(direction: Vector3) -> tuple[Vector, Vector]:
    """A unit direction's place in a table of the room: Lambert's equal-area disc, centred straight up."""
    x, y, z = direction
    scale = 1 / square_root(greater(8 + 8 * y, 4 * (x * x + z * z) + 1e-12))
    return x * scale + 0.5, z * scale + 0.5


@helper
def _light(
    queue: Floats, at: int, base: Rgba, textures: Textures, factors: Factors, studio: Studio
) -> Vector3:
    """The light that some samples send to the viewer."""
    surface, view = load_group(queue, q.NORMAL + at), load_group(queue, q.TANGENT + at)[:3]
    metal = _map(queue, at, textures, q.METAL_MAP, _BYTE)[2] * factors.metallic
    occlusion = 1 + (_map(queue, at, textures, q.OCCLUSION_MAP, _BYTE)[0] - 1) * factors.occlusion_strength
    reflection = _map(queue, at, textures, q.REFLECTION, BRIGHTEST * _SQUARED_BYTE)
    ambience = _map(queue, at, textures, q.AMBIENCE, BRIGHTEST * _SQUARED_BYTE)
    gain, bias, _ = _map(queue, at, textures, q.RESPONSE, _SQUARED_BYTE)
    emission = _emitted(queue, at, textures, factors)

    matt = tinted = white = splat(0), splat(0), splat(0)
    for lamp in studio.lamps:
        colour, weights = (splat(lamp[3]), splat(lamp[4]), splat(lamp[5])), _lamp(lamp, surface, view)
        matt, tinted = _sum(matt, _scaled(colour, weights[0])), _sum(tinted, _scaled(colour, weights[1]))
        white = _sum(white, _scaled(colour, weights[2]))

    coat, regained = _reflectance(splat(DIELECTRIC), gain, bias), 1 / greater(gain + bias, splat(0.1)) - 1

    def channel(c: int) -> Vector:
        straight_back = DIELECTRIC + (base[c] - DIELECTRIC) * metal
        highlights = (tinted[c] * straight_back + white[c]) * (1 + straight_back * regained)
        mirrored = reflection[c] * (coat + (_reflectance(base[c], gain, bias) - coat) * metal)
        diffuse = base[c] * (1 - metal) * (matt[c] + ambience[c] * (1 - coat) * occlusion)
        return diffuse + highlights + mirrored * occlusion + emission[c]

    return channel(0), channel(1), channel(2)


@helper
def _lamp(lamp: Floats, surface: Rgba, view: Vector3) -> Vector3:
    """How much of a lamp is scattered, is reflected in the surface's colour, and is reflected as it is."""
    normal = surface[:3]
    towards = (splat(lamp[0]), splat(lamp[1]), splat(lamp[2]))
    alpha = surface[3] * surface[3]
    half, alpha2 = _unit(_sum(towards, view)), alpha * alpha
    lit, seen = clamp(_dot(normal, towards), 1), clamp(_dot(normal, view), 1)
    aligned, grazing = clamp(_dot(normal, half), 1), 1 - clamp(_dot(view, half), 1)
    spread = (1 - aligned) * (1 + aligned) + aligned * aligned * alpha2
    hidden = lit * square_root(alpha2 + (1 - alpha2) * seen * seen)
    hidden = hidden + seen * square_root(alpha2 + (1 - alpha2) * lit * lit)
    facets = 0.5 * lit * alpha2 / (spread * spread * greater(hidden, splat(1e-6)))
    fresnel = grazing * grazing * grazing * grazing * grazing
    return lit * (1 - DIELECTRIC) * (1 - fresnel), facets * (1 - fresnel), facets * fresnel


@helper
def _reflectance(straight_back: Vector, gain: Vector, bias: Vector) -> Vector:
    """The part of the room's light that a surface reflects, over any number of bounces."""
    mean = straight_back + (1 - straight_back) * (1 / 21)
    return (straight_back * gain + bias) / (1 - (1 - gain - bias) * mean)


@helper
def _encoded(light: Vector) -> Vector:
    """Linear light as an sRGB byte plus a half. The polynomial is within 0.2 of sRGB's curve."""
    light = clamp(light, 1)
    x = square_root(greater(light, splat(0.0031308)))
    curve = ((((85.94236 * x - 290.29142) * x + 397.39425) * x - 306.3897) * x + 378.14207) * x - 9.77231
    return lesser(light * (12.92 * 255), curve) + 0.5


@helper
def _dot(a: Vector3, b: Vector3) -> Vector:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def _sum(a: Vector3, b: Vector3) -> Vector3:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


@helper
def _scaled(a: Vector3, by: Vector) -> Vector3:
    return a[0] * by, a[1] * by, a[2] * by


@helper
def _unit(a: Vector3) -> Vector3:
    return _scaled(a, 1 / square_root(greater(_dot(a, a), splat(1e-30))))


@helper
def _times(matrix: Floats, a: Vector3) -> Vector3:
    return (
        a[0] * matrix[0, 0] + a[1] * matrix[0, 1] + a[2] * matrix[0, 2],
        a[0] * matrix[1, 0] + a[1] * matrix[1, 1] + a[2] * matrix[1, 2],
        a[0] * matrix[2, 0] + a[1] * matrix[2, 1] + a[2] * matrix[2, 2],
    )
