"""Selection of meshes and their materials by number, as in the earliest engines."""

import re
from typing import NamedTuple

EVERY = -1
MESH_NUMBER = re.compile("-1|0|[1-9][0-9]{0,8}")


class Subset(NamedTuple):
    """The number of a mesh and of one of its materials. Each counts from 0, or is `EVERY`."""

    mesh: int
    material: int = EVERY

    @classmethod
    def parse(cls, selector: str) -> "Subset | None":
        """Return the subset that a `selector` stands for, or `None` for the name of a drawable."""
        match = re.fullmatch(r"(-?[0-9]+)#(-?[0-9]+)", selector) if "#" in selector else None
        return cls(int(match[1]), int(match[2])) if match else None

    @property
    def selector(self) -> str:
        """The subset's name in a link that is not yet baked. No written name can hold its `#`."""
        return f"{self.mesh}#{self.material}"

    def covers(self, mesh: int, materials: list[int]) -> bool:
        """Return whether the subset has every face of a drawable of this mesh with these materials."""
        return self.mesh in (EVERY, mesh) and (self.material == EVERY or materials == [self.material])

    def __str__(self) -> str:
        numbers = {"mesh": self.mesh, "subset": self.material}
        return ", ".join(f"{what} {number}" for what, number in numbers.items() if number != EVERY) or "mesh"


def selector_name(selector: str) -> str:
    """Return what a message calls the selection of a `Mesh` directive."""
    return str(Subset.parse(selector) or f"drawable {selector!r}")
