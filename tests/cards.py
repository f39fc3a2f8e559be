"""Cards whose colour tells which texture they got."""

import io

import numpy as np
from PIL import Image

GREEN, RED = (0, 255, 0, 255), (255, 0, 0, 255)

_CARD = "o card\nusemtl paint\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"


def image(colour=GREEN, kind="PNG", size=(4, 4), **options):
    """The file of an image: of one colour, or else of some (H, W, 4) pixels."""
    picture = Image.fromarray(colour) if isinstance(colour, np.ndarray) else Image.new("RGBA", size, colour)
    stream = io.BytesIO()
    (picture.convert("RGB") if kind == "JPEG" else picture).save(stream, kind, **options)
    return stream.getvalue()


def card(texture, stem="Models/card"):
    """The files of an OBJ square that faces +Z and names a texture."""
    obj = f"mtllib {stem.rpartition('/')[2]}.mtl\n{_CARD}f 1/1 2/2 3/3 4/4\n"
    return {f"{stem}.obj": obj, f"{stem}.mtl": f"newmtl paint\nmap_Kd {texture}\n"}


def is_green(pixels):
    """Whether the middle of a picture is solid, lit green."""
    red, green, blue, alpha = pixels[len(pixels) // 2, pixels.shape[1] // 2].tolist()
    return (red, blue, alpha) == (0, 0, 255) and green > 150


def saved(mode, kind, **options):
    """Return 32 by 32 pixels of noise in one of Pillow's modes and formats."""
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8))
    noise.convert(mode).save(data := io.BytesIO(), kind, **options)
    return data.getvalue()
