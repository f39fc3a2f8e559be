"""What an export is asked for."""

from dataclasses import dataclass
from typing import NamedTuple

from sprue.model import AnimationKey


class Tolerances(NamedTuple):
    """How far an export may stray from its subject to be smaller, as parts of a model's diagonal."""

    rebinding: float
    """How far dropping a `_bind` joint may move a vertex, in any pose."""
    keys: float
    """How far dropping the keys of one channel may move a vertex."""


EXACT, BUDGET = Tolerances(5e-4, 2e-5), Tolerances(2.5e-3, 2e-4)


@dataclass(frozen=True)
class ExportOptions:
    """The checked arguments of `sprue.export`, which describes them."""

    suffix: str = ".glb"
    only: AnimationKey | None = None
    """The only animation to write."""
    atlas: int | None = None
    lod: tuple[float, ...] | None = None
    max_texture: int | None = None
    in_place: bool = False
    all_layers: bool = False
    target: str | None = None
    loops: tuple[str, ...] | None = None

    @property
    def is_fbx(self) -> bool:
        """Whether the format is FBX, and not GLB."""
        return self.suffix == ".fbx"

    @property
    def ratios(self) -> tuple[float, ...]:
        """The part of the triangles that each file has."""
        return self.lod or (1.0,)

    @property
    def has_budget(self) -> bool:
        """Whether a small file matters more than an exact one."""
        return bool(self.atlas or self.lod or self.max_texture)

    @property
    def tolerances(self) -> Tolerances:
        """How far the files may stray from the subject."""
        return BUDGET if self.has_budget else EXACT

    @property
    def scales_groups(self) -> bool:
        """Whether visibility groups are hidden by scaling joints, and not by the visibility of nodes."""
        return self.all_layers or self.target is not None
