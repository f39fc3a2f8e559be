"""The earliest engines knew meshes and their materials by number, not by name."""

import re
from typing import NamedTuple

EVERY = -1
MESH_NUMBER = re.compile("-1|0|[1-9][0-9]{0,8}")


class Subset(NamedTuple):
    """Each number counts from 0, or is `EVERY`."""

    mesh: int
    material: int = EVERY

    @classmethod
    def parse(cls, selector: str) -> "Subset | None":
        """Read a `selector` back. The name of a drawable gives `None`."""
        match = re.fullmatch(r"(-?[0-9]+)#(-?[0-9]+)", selector) if "#" in selector else None
        return cls(int(match[1]), int(match[2])) if match else None

    @property
    def selector(self) -> str:
        """What stands for it in a link until that is baked. No name that is written can hold a `#`."""
        return f"{self.mesh}#{self.material}"

    def covers(self, mesh: int, materials: list[int]) -> bool:
        """Whether it has all the faces of a drawable, which is of this mesh and uses these materials."""
        return self.mesh in (EVERY, mesh) and (self.material == EVERY or materials == [self.material])

    def __str__(self) -> str:
        numbers = {"mesh": self.mesh, "subset": self.material}
        return ", ".join(f"{what} {number}" for what, number in numbers.items() if number != EVERY) or "mesh"


def selector_name(selector: str) -> str:
    """What to call the choice of a `Mesh` in a message."""
    return str(Subset.parse(selector) or f"drawable {selector!r}")
