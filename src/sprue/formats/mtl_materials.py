"""Gives the statements of one MTL material their meaning, which depends on whether Blender wrote them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sprue.assets import Material, TextureRef
from sprue.assets.material import (
    BASE_COLOR,
    EMISSIVE,
    METALLIC,
    METALLIC_ROUGHNESS,
    NORMAL,
    OCCLUSION,
    OPACITY,
    ROUGHNESS,
    Placement,
    Sampler,
)
from sprue.formats.reading import Reading
from sprue.formats.surfaces import (
    Surface,
    flipped_placement,
    is_normal_map,
    is_occlusion_map,
    note_unread_map,
)

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_OPTION = re.compile(
    rf"""-(o|s|t|mm|bm) ((?:\s+{_NUMBER}(?=\s)){{1,3}}+) \s+
       | -(blend[uv]|bm|boost|cc|clamp|colorspace|imfchan|texres|type) \s+(\S+)\s+""",
    re.VERBOSE,
)
_MAPS = {
    "map_kd": BASE_COLOR,
    "map_d": OPACITY,
    "map_ke": EMISSIVE,
    "map_pm": METALLIC,
    "map_pr": ROUGHNESS,
    "map_ao": OCCLUSION,
    "norm": NORMAL,
    "map_norm": NORMAL,
    "map_kn": NORMAL,
}
_BLENDER_MAPS = {"map_ns": ROUGHNESS, "refl": METALLIC, "map_refl": METALLIC}
"""Where Blender has put the maps of its Principled BSDF, since 2.80."""
_UNREAD_LAYERS = {"ps": "sheen", "pc": "clear coat", "aniso": "anisotropy"}
_REFLECTING = (3, 6)
"""The values of `illum` with which Blender says that `Ka` holds the metalness."""

NUMBER_WORDS = frozenset({"kd", "d", "tr", "ke", "ks", "pm", "pr", *_UNREAD_LAYERS})
BLENDER_NUMBER_WORDS = NUMBER_WORDS | {"ns", "ka", "illum"}
"""The keywords whose numbers mean something, in any file and in Blender's."""


class MapStatement(NamedTuple):
    """A line that names an image."""

    keyword: str
    """As it is written."""
    file: str
    options: dict[str, list[str]]

    @classmethod
    def parse(cls, keyword: str, argument: str) -> "MapStatement":
        """Split what follows a keyword into options and the file's name, which may have spaces."""
        options, at = {}, 0
        while option := _OPTION.match(argument, at):
            options[option[1] or option[3]], at = (option[2] or option[4]).split(), option.end()
        return cls(keyword, argument[at:].strip('"'), options)

    def numbers(self, option: str, *defaults: float) -> list[float]:
        """Return as many numbers of an option as there are `defaults`, which stand for those left out."""
        given = [float(word) for word in self.options.get(option, ()) if re.fullmatch(_NUMBER, word)]
        return [*given, *defaults[len(given) :]][: len(defaults)]


@dataclass
class Definition:
    """What follows one `newmtl`, by keyword in lower case."""

    name: str
    blender: tuple[int, int] | None
    """The version of Blender that wrote it, if Blender did."""
    numbers: dict[str, Sequence[float]] = field(default_factory=dict)
    maps: dict[str, MapStatement] = field(default_factory=dict)

    def material(self, reading: Reading) -> Material:
        """Return the material, and note what it has no place for."""
        statements = self._mapped(reading)
        maps = {name: self._texture(name, statements, reading) for name in statements}
        surface = Surface(
            self.name,
            self._color("kd", 1.0),
            self._number("d", 1 - self._number("tr", 0.0)),
            maps,
            linear=self.blender is not None,
            emissive=self._color("ke", 0.0),
            normal_scale=statements[NORMAL].numbers("bm", 1.0)[0] if NORMAL in maps else 1.0,
            has_highlight=self._has_highlight(),
        )
        surface.light_emissive_map()
        metallic, roughness = self._from_phong() if self._is_principled else (0.0, 1.0)
        surface.metallic = self._number("pm", 0) or 1 if METALLIC in maps else self._number("pm", metallic)
        surface.roughness = self._number("pr", 0) or 1 if ROUGHNESS in maps else self._number("pr", roughness)
        if self._is_principled and OPACITY in maps:
            surface.opacity = 1.0  # it is the value of a socket that the map is plugged into
        for keyword, layer in _UNREAD_LAYERS.items():
            if self._number(keyword, 0.0):
                reading.note("mesh-content-dropped", f"the {layer} of {{}} is not read", self.name)
        return surface.material(reading)

    @property
    def _is_principled(self) -> bool:
        return self.blender is not None and self.blender >= (2, 80)

    def _number(self, keyword: str, default: float) -> float:
        return self.numbers.get(keyword, (default,))[0]

    def _color(self, keyword: str, default: float) -> list[float]:
        return ([*self.numbers.get(keyword, (default,))] * 3)[:3]

    def _has_highlight(self) -> bool:
        """Whether `Ks` says more than glTF's model does. Blender's usual 0.5 is glTF's reflectance."""
        usual = 0.5 if self._is_principled or self.numbers.keys() & {"pr", "pm"} else 0.0
        return self._color("ks", usual) != [usual] * 3

    def _from_phong(self) -> tuple[float, float]:
        """Return the metalness and the roughness that Blender turned into `Ka` and `Ns`."""
        ambient, model = self._number("ka", 0.0), self._number("illum", 2)
        metallic = ambient if model in _REFLECTING or (model == 1 and ambient < 1) else 0.0
        most = 900 if self.blender and self.blender < (3, 1) else 1000
        return metallic, 1 - math.sqrt(max(self._number("ns", 0.0), 0.0) / most)

    def _mapped(self, reading: Reading) -> dict[str, MapStatement]:
        """Return the statement of each map that the model has, and note the others."""
        names = _MAPS | _BLENDER_MAPS if self._is_principled else _MAPS
        mapped: dict[str, MapStatement] = {}
        for keyword in sorted(self.maps, key=lambda keyword: keyword not in _MAPS):
            statement = self.maps[keyword]
            name = names.get(keyword) or self._guessed(keyword, statement.file, reading)
            if not name or mapped.setdefault(name, statement).file != statement.file:
                note_unread_map(statement.keyword, self.name, reading)
        return mapped

    def _guessed(self, keyword: str, file: str, reading: Reading) -> str | None:
        """Return the map, if any, that a bump or ambient map stands for."""
        if keyword in ("bump", "map_bump"):
            normals = self.blender or is_normal_map(file, lambda: reading.side_file(file)[1])
            return NORMAL if normals else None
        if keyword != "map_ka":
            return None
        if "map_kd" in self.maps and self.maps["map_kd"].file == file:
            return BASE_COLOR
        return OCCLUSION if is_occlusion_map(file) else None

    def _texture(self, name: str, statements: dict[str, MapStatement], reading: Reading) -> TextureRef:
        statement = statements[name]
        placement = flipped_placement(statement.numbers("o", 0, 0), 0.0, statement.numbers("s", 1.0, 1.0))
        if METALLIC in statements and ROUGHNESS in statements and name in (METALLIC, ROUGHNESS):
            name = METALLIC_ROUGHNESS if statements[METALLIC].file == statements[ROUGHNESS].file else name
        channels = {OPACITY: "lm", OCCLUSION: "lr", METALLIC_ROUGHNESS: "lgb"}.get(name, "l")
        unread = {
            "-o and -s": placement is None,
            "-t": any(statement.numbers("t", 0, 0, 0)),
            "-mm": statement.numbers("mm", 0, 1) != [0, 1],
            "-imfchan": statement.options.get("imfchan", "l")[0] not in channels,
        }
        for option in filter(unread.get, unread):
            reading.note("mesh-content-dropped", f"the option {option} of {{}} is not read", statement.file)
        clamps = statement.options.get("clamp") == ["on"]
        sampler = Sampler("clamp", "clamp") if clamps else Sampler()
        return TextureRef(statement.file, placement or Placement(), sampler)
