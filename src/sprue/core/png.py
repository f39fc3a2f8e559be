"""The PNG encoder."""

import io
import zlib

from PIL import Image

from sprue.core.arrays import Pixels


def encode_png(pixels: Pixels, *, fast: bool = False, trim_alpha: bool = False) -> bytes:
    """Encode (height, width, 3 or 4) RGB or RGBA pixels as a PNG file.

    `fast` takes a third of the time, for a larger file. `trim_alpha` leaves out alpha that is all 255.
    """
    image = Image.fromarray(pixels)
    if trim_alpha and pixels[..., 3:].min(initial=255) == 255:
        image = image.convert("RGB")
    stream = io.BytesIO()
    options = {"compress_level": 1, "compress_type": zlib.Z_RLE} if fast else {}
    image.save(stream, "PNG", **options)
    return stream.getvalue()
