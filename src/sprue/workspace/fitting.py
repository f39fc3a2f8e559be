"""Turns a drag of an attachment's handles into the fields of its link, and those into edits of the text."""

from collections.abc import Mapping
from typing import Literal

import msgspec
import numpy as np

from sprue.assets.transforms import rotation, scaling
from sprue.baking import Baker
from sprue.core.arrays import Doubles
from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError
from sprue.fo3d import link_fields, placeholder_fields, set_link_fields
from sprue.model import Link
from sprue.model.links import Transform, accumulate, link_angles
from sprue.outfit.compose import Part

Tool = Literal["move", "rotate", "scale"]
Fields = dict[str, float]
"""Values by field name, such as `MoveX`, with the signs that a description uses."""

WORDS: dict[Tool, str] = {"move": "Move", "rotate": "Rot", "scale": "Scale"}
UNMOVED: Fields = {word + axis: float(word == "Scale") for word in WORDS.values() for axis in "XYZ"}

_DECIMALS = {"move": 4, "rotate": 2, "scale": 4}


class Fitting:
    """One attachment of an outfit, with the text that places it."""

    def __init__(self, baker: Baker, part: Part, parent: Part) -> None:
        if part.link is None:
            raise SprueError(f"{part.model.path} is not an attachment")
        self._baker, self._part = baker, part
        self.link = part.link
        self.description = baker.description(parent.model.path)
        self._written = next(link for link in self.description.links if link.source == self.link.source)
        self.locked = placeholder_fields(self.description, self._written) & {"Link", *UNMOVED}
        """The fields that come from a `%name%`, and so cannot be edited here."""
        fields = link_fields(self.link)
        self.fields: Fields = {name: float(fields[name]) or default for name, default in UNMOVED.items()}
        """The link's `Move`, `Rot` and `Scale`. A scale that is not set is 1."""

    def source(self, field: str) -> Source:
        """Return where a field is last set, or else where the link starts."""
        return self._written.set_by.get(field, (self.link.source,))[-1]

    def edit(self, fields: Mapping[str, float | str]) -> dict[str, bytes]:
        """Return the new bytes of each file that must change to set some fields. Nothing is written."""
        changed = {name: value for name, value in fields.items() if value != self.fields.get(name)}
        if any(name.startswith("Scale") and not value for name, value in changed.items()):
            raise SprueError("a scale cannot be 0", "the engine reads 0 as no scale at all")
        tree, flags = self._baker.tree, self._baker.settings.flags
        return set_link_fields(tree, self.description, self._written, changed, flags)

    def transform(self, fields: Fields) -> Transform:
        """Return the transform that would place the part on its bone if some fields were changed."""
        definition, part = self._part.model.definition, self._part
        roots = (definition.links[index] for index in part.roots)
        applied = [link for link in roots if link.layer not in part.suppressed]
        return accumulate([definition.default, self._with(fields), *applied])

    def handles(self, tool: Tool, bone: Doubles, fields: Fields) -> Doubles:
        """Return the (4, 4) origin and axes of a tool's handles, given the bone's matrix."""
        placed = self.transform(fields)
        if tool == "move":  # the engine negates MoveZ, so that arrow points the other way
            return bone @ placed.translation @ scaling(1, 1, -1)
        turned = accumulate([self._part.model.definition.default, self._with(fields)])
        return bone @ placed.translation @ (turned if tool == "rotate" else placed).rotation

    def free_axes(self, tool: Tool) -> list[int]:
        """Return the axes that can be dragged. A turn about X or Y needs all three angles unlocked."""
        free = [index for index, axis in enumerate("XYZ") if WORDS[tool] + axis not in self.locked]
        return [axis for axis in free if axis == 2] if tool == "rotate" and len(free) < 3 else free

    def dragged(self, tool: Tool, axis: int | None, amount: float) -> Fields:
        """Return the fields that a drag changes. `amount` is units, degrees or a factor; no axis is all."""
        names = [WORDS[tool] + letter for letter in "XYZ"]
        before = np.array([self.fields[name] for name in names])
        chosen = np.arange(3) == axis if axis is not None else np.ones(3, bool)
        if tool == "move":
            after = before + chosen * amount
        elif tool == "scale":
            after = before * np.where(chosen, amount, 1)
        else:
            after = link_angles(accumulate([self.link]).rotation @ rotation(axis or 0, amount), before)
        moved = zip(names, after.tolist(), np.abs(after - before) > 1e-5, strict=True)
        return {name: round(value, _DECIMALS[tool]) + 0.0 for name, value, has_moved in moved if has_moved}

    def _with(self, fields: Fields) -> Link:
        merged = self.fields | fields
        triples = {word.lower(): tuple(merged[word + axis] for axis in "XYZ") for word in WORDS.values()}
        return msgspec.structs.replace(self.link, **triples)
