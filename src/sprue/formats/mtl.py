"""Reads Wavefront material libraries."""

import re
from dataclasses import dataclass, field

from sprue.assets import Material
from sprue.core.damage import MalformedError
from sprue.core.errors import LimitError, SprueError
from sprue.core.text import decode_limited
from sprue.formats.geometry import plain_material
from sprue.formats.reading import Reading
from sprue.formats.text import parse_numbers, refuse_nul, statements, without_padding

_MAP_OPTIONS = re.compile(
    r"""(?: -(?:o|s|t|mm) (?:\s+[-+]?[\d.]+(?:e[-+]?\d+)?(?=\s)){1,3} \s+
          | -(?:blend[uv]|bm|boost|cc|clamp|colorspace|imfchan|texres|type) \s+\S+\s+ )*""",
    re.VERBOSE,
)


@dataclass
class _Definition:
    color: list[float] = field(default_factory=lambda: [1.0, 1.0, 1.0])
    opacity: float | None = None
    transparency: float = 0.0
    texture: str | None = None

    def material(self, name: str) -> Material:
        opacity = 1 - self.transparency if self.opacity is None else self.opacity
        return plain_material(name, [*self.color, opacity], self.texture)


class Libraries:
    """The materials from the `mtllib` lines of one OBJ file. The first material of each name is used."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._materials: dict[str, Material] = {}
        self._names: set[str] = set()
        self._unreadable = False

    def load(self, names: str) -> None:
        """Read the files of an `mtllib` line. Failures are noted."""
        for name in library_names(names):
            if name not in self._names:
                self._names.add(name)
                self._load(name.strip('"'))

    def find(self, name: str) -> Material:
        """Return the material that a `usemtl` names, or a plain one of that name if no library has it."""
        if name in self._materials:
            return self._materials[name]
        if name not in ("", "(null)") and self._names and not self._unreadable:
            self._reading.note("material-unreadable", "no material library defines {}", name)
        return Material(name)

    def _load(self, name: str) -> None:
        try:
            path, data = self._reading.side_file(name)
            for material in _parse(without_padding(decode_limited(data, path).text), path, self._reading):
                self._materials.setdefault(material.name, material)
        except LimitError:
            raise
        except SprueError as error:
            self._reading.note("material-unreadable", error.message, hint=error.hint)
            self._unreadable = True


def library_names(argument: str) -> list[str]:
    """Return the files that an `mtllib` line names: several, or one with spaces in its name."""
    words = argument.split()
    return words if all(word.lower().endswith(".mtl") for word in words) else [" ".join(words)]


def _parse(text: str, path: str, reading: Reading) -> list[Material]:
    try:
        refuse_nul(text, "MTL")
    except MalformedError as error:
        raise SprueError(f"{path}: {error.message}", error.hint) from error
    definitions: dict[str, _Definition] = {}
    definition = _Definition()
    for number, statement in statements(text, path):
        keyword, *rest = statement.split(None, 1)
        argument = "".join(rest).strip()
        try:
            if keyword == "newmtl":
                definition = definitions[" ".join(argument.split())] = _Definition()
            else:
                _apply(keyword.lower(), argument, definition, reading)
        except MalformedError as error:
            raise SprueError(f"{path}:{number}: {error.message}", error.hint) from error
    return [definition.material(name) for name, definition in definitions.items()]


def _apply(keyword: str, argument: str, definition: _Definition, reading: Reading) -> None:
    if keyword in ("kd", "d", "tr"):
        numbers = parse_numbers(argument.removeprefix("-halo").split()).tolist()
        if not numbers:
            raise MalformedError("a number is missing")
        if keyword == "kd":
            definition.color = (numbers * 3)[:3]
        elif keyword == "d":
            definition.opacity = numbers[0]
        else:
            definition.transparency = numbers[0]
    elif keyword == "map_kd":
        definition.texture = _MAP_OPTIONS.sub("", argument, 1).strip('"')
        if re.search(r"(^|\s)-[os]\s", argument):
            reading.note(
                "mesh-content-dropped", "the offset and scale of {} are not read", definition.texture
            )
    elif keyword.startswith(("map_", "bump", "norm", "disp")):
        reading.note("mesh-content-dropped", "maps other than the colour's are not read: {}", keyword)
