"""Looks at a subject from all sides, to learn the base colours from which pixel art gets its palette."""

from collections.abc import Iterator

import numpy as np

from sprue.api.sprites.members import Member
from sprue.api.sprites.subjects import Models
from sprue.assets.transforms import box_around, rotation, translation
from sprue.core.arrays import Pixels, frozen
from sprue.rendering.camera import Camera
from sprue.rendering.cpu.meshes import Meshes
from sprue.rendering.cpu.renderer import paint
from sprue.rendering.sheets.painter import lighting
from sprue.runtime import Instance
from sprue.scene import Scene, capture

_SIDE = 192
_VIEWS = ((10, 0), (25, 60), (25, 180), (25, 300), (-35, 135))
"""The pitch and the turn of each view from which colours are sampled, in degrees."""
_EVEN = 16
"""A sample that differs from the next by more than this lies on an edge, where colours are mixed."""
_GREY = np.full((1, 3), 128, np.uint8)
"""Stands for the colours of an outfit of which nothing shows."""


def colours_of(member: Member, models: Models) -> Iterator[Pixels]:
    """Yield (n, 3) samples of the base colours of each outfit that is the first with some layer's value.

    They depend on no option and no animation, so the same outfits always get the same palette.
    """
    seen: set[tuple[int, int]] = set()
    for number, layers in enumerate(member.outfits()):
        worn = (dict.fromkeys(member.choices, 0) | dict(layers)).items()
        if not number or not worn <= seen:
            seen |= worn
            copy = models.build(member.instance)
            copy.set_layers(dict(layers))
            yield _seen_colours(copy)


def _seen_colours(copy: Instance) -> Pixels:
    """Return samples of the base colours that show on a dressed copy, with every group visible."""
    shown = (item._replace(visible=frozen(np.ones_like(item.visible), bool)) for item in capture(copy).items)
    meshes = list(Meshes(Scene(tuple(shown))))
    low, high = box_around(mesh.positions for mesh in meshes)
    zoom, samples = _SIDE / (float(np.linalg.norm(high - low)) or 1.0), []
    for pitch, turn in _VIEWS:
        view = rotation(0, pitch) @ rotation(1, turn) @ translation(*-(low + high) / 2)
        camera = Camera(_SIDE, _SIDE, (_SIDE / 2, _SIDE / 2), zoom, view, pitch=pitch)
        lights, studio = lighting(camera, unlit=True)
        pixels = paint(meshes, camera, lights, 1, studio).pixels()
        samples.append(pixels[pixels[..., 3] >= 128, :3])
    colours = np.concatenate(samples)
    even = colours[1:][np.abs(np.diff(colours.astype(np.int16), axis=0)).max(1) <= _EVEN]
    return even if len(even) else colours if len(colours) else _GREY
