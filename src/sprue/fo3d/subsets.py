"""Selection of meshes and their subsets by number, as in the earliest engines.

A subset is the faces of a mesh that have one material.
"""

import re
from typing import NamedTuple

from sprue.model import parent_reference

EVERY = -1
MESH_NUMBER = re.compile("-1|[0-9]{1,9}")

_SELECTOR = re.compile(r"(-?[0-9]+)#(-?[0-9]+)#(.*)")
_OLD_PARENT = re.compile(r"parent(?:([0-9]{0,9})(?:-([0-9]{0,9}))?|_([^.]+))", re.IGNORECASE)


class Subset(NamedTuple):
    """The number of a mesh and of one of its subsets. Each counts from 0, or is `EVERY`."""

    mesh: int
    subset: int = EVERY
    name: str = ""
    """The word that gave the mesh's number. A drawable of that name comes first."""

    @classmethod
    def parse(cls, selector: str) -> "Subset | None":
        """Return the subset that a `selector` stands for, or `None` for the name of a drawable."""
        match = _SELECTOR.fullmatch(selector) if "#" in selector else None
        return cls(int(match[1]), int(match[2]), match[3]) if match else None

    @property
    def selector(self) -> str:
        """The subset's name in a link that is not yet baked. A drawable of this very name comes first."""
        return f"{self.mesh}#{self.subset}#{self.name}"

    def covers(self, mesh: int, materials: list[int], used: list[int]) -> bool:
        """Return whether the subset has every face of a drawable.

        The drawable has these `materials`, of those that are `used` by the mesh with this number.
        """
        # Engines that read through Assimp count only the used materials. Those before them counted all.
        material = used[self.subset] if 0 <= self.subset < len(used) else self.subset
        return self.mesh in (EVERY, mesh) and (self.subset == EVERY or materials == [material])

    def __str__(self) -> str:
        numbers = {"mesh": self.mesh, "subset": self.subset}
        return ", ".join(f"{what} {number}" for what, number in numbers.items() if number != EVERY) or "mesh"


def selector_name(selector: str) -> str:
    """Return what a message calls the selection of a `Mesh` directive."""
    return str(Subset.parse(selector) or f"drawable {selector!r}")


def parent_selector(name: str, *, numbered: bool) -> str | None:
    """Return the selector of what a `Parent` word copies: "" for the first drawable, `None` for a file.

    If `numbered`, the word may be in any letter case, and `Parent1-7` means subset 7 of mesh 1.
    """
    match = _OLD_PARENT.fullmatch(name) if numbered else None
    if not match:
        return parent_reference(name)
    mesh, subset, drawable = match.groups()
    if subset:
        return Subset(int(mesh or 0), int(subset)).selector
    return Subset(int(mesh), EVERY, mesh).selector if mesh else drawable or ""
