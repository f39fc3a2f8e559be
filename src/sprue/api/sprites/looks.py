"""Checks the arguments of `sprites` that say how sheets look."""

import logging
import os
from typing import Any, NamedTuple

from sprue.core import arguments, limits
from sprue.core.errors import UsageError
from sprue.rendering.sheets.palette_files import read_palette
from sprue.rendering.sheets.style import Rgb, Style, hex_of

_log = logging.getLogger("sprue")


class PixelArtRequest(NamedTuple):
    """Asks for pixel art."""

    palette: tuple[Rgb, ...] | None
    """The colours to use, or `None` to choose them."""


def opaque_colour(value: Any, name: str) -> Rgb:
    """Return a colour that is given as `arguments.colour` takes it, and is not see-through."""
    red, green, blue, *alpha = arguments.colour(value, name)
    if alpha and alpha != [255]:
        raise arguments.wrong(value, name, "an opaque colour", "leave out its alpha")
    return red, green, blue


def pixel_art_request(pixel_art: Any, palette: Any, outline: Rgb | None) -> PixelArtRequest | None:
    """Return what a caller asks for, with the palette's file read. A palette implies pixel art."""
    pixel_art = arguments.switch(pixel_art, "pixel_art")
    if palette is None:
        return PixelArtRequest(None) if pixel_art else None
    if isinstance(palette, str | os.PathLike):
        path = arguments.path(palette, "palette")
        with arguments.about("palette"):
            colours = read_palette(path)
    else:
        listed = arguments.several(palette, "palette")
        colours = tuple(dict.fromkeys(opaque_colour(each, "each colour of `palette`") for each in listed))
        if len(colours) > (most := limits.SPRITE_COLOURS.most) or not colours:
            raise UsageError(f"`palette` has {len(colours):,} colours", f"give from 1 to {most}")
    if outline and outline not in colours:
        _log.warning("the colour of `outline`, %s, is added to those of `palette`", hex_of(outline))
    return PixelArtRequest(colours)


def device_for(device: str, style: Style, pixel_art: PixelArtRequest | None) -> str:
    """Return where a job is drawn: on the CPU, with a warning, if it needs what only that can draw."""
    wanted = {
        "pixel_art": pixel_art,
        "outline": style.outline,
        "normals": style.normals,
        "unlit": style.unlit,
    }
    if device != "cpu" and (names := [f"`{name}`" for name, value in wanted.items() if value]):
        _log.warning("the sheets are drawn on the CPU, since the GPU does not do %s", " or ".join(names))
        return "cpu"
    return device


def directions_of(count: int, first: float | None) -> tuple[float, ...]:
    """Return evenly spaced angles. They start towards the viewer, or for six at the first side of a hex."""
    count = arguments.whole(count, "directions", 1, 360)
    usual = 30 if count == 6 else 180
    first = usual if first is None else arguments.real(first, "first_direction", -360, 360)
    return tuple((first + 360 * n / count) % 360 for n in range(count))
