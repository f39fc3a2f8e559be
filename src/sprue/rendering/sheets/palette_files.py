"""Reads the palette files that Lospec, Aseprite, GIMP and Paint.NET write, and writes GIMP's."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from sprue.core import limits
from sprue.core.errors import SprueError
from sprue.core.files import read_file
from sprue.core.text import decode_limited
from sprue.formats.images import IMAGE_SUFFIXES, decode_image, image_suffix
from sprue.rendering.sheets.style import Rgb, hex_of

_FORMATS = "give a PNG of swatches, a GIMP palette (.gpl), or a text file of colours such as 1a1c2c"
_GIMP, _JASC = "gimp palette", "jasc-pal"
_GIMP_FIELD = re.compile(r"(name|columns|channels)\s*:\s*(.*)")
_COMMENT = re.compile(r"(//|#(\s|#|$)|(^|\s);|;\s*(?![#\s]|0x|[\da-f]{6})).*")
_HEX = re.compile(r"(#|0x|)([\da-f]{6}|[\da-f]{8})|(#)([\da-f]{3})")

_Line = tuple[int, str]
"""A line's number, and its text in lower case."""


def read_palette(path: Path) -> tuple[Rgb, ...]:
    """Return the distinct colours of a file, in its order and without those that are wholly clear."""
    try:
        data = read_file(path)
    except SprueError as error:
        raise SprueError(error.message, error.hint or _FORMATS) from error
    return parse_palette(data, str(path))


def parse_palette(data: bytes, name: str) -> tuple[Rgb, ...]:
    """Return the colours in the bytes of a palette file, as `read_palette` does."""
    is_image = image_suffix(data) or name.lower().endswith(IMAGE_SUFFIXES)
    colours = _in_image(data, name) if is_image else _in_text(data, name)
    distinct = tuple(dict.fromkeys((red, green, blue) for red, green, blue, alpha in colours if alpha))
    if not distinct:
        raise SprueError(f"{name} has no colours", _FORMATS)
    if len(distinct) > (most := limits.SPRITE_COLOURS.most):
        hint = "give an image of flat swatches, and not a picture; or reduce its colours"
        raise SprueError(f"{name} has more than {most} colours, so it is no palette", hint)
    return distinct


def gimp_palette(name: str, colours: Sequence[Rgb]) -> bytes:
    """Return the text of a `.gpl` file."""
    rows = (f"{red:3} {green:3} {blue:3}\t{hex_of((red, green, blue))[1:]}\n" for red, green, blue in colours)
    return f"GIMP Palette\nName: {name}\n#\n{''.join(rows)}".encode()


def _in_image(data: bytes, name: str) -> Iterator[Sequence[int]]:
    try:
        pixels = decode_image(data, name).reshape(-1, 4)
    except SprueError as error:
        raise SprueError(error.message, _FORMATS) from error
    yield from pixels[np.sort(np.unique(pixels.view(np.uint32), return_index=True)[1])].tolist()


def _in_text(data: bytes, name: str) -> Iterator[Sequence[int]]:
    try:
        text = decode_limited(data, name).text.lower()
    except SprueError as error:
        raise SprueError(error.message, _FORMATS) from error
    if re.search(r"[\0-\x08]", text):
        raise SprueError(f"{name} is neither text nor an image", _FORMATS)
    lines = [(number, line.strip()) for number, line in enumerate(text.splitlines(), 1) if line.strip()]
    head = next((" ".join(line.split()) for _, line in lines if not line.startswith("#")), "")
    if head in (_GIMP, _JASC):
        rows = [row for row in lines if not row[1].startswith("#")]
        return _in_rows(rows[1 if head == _GIMP else 3 :], name, has_alpha=head == _JASC)
    return _in_hex(lines, name)


def _in_rows(lines: list[_Line], name: str, has_alpha: bool) -> Iterator[Sequence[int]]:
    """Read rows of red, green, blue and perhaps a name. Aseprite may add alpha before that."""
    for number, line in lines:
        if field := _GIMP_FIELD.fullmatch(line):
            has_alpha |= field.groups() == ("channels", "rgba")
            continue
        words = line.split()[: 3 + has_alpha]
        if len(words) < 3 or not all(re.fullmatch(r"[0-9]{1,3}", w) and int(w) < 256 for w in words):
            hint = "each colour is a line of red, green and blue from 0 to 255, as in 26 28 44"
            raise SprueError(f"{name}:{number}: {line[:60]!r} is not a colour", hint)
        yield [*map(int, words), 255][:4]


def _in_hex(lines: list[_Line], name: str) -> Iterator[Sequence[int]]:
    """Read colours in hex. Of eight digits, alpha comes last after `#`, and else first as in Paint.NET."""
    is_paint_net = any(line.startswith(";") for _, line in lines)
    for number, line in lines:
        for word in re.findall(r"[^\s,;\"'\[\]]+", _COMMENT.sub("", line)):
            if not (match := _HEX.fullmatch(word)):
                hint = f"{_FORMATS}; a comment starts with ; or //"
                raise SprueError(f"{name}:{number}: {word[:60]!r} is not a colour", hint)
            mark, digits = filter(lambda group: group is not None, match.groups())
            channels = bytes.fromhex("".join(2 * d for d in digits) if len(digits) == 3 else digits)
            if len(channels) == 4 and mark != "#":
                if not is_paint_net and channels[:3] != channels[1:]:
                    hint = "write six digits, or #rrggbbaa; a palette of Paint.NET starts with a ; comment"
                    raise SprueError(f"{name}:{number}: {word!r} may have its alpha first or last", hint)
                channels = channels[1:] + channels[:1]
            yield [*channels, 255][:4]
