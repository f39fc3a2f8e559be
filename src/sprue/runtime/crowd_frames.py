"""Keeps a crowd's wardrobe in step with the outfits that its members wear."""

import numpy as np

from sprue.core.arrays import least
from sprue.runtime.context import Context
from sprue.runtime.framer import Cast, Framer, Plan
from sprue.runtime.frustum import Frustum
from sprue.runtime.link_rows import CrowdRows
from sprue.runtime.members import MemberTable
from sprue.runtime.outfit_table import OutfitTable
from sprue.runtime.wardrobe import Wardrobe

_MOST_MESHES = 1024
"""When a crowd drops the outfits that nobody wears, a wardrobe of more meshes than this is started anew."""


class CrowdFrames:
    """Plans the frames of one crowd. It looks at an outfit only in the first frame in which that is worn."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self.framer = Framer(Wardrobe(context, rows_for_fixed=False))
        self._table: OutfitTable | None = None
        self._lists = np.zeros(0, np.int32)
        """For each outfit of the table, the number of its list in the wardrobe, or -1."""

    def plan(self, members: MemberTable, rows: CrowdRows, frustum: Frustum | None) -> Plan:
        """Return what `Framer.plan` makes of all the members."""
        wardrobe, table = self.framer.wardrobe, members.table
        is_stale = wardrobe.options is not self._context.outfits.options
        if is_stale or table is not self._table:
            if is_stale or len(wardrobe.meshes) > _MOST_MESHES:
                self.framer = Framer(wardrobe := Wardrobe(self._context, rows_for_fixed=False))
            wardrobe.clear_lists()
            self._table, self._lists = table, self._lists[:0]
        if len(self._lists) < len(table.outfits):
            self._lists = np.append(self._lists, np.full(len(table.outfits) - len(self._lists), -1, np.int32))
        lists = self._lists.take(members.outfit_numbers)
        if len(lists) and least(lists) < 0:
            new = np.unique(members.outfit_numbers[lists < 0])
            self._lists[new] = wardrobe.add([table.outfits[number] for number in new.tolist()])
            lists = self._lists.take(members.outfit_numbers)
        links = {path: (link, link.places) for path, link in rows.links.items()}
        return self.framer.plan([Cast(members.ids, lists, links, rows.top.rows["base"])], frustum)
