"""Poses many instances on the crowd's kernel, while each stays an instance of its own.

Instances of one shape share a *pool*: a mixer for each of their parts, with a row for each of them. Their own
mixers then only view those rows. So what is played or set on an instance is there at once, and one call steps
them all. A change that needs other memory, such as a longer fade or a new outfit, gives an instance arrays of
its own again, and the next `sync` moves it to the pool that fits.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.core.arrays import Array, Doubles
from sprue.kernels.markers import Moment
from sprue.kernels.place import UNPLACED, Links
from sprue.runtime.framer import Cast
from sprue.runtime.instance import Instance
from sprue.runtime.morphs import morph_weights, plan_by_name
from sprue.runtime.node import Keeper
from sprue.runtime.request import PartRows

NO_OWNER = -1


class Pool:
    """The rows of some instances that wear one outfit, and hang on one joint of the rows of one `host`."""

    def __init__(self, first: Instance, host: "Pool | None", is_mirrored: bool, is_solo: bool) -> None:
        self.outfit, self.host, self.bone = first.outfit, host, first.host_bone
        self.is_mirrored = is_mirrored
        """Whether something outside their outfit mirrors them."""
        self.is_solo = is_solo
        """Whether time passes for them only in their own `update`."""
        self.mixers: list[Mixer] = []
        for part, own in zip(self.outfit.parts, first.parts, strict=True):
            above = (host.mixers[0] if host else None) if part.parent is None else self.mixers[part.parent]
            self.mixers.append(own.mixer.copy(above))
        self.instances: list[Instance | None] = [None]
        self.free = [0]
        self.moments: set[Moment] = set()
        """All that any of them has listened for."""
        self.owners: Array = np.full(1, NO_OWNER)
        self.is_drawn: Array = np.zeros(1, bool)
        self.placed: Array = UNPLACED.copy()
        self.placements: Doubles = np.eye(4)[None]
        """(n, 4, 4): each one's `Instance.placement`."""
        self.mixers[0].parent_rows = np.zeros(1, np.int32)

    @property
    def links(self) -> Links:
        """The transform that its description gives each instance."""
        return self.outfit.parts[0].matrix[None], np.zeros(len(self.owners), np.int32)

    def make_room(self, count: int, keeper: Keeper) -> None:
        """See to it that so many rows are free."""
        if count <= len(self.free):
            return
        old = len(self.instances)
        added = count - len(self.free) + old // 4
        rows, top_parents = np.append(np.arange(old), np.zeros(added, int)), self.mixers[0].parent_rows
        for mixer in self.mixers:
            mixer.take(rows)
            mixer.reserve()
            mixer.parent_rows = np.arange(len(rows), dtype=np.int32)
        self.mixers[0].parent_rows = top_parents[rows]
        self.placed, self.placements = self.placed[rows], self.placements[rows]
        self.owners = np.append(self.owners, np.full(added, NO_OWNER))
        self.is_drawn = np.append(self.is_drawn, np.zeros(added, bool))
        self.free = [*range(old + added - 1, old - 1, -1), *self.free]
        for row, instance in enumerate(self.instances):
            if instance:
                self.store(instance, row, keeper)
        self.instances += [None] * added

    def store(self, instance: Instance, row: int, keeper: Keeper) -> None:
        """Put an instance's state into a row, which it uses from then on."""
        for part, mixer in zip(instance.parts, self.mixers, strict=True):
            part.mixer.move_into(mixer, row)
        self.placed[row] = instance.lend(keeper, self.placements[row])[0]
        self.instances[row] = instance
        self.moments.update(moment for marker in instance.markers for moment in marker.moments)

    def release(self, row: int, keeper: Keeper) -> None:
        """Give the instance of a row its own memory again, unless another keeper has taken it."""
        if (instance := self.instances[row]) and instance.keeper is keeper:
            for part in instance.parts:
                part.mixer.move_out()
            instance.lend(None)
        self.instances[row], self.owners[row], self.is_drawn[row] = None, NO_OWNER, False
        self.free.append(row)

    def place(self, rows: Array, placements: Doubles) -> None:
        """Set the (k, 4, 4) `Instance.placement` of some rows."""
        self.placements[rows] = placements
        self.mixers[0].place(rows, self.placed, self.links, self.placements)

    def listeners(self) -> Iterator[tuple[int, Instance]]:
        """Yield the instances whose last step may have passed a marker, each after its owner."""
        passed = [self.mixers[0].tracks.passing(moment) for moment in self.moments]
        for row in np.unique(np.concatenate(passed)).tolist() if passed else ():
            if instance := self.instances[row]:
                yield int(self.owners[row]), instance

    def cast(self, number: int) -> Cast:
        """Return its instances as a frame takes them, given the number of their outfit's list."""
        rows, top = np.arange(len(self.owners), dtype=np.int32), self.mixers[0]
        links = {part.path: (mixer, rows) for part, mixer in zip(self.outfit.parts, self.mixers, strict=True)}
        lists = np.where(self.is_drawn, np.int32(number), np.int32(-1))
        roots = top.matrices[:, 0].reshape(-1, 16)
        shares = self.host is not None and self.bone is None
        return Cast(self.owners, lists, links, roots, not shares, self._led if shares else None)

    def _led(self, rows: Array) -> Mapping[str, Any]:
        """Return the morph weights that some rows take from the host whose skeleton they share."""
        if not (self.host and self.bone is None and (names := self.host.outfit.morph_names)):
            return {}
        theirs = self.mixers[0].parent_rows[rows]
        parts = [PartRows(mixer, theirs) for mixer in self.host.mixers]
        plan = plan_by_name(self.host.outfit, names)
        return dict(zip(names, morph_weights(plan, parts, self.host._led(theirs)).T, strict=True))
