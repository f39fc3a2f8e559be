"""Reads Wavefront material libraries."""

import math
import re

from sprue.assets import Material
from sprue.core.damage import MalformedError
from sprue.core.errors import LimitError, SprueError
from sprue.core.text import decode_limited
from sprue.formats.mtl_materials import BLENDER_NUMBER_WORDS, NUMBER_WORDS, Definition, MapStatement
from sprue.formats.reading import Reading
from sprue.formats.surfaces import blender_version
from sprue.formats.text import parse_numbers, refuse_nul, statements, without_padding

_BLENDER = re.compile(r"#\s*(Blender\b.*)")
_HEADER_LENGTH = 256
_LATEST = 3, 1
"""The version of Blender that last changed what it writes in MTL."""
_COLOUR_WORDS = "kd", "d", "tr"
"""The keywords without which a material would show in the wrong colour."""
_MAP_WORDS = "map_", "bump", "norm", "disp", "refl", "decal"


class Libraries:
    """The materials from the `mtllib` lines of one OBJ file. The first material of each name is used."""

    def __init__(self, reading: Reading, obj_text: str) -> None:
        """`obj_text` is the OBJ file, whose header has the version that Blender leaves out of some MTL."""
        self._reading = reading
        self._obj_header = _blender_header(obj_text)
        self._definitions: dict[str, Definition] = {}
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
        if name in self._definitions:
            if name not in self._materials:
                self._materials[name] = self._definitions[name].material(self._reading)
            return self._materials[name]
        if name not in ("", "(null)") and self._names and not self._unreadable:
            self._reading.note("material-unreadable", "no material library defines {}", name)
        return Material(name)

    def _load(self, name: str) -> None:
        try:
            path, data = self._reading.side_file(name)
            text = without_padding(decode_limited(data, path).text)
            header = _blender_header(text)
            version = blender_version(header) or blender_version(self._obj_header) or _LATEST
            for definition in _parse(text, path, version if header else None, self._reading):
                self._definitions.setdefault(definition.name, definition)
        except LimitError:
            raise
        except SprueError as error:
            self._reading.note("material-unreadable", error.message, hint=error.hint)
            self._unreadable = True


def library_names(argument: str) -> list[str]:
    """Return the files that an `mtllib` line names: several, or one with spaces in its name."""
    words = argument.split()
    return words if all(word.lower().endswith(".mtl") for word in words) else [" ".join(words)]


def _blender_header(text: str) -> str:
    """Return the comment with which Blender starts a file, less the scene's name, or ""."""
    found = _BLENDER.search(text, 0, _HEADER_LENGTH)
    return found[1].partition("File")[0].partition("\r")[0] if found else ""


def _parse(text: str, path: str, blender: tuple[int, int] | None, reading: Reading) -> list[Definition]:
    try:
        refuse_nul(text, "MTL")
    except MalformedError as error:
        raise SprueError(f"{path}: {error.message}", error.hint) from error
    definitions: dict[str, Definition] = {}
    definition = Definition("", blender)
    for number, statement in statements(text, path):
        keyword, *rest = statement.split(None, 1)
        argument = "".join(rest).strip()
        try:
            if keyword == "newmtl":
                name = " ".join(argument.split())
                definition = definitions[name] = Definition(name, blender)
            else:
                _apply(keyword, argument, definition)
        except MalformedError as error:
            if keyword.lower() in _COLOUR_WORDS:
                raise SprueError(f"{path}:{number}: {error.message}", error.hint) from error
            message = f"{path} has a faulty `{keyword}` line in {{}}, which is left out"
            reading.note("material-unreadable", message, definition.name, "write plain numbers there")
    return [*definitions.values()]


def _apply(keyword: str, argument: str, definition: Definition) -> None:
    word = keyword.lower()
    if word in (BLENDER_NUMBER_WORDS if definition.blender else NUMBER_WORDS):
        if not (numbers := parse_numbers(argument.removeprefix("-halo").split()).tolist()):
            raise MalformedError("a number is missing")
        if word not in _COLOUR_WORDS and not all(map(math.isfinite, numbers)):
            raise MalformedError("a number is not finite")
        definition.numbers[word] = numbers
    elif word.startswith(_MAP_WORDS) and (statement := MapStatement.parse(keyword, argument)).file:
        definition.maps[word] = statement
