"""The rows that some wearers of one outfit have, for each of its parts."""

import numpy as np

from sprue.animation.mixer import EVERY_ROW, Mixer
from sprue.core.arrays import Array
from sprue.core.errors import SprueError
from sprue.core.memory import memory_to
from sprue.outfit.compose import Outfit, Part
from sprue.runtime.context import Context
from sprue.runtime.link_rows import CrowdRows
from sprue.runtime.members import MemberTable
from sprue.runtime.request import PartRows


class GroupRows:
    """Follows some members through updates. A crowd keeps no rows for fixed parts, so this makes its own."""

    def __init__(
        self, context: Context, members: MemberTable, rows: CrowdRows, outfit: Outfit, ids: Array
    ) -> None:
        self._context = context
        self._members = members
        self._rows = rows
        self._outfit = outfit
        self._ids = ids
        self._parts: list[PartRows] = []
        self._dressings, self._steps = rows.dressings, -1

    def unposed(self) -> list[PartRows]:
        """Return the rows of each part. Raises `SprueError` if a member has gone, or has lost a part."""
        if self._dressings != self._rows.dressings:
            self._check()
            self._parts, self._dressings = [], self._rows.dressings
        if not self._parts:
            parts: list[PartRows] = []
            for part in self._outfit.parts:
                is_own = part.parent is not None and part.is_fixed
                parts.append(self._hung(part, parts[part.parent or 0]) if is_own else self._found(part))
            self._parts, self._steps = parts, -1
        return self._parts

    def posed(self) -> list[PartRows]:
        """Return the same, with their matrices up to date."""
        self._rows.ensure_posed()
        parts = self.unposed()
        if self._steps != self._rows.steps:
            for part, (mixer, _, _) in zip(self._outfit.parts, parts, strict=True):
                if part.is_fixed:
                    mixer.step(0.0)
            self._steps = self._rows.steps
        return parts

    def _found(self, part: Part) -> PartRows:
        link = self._rows.links[part.path]
        return PartRows(link, link.owners.searchsorted(self._ids))

    def _hung(self, part: Part, wearer: PartRows) -> PartRows:
        mixer = Mixer(self._context.packed_rig(part.model))
        with memory_to(
            f"pose {len(self._ids):,} of {part.model.path}", "use `crowd.frame()`, which needs less"
        ):
            mixer.take(np.full(len(self._ids), -1))
            mixer.reserve()
        mixer.set_parent(wearer.mixer, part.bone)
        mixer.set_links(EVERY_ROW, part.matrix)
        mixer.parent_rows = wearer.rows.astype(np.int32)
        return PartRows(mixer, np.arange(len(self._ids)))

    def _check(self) -> None:
        places, paths = self._rows.top.find(self._ids).rows, {part.path for part in self._outfit.parts}
        outfits = (outfit for _, outfit in self._members.by_number(places))
        if len(places) < len(self._ids) or not all(paths <= {part.path for part in o.parts} for o in outfits):
            raise SprueError("this group's members have changed", "read `crowd.groups` again")
