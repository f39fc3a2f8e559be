"""How the sheets of a job are drawn."""

import msgspec

Rgb = tuple[int, int, int]
"""An sRGB colour, from 0 to 255."""


class Inks(msgspec.Struct, frozen=True):
    """The colours of a job of pixel art."""

    swatches: tuple[Rgb, ...]
    """The subject's base colours, darkest first. Whatever is drawn counts as the nearest of them."""
    ramps: tuple[tuple[Rgb, ...], ...]
    """For each swatch, the colour of each step of `kernels.raster_ramps`."""
    shadow: Rgb
    """The colour of the shadow on the ground."""
    palette: tuple[Rgb, ...]
    """Every colour that a sheet may have, the outline's too."""


class Style(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, cache_hash=True):
    """How every sheet of a job is drawn."""

    directions: tuple[float, ...]
    """Degrees clockwise on the ground, from straight away from the viewer."""
    camera_angle: float
    pixels_per_unit: float
    fps: float
    shadow: bool
    """Whether there is a shadow, in whichever sheet."""
    split: bool
    max_size: int
    shadow_sheet: bool = False
    normals: bool = False
    unlit: bool = False
    outline: Rgb | None = None
    inks: Inks | None = None
    """The colours of pixel art, or `None` for smooth sheets."""
    sockets: tuple[str, ...] = ()
    in_place: bool = False


def packed(colour: Rgb) -> int:
    """Return an opaque colour as the kernels take it, with red in the lowest byte."""
    return int.from_bytes(bytes([*colour, 255]), "little")


def hex_of(colour: Rgb) -> str:
    """Return a colour as `#rrggbb`."""
    return f"#{bytes(colour).hex()}"
