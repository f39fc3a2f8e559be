"""Wavefront material libraries."""

import re
from dataclasses import dataclass, field

from sprue.assets import Material
from sprue.assets.checks import MalformedError
from sprue.core.errors import SprueError
from sprue.core.text import decode
from sprue.formats.geometry import plain_material
from sprue.formats.numbers import parse_numbers
from sprue.formats.reading import Reading

_MAP_OPTIONS = re.compile(
    r"""(?: -(?:o|s|t|mm) (?:\s+[-+]?[\d.]+(?:e[-+]?\d+)?(?=\s)){1,3} \s+
          | -(?:blend[uv]|bm|boost|cc|clamp|colorspace|imfchan|texres|type) \s+\S+\s+ )*""",
    re.VERBOSE,
)


@dataclass
class _Entry:
    color: list[float] = field(default_factory=lambda: [1.0, 1.0, 1.0])
    opacity: float | None = None
    transparency: float = 0.0
    texture: str | None = None


def read_libraries(names: str, reading: Reading) -> dict[str, Material] | None:
    """The materials that an `mtllib` line brings, or `None`, with a note, if they cannot be read."""
    several = all(name.lower().endswith(".mtl") for name in names.split())
    materials: dict[str, Material] = {}
    for name in dict.fromkeys(names.split()) if several else [names]:
        try:
            path, data = reading.side_file(name.strip('"'))
            materials |= _parse(decode(data, path).text, path, reading)
        except SprueError as error:
            reading.note("material-unreadable", error.message, hint=error.hint)
            return None
    return materials


def _parse(text: str, path: str, reading: Reading) -> dict[str, Material]:
    entries: dict[str, _Entry] = {}
    entry = _Entry()
    for number, line in enumerate(text.splitlines(), 1):
        keyword, *rest = line.split(None, 1) or [""]
        argument = re.split(r"\s#", rest[0])[0].strip() if rest else ""
        try:
            if keyword == "newmtl":
                entry = entries[" ".join(argument.split())] = _Entry()
            else:
                _apply(keyword.lower(), argument, entry, reading)
        except MalformedError as error:
            raise SprueError(f"{path}:{number}: {error.message}", error.hint) from error
    return {
        name: plain_material(
            name,
            [*entry.color, 1 - entry.transparency if entry.opacity is None else entry.opacity],
            entry.texture,
        )
        for name, entry in entries.items()
    }


def _apply(keyword: str, argument: str, entry: _Entry, reading: Reading) -> None:
    if keyword in ("kd", "d", "tr"):
        numbers = parse_numbers(argument.removeprefix("-halo").split()).tolist()
        if not numbers:
            raise MalformedError("a number is missing")
        if keyword == "kd":
            entry.color = (numbers * 3)[:3]
        elif keyword == "d":
            entry.opacity = numbers[0]
        else:
            entry.transparency = numbers[0]
    elif keyword == "map_kd":
        entry.texture = _MAP_OPTIONS.sub("", argument, 1).strip('"')
        if re.search(r"(^|\s)-[os]\s", argument):
            reading.note("mesh-content-dropped", "the offset and scale of {} are not read", entry.texture)
    elif keyword.startswith(("map_", "bump", "norm", "disp")):
        reading.note("mesh-extras-dropped", "maps other than the colour's are not read: {}", keyword)
