"""Opens KTX2 files that hold Basis Universal's ETC1S or UASTC, the two codecs that glTF allows."""

import struct
from typing import Any

from PIL import Image, ImageFile

from sprue.core.extras import KTX2

_HEADER = struct.Struct("<12xI4x2I4x2I8xI28x3Q")
"""The Vulkan format, width, height, layers and faces; where the format's descriptor is; and the largest
level's offset, size and size after Zstandard."""
_CODEC = 12
"""The offset of the colour model in the descriptor."""
_ETC1S, _UASTC = 163, 166
_UASTC_BLOCK_BYTES = 16


class Ktx2File(ImageFile.ImageFile):
    """The largest level of a KTX2 file."""

    format = "KTX2"

    def _open(self) -> None:
        assert self.fp is not None
        self._data = self.fp.read()
        header = _HEADER.unpack(self._data[: _HEADER.size].ljust(_HEADER.size, b"\xff"))
        vulkan, width, height, layers, faces, descriptor, start, size, unpacked = header
        if max(start + size, descriptor + _CODEC + 1) > len(self._data):
            raise ValueError("the KTX2 data is cut short")
        codec = self._data[descriptor + _CODEC]
        if vulkan or codec not in (_ETC1S, _UASTC):
            raise NotImplementedError("only KTX2 files of ETC1S or UASTC are read")
        if layers > 1 or faces != 1:
            raise NotImplementedError("a KTX2 array or cube map is not read")
        # The transcoder would take as much memory as the file says.
        if codec == _UASTC and unpacked != -(-width // 4) * -(-height // 4) * _UASTC_BLOCK_BYTES:
            raise ValueError(f"the KTX2 data has {unpacked:,} bytes for {width} × {height} pixels")
        self._size, self._mode = (width, height), "RGBA"

    def load(self) -> Any:
        if self._data:
            basis = KTX2.load(f"reading {self.filename!s}, a KTX2 texture,")
            pixels = basis.open(self._data).transcode(basis.Target.RGBA8).data
            self.im, self._data = Image.fromarray(pixels).im, b""
        return Image.Image.load(self)
