"""Turns a drag of a part's handles into numbers, and refuses numbers that can only be a slip."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from typing import Literal

import numpy as np

from sprue.assets.transforms import rotation, scaling, uniform_scale
from sprue.baking import Baker
from sprue.core.arrays import Doubles
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.model.links import Transform, link_angles

Tool = Literal["move", "rotate", "scale"]
Fields = dict[str, float]
"""Values by field name, such as `MoveX`, with the signs that the text uses."""

WORDS: dict[Tool, str] = {"move": "Move", "rotate": "Rot", "scale": "Scale"}
UNMOVED: Fields = {word + axis: float(word == "Scale") for word in WORDS.values() for axis in "XYZ"}

_FARTHEST, _LARGEST, _SMALLEST = 100, 1000, 1e-5
"""How far off a part may be, how large and how small, as multiples of the size of what carries it."""
_MOST_DEGREES = 3600
_UNKNOWN_SIZE = 100.0
"""The size that is taken for a Model without a mesh."""


class Fitting(ABC):
    """Something that is placed on a bone by a move, a turn about X, Y and Z, and a scale."""

    move_signs = turn_signs = (1, 1, 1)
    """Which fields run against their axis, or turn left-handed."""
    is_uniform = False
    """Whether all axes have one scale."""
    bone: str
    """The joint that the fields are measured from; "" for the root."""
    fields: Fields
    locked: Collection[str] = ()
    """The fields that cannot be edited here."""

    @property
    @abstractmethod
    def is_movable(self) -> bool:
        """Whether the fields have any effect."""

    @abstractmethod
    def transform(self, fields: Fields) -> Transform:
        """Return the transform that would place it on its bone if some fields were changed."""

    @abstractmethod
    def rehung(self, bone: str) -> dict[str, bytes]:
        """Return the new bytes of each file that must change to put it on another bone."""

    @abstractmethod
    def _files(self, fields: Fields) -> dict[str, bytes]:
        """Return the new bytes of each file that must change to set some fields."""

    @abstractmethod
    def _sizes(self) -> tuple[float, float]:
        """Return the size of what carries it, and its own at a scale of 1. An unknown one is 0."""

    @property
    @abstractmethod
    def _bone_at_rest(self) -> Doubles:
        """The (4, 4) matrix of the bone in the rest pose."""

    def edit(self, fields: Mapping[str, float]) -> dict[str, bytes]:
        """Return the new bytes of each file that must change to set some fields. Nothing is written."""
        for name in fields.keys() - UNMOVED.keys():
            raise SprueError(f"there is no field {name!r}", nearest_or_all(name, UNMOVED))
        changed = {name: value for name, value in fields.items() if value != self.fields[name]}
        for name, value in changed.items():
            self.check(name, value)
            if self.is_uniform and name.startswith("Scale"):
                changed = changed | dict.fromkeys(("ScaleX", "ScaleY", "ScaleZ"), value)
        return self._files(changed) if changed else {}

    def axes(self, tool: Tool, fields: Fields) -> Doubles:
        """Return the (4, 4) directions of a tool's handles on the bone."""
        return scaling(*self.move_signs) if tool == "move" else self.transform(fields).rotation

    def handles(self, tool: Tool, bone: Doubles, fields: Fields) -> Doubles:
        """Return the (4, 4) origin and axes of a tool's handles, given the bone's matrix."""
        return bone @ self.transform(fields).translation @ self.axes(tool, fields)

    def free_axes(self, tool: Tool) -> list[int]:
        """Return the axes that can be dragged. A turn about X or Y needs all three angles unlocked."""
        free = [index for index, axis in enumerate("XYZ") if WORDS[tool] + axis not in self.locked]
        return [axis for axis in free if axis == 2] if tool == "rotate" and len(free) < 3 else free

    def dragged(self, tool: Tool, axis: int | None, amount: float) -> Fields:
        """Return the fields that a drag changes. `amount` is units, degrees or a factor; no axis is all."""
        before = triple(self.fields, tool)
        is_all = axis is None or (tool == "scale" and self.is_uniform)
        chosen = np.ones(3, bool) if is_all else np.arange(3) == axis
        if tool == "move":
            after = before + chosen * amount
        elif tool == "scale":
            after = before * np.where(chosen, amount, 1)
        else:
            after = self.angles(self.turn(self.fields) @ rotation(axis or 0, amount), before)
        has_moved = ~np.isclose(after, before, rtol=1e-6, atol=1e-5 * (tool == "rotate"))
        rounded = fields_of(tool, after, 1 / self._bone_scale)
        return {name: rounded[name] for name, is_new in zip(rounded, has_moved, strict=True) if is_new}

    def turn(self, fields: Fields) -> Doubles:
        """Return the (4, 4) rotation that the three angles give."""
        x, y, z = triple(fields, "rotate") * self.turn_signs
        return rotation(0, x) @ rotation(1, y) @ rotation(2, z)

    def angles(self, turn: Doubles, near: Doubles) -> Doubles:
        """Return the (3,) angles, nearest to `near`, that give a rotation."""
        signs = np.multiply(self.turn_signs, (-1, 1, 1))  # to the signs of a link, and back
        return np.asarray(link_angles(turn, near * signs) * signs)

    def check(self, name: str, value: float) -> None:
        """Refuse a value that is out of all proportion, unless it is the default or nearer to it than now."""
        now, default = self.fields[name], UNMOVED[name]
        if name.startswith("Scale") and not value:
            raise SprueError("a scale cannot be 0", "to hide a part, take it off")
        if value != default and not self.is_movable:
            raise SprueError(
                f"{name} would have no effect, since the part has no bone", "give it a bone first"
            )
        if min(default, abs(now)) <= abs(value) <= max(default, abs(now)):
            return
        carrier, own = self._sizes()
        size, amount = carrier or _UNKNOWN_SIZE, abs(value) * self._bone_scale
        if name.startswith("Rot"):
            reason = f"is more than {_MOST_DEGREES // 360} whole turns" * (abs(value) > _MOST_DEGREES)
        elif name.startswith("Move"):
            reason = f"would put it over {_FARTHEST} times the model's size away" * (
                amount > _FARTHEST * size
            )
        elif (ratio := amount * (own / size or 1)) > _LARGEST:
            reason = f"would make it over {_LARGEST:,} times the model's size" * (abs(value) > 1)
        else:
            reason = f"would make it under 1/{1 / _SMALLEST:,.0f} of the model's size" * (ratio < _SMALLEST)
        if reason:
            known = f"the model measures {carrier:.3g}; " if carrier and "Rot" not in name else ""
            raise SprueError(f"{name} {value:g} {reason}", f"{known}look for a stray digit or exponent")

    @property
    def _bone_scale(self) -> float:
        return float(uniform_scale(self._bone_at_rest)) or 1.0


def triple(fields: Fields, tool: Tool) -> Doubles:
    """Return the (3,) values of a tool's fields."""
    return np.array([fields[WORDS[tool] + axis] for axis in "XYZ"])


def fields_of(tool: Tool, values: Doubles, unit: float = 1.0) -> Fields:
    """Name (3,) values as a tool's fields, rounded for people to read. `unit` is the model's, on the bone."""

    def rounded(value: float) -> float:
        magnitude = round(math.log10((unit if tool == "move" else abs(value)) or 1))
        return round(value, 2 if tool == "rotate" else 4 - min(magnitude, 0)) + 0.0

    return {WORDS[tool] + axis: rounded(value) for axis, value in zip("XYZ", values.tolist(), strict=True)}


def mesh_size(baker: Baker, path: str | None) -> float:
    """Return the longest side of a mesh file or of a description's mesh, or 0 if there is none."""
    mesh = baker.resolve(path).mesh if path else None
    return mesh.size if mesh else 0.0
