"""Opens DDS files. Pillow has the decoders, but leads only some of the formats to them."""

import struct
from contextlib import suppress

from PIL import ImageFile
from PIL.DdsImagePlugin import DXGI_FORMAT, DdsImageFile

_HEADER = struct.Struct("<4sI4x2I60xI4s5I20x")
"""The signature, header size, height and width; then the pixel format's flags, code, bits and four masks."""
_DX10_HEADER = struct.Struct("<I12xI")
"""The DXGI format, and the flags that hold the alpha mode."""
_HAS_ALPHA, _HAS_CODE, _HAS_MASKS = 0x1, 0x4, 0x40
_ALPHA_MODES = {2: "premultiplied", 3: "unused", 4: "unused"}

Layout = tuple[str, str]
"""Pillow's mode, and the name of a block compression or of one of Pillow's raw modes."""

# A typeless or sRGB format stores the same bytes as its plain twin, and colours are sRGB here already.
_DXGI: dict[int, Layout] = {
    number: layout
    for numbers, layout in {
        (11,): ("RGBA", "RGBA;16L"),
        (27, 28, 29): ("RGBA", "RGBA"),
        (60, 61): ("L", "L"),
        (70, 71, 72): ("RGBA", "BC1"),
        (73, 74, 75): ("RGBA", "BC2"),
        (76, 77, 78): ("RGBA", "BC3"),
        (79, 80): ("L", "BC4"),
        (82, 83): ("RGB", "BC5"),
        (84,): ("RGB", "BC5S"),
        (85,): ("RGB", "BGR;16"),
        (86,): ("RGBA", "BGRA;15"),
        (87, 90, 91): ("RGBA", "BGRA"),
        (88, 92, 93): ("RGB", "BGRX"),
        (94, 95): ("RGB", "BC6H"),
        (96,): ("RGB", "BC6HS"),
        (97, 98, 99): ("RGBA", "BC7"),
    }.items()
    for number in numbers
}
_PREMULTIPLIED_CODES = {b"DXT2": _DXGI[74], b"DXT4": _DXGI[77]}
# Pillow reads any masks, but in Python, which takes a minute for a large image.
_MASKS: dict[tuple[int, ...], Layout] = {
    (32, 0xFF0000, 0xFF00, 0xFF, 0xFF000000): ("RGBA", "BGRA"),
    (32, 0xFF, 0xFF00, 0xFF0000, 0xFF000000): ("RGBA", "RGBA"),
    (32, 0xFF0000, 0xFF00, 0xFF, 0): ("RGB", "BGRX"),
    (32, 0xFF, 0xFF00, 0xFF0000, 0): ("RGB", "RGBX"),
    (24, 0xFF0000, 0xFF00, 0xFF, 0): ("RGB", "BGR"),
    (24, 0xFF, 0xFF00, 0xFF0000, 0): ("RGB", "RGB"),
    (16, 0xF800, 0x7E0, 0x1F, 0): _DXGI[85],
    (16, 0x7C00, 0x3E0, 0x1F, 0x8000): _DXGI[86],
}


class DdsFile(DdsImageFile):
    """The largest level of a DDS file's first image. `info["alpha"]` may be "premultiplied" or "unused"."""

    def _open(self) -> None:
        assert self.fp is not None
        _, size, height, width, flags, code, *masks, alpha = _HEADER.unpack(self.fp.read(_HEADER.size))
        if flags & _HAS_MASKS:
            layout = _MASKS.get((*masks, alpha if flags & _HAS_ALPHA else 0))
        elif flags & _HAS_CODE and code == b"DX10":
            number, more_flags = _DX10_HEADER.unpack(self.fp.read(_DX10_HEADER.size))
            layout, self.info["alpha"] = _dxgi_layout(number), _ALPHA_MODES.get(more_flags & 7)
        elif layout := _PREMULTIPLIED_CODES.get(code) if flags & _HAS_CODE else None:
            self.info["alpha"] = "premultiplied"
        if layout and size == _HEADER.size - 4:
            self._size, (self._mode, packing) = (width, height), layout
            codec, arguments = (
                ("bcn", (int(packing[2]), packing)) if packing.startswith("BC") else ("raw", (packing, 0, 1))
            )
            self.tile = [ImageFile._Tile(codec, (0, 0, width, height), self.fp.tell(), arguments)]
            return
        self.fp.seek(0)
        try:
            super()._open()
        except NotImplementedError:
            if not flags & _HAS_CODE:
                raise
            name = code.decode() if code.isalnum() else int.from_bytes(code, "little")
            raise NotImplementedError(f"the DDS format {name} is not read") from None


def _dxgi_layout(number: int) -> Layout:
    if number in _DXGI:
        return _DXGI[number]
    name = str(number)
    with suppress(ValueError):
        name += f" ({DXGI_FORMAT(number).name})"
    raise NotImplementedError(f"the DXGI format {name} is not read")
