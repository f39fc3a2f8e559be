"""Keeps trees of instances in the pools that fit them, and steps and frames those. `pool` explains them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from sprue.core.arrays import Floats
from sprue.kernels.place import IDENTITY
from sprue.runtime.context import Context
from sprue.runtime.events import Marker, passed
from sprue.runtime.frame import Frame
from sprue.runtime.framer import Framer
from sprue.runtime.frustum import Frustum
from sprue.runtime.instance import Instance
from sprue.runtime.node import Keeper
from sprue.runtime.pool import Pool
from sprue.runtime.wardrobe import Wardrobe


class _Home(NamedTuple):
    pool: Pool
    row: int


class _Guest(NamedTuple):
    """An instance that is to be in a pool."""

    instance: Instance
    pool: Pool
    owner: int
    is_drawn: bool


class Pools:
    """Keeps the instances of some *owners* in pools. An owner has a top instance and all that it carries."""

    def __init__(self, context: Context) -> None:
        self._context, self.keeper, self.threads = context, Keeper(), 1
        self._framer, self._lists = Framer(Wardrobe(context, rows_for_fixed=True)), dict[Hashable, int]()
        self.pools: dict[Hashable, Pool] = {}
        """Hosts come before what they carry."""
        self.solos: set[int] = set()
        """The owners that pools cannot advance, because something in them looks or moves by itself."""
        self.carried: set[int] = set()
        """The owners whose top instances hang on something, which updates and draws them in their place."""
        self._homes: dict[Instance, _Home] = {}
        self._owned: dict[int, list[Instance]] = {}

    def touched_owners(self) -> set[int]:
        """Return the owners that have changed since they were last given to `sync`."""
        homes = (self._homes.get(instance) for instance in self.keeper.touched)
        return {int(home.pool.owners[home.row]) for home in homes if home}

    @property
    def is_sparse(self) -> bool:
        """Whether most rows are free, so that it would pay to pool everything anew."""
        return sum(len(pool.free) for pool in self.pools.values()) > len(self._homes) + 1024

    def sync(self, tops: Mapping[int, Instance | None]) -> None:
        """Pool some owners as they are now. `None` lets an owner go."""
        guests, before = list[_Guest](), [each for owner in tops for each in self._owned.pop(owner, ())]
        for owner, top in tops.items():
            self.solos.discard(owner)
            self.carried.discard(owner)
            if top and top.host:
                self.carried.add(owner)
            elif top:
                if is_solo := any(_moves_by_itself(each) for each in _all_of(top)):
                    self.solos.add(owner)
                first = len(guests)
                guests += self._guests(top, None, owner, is_solo, True)
                self._owned[owner] = [guest.instance for guest in guests[first:]]

        wanted = {guest.instance: guest.pool for guest in guests}
        for instance in before:
            pool, row = self._homes[instance]
            if wanted.get(instance) is pool:
                pool.store(instance, row, self.keeper)
            else:
                pool.release(self._homes.pop(instance).row, self.keeper)
        for pool, count in Counter(
            guest.pool for guest in guests if guest.instance not in self._homes
        ).items():
            pool.make_room(count, self.keeper)
        for instance, pool, owner, is_drawn in guests:
            if instance not in self._homes:
                self._homes[instance] = _Home(pool, pool.free.pop())
                pool.store(instance, self._homes[instance].row, self.keeper)
            row = self._homes[instance].row
            pool.owners[row], pool.is_drawn[row] = owner, is_drawn
            pool.mixers[0].parent_rows[row] = self._homes[instance.host].row if instance.host else 0
        self.keeper.touched.clear()
        self.keeper.is_stale = True

    def repool(self, tops: Mapping[int, Instance]) -> None:
        """Put all the owners into new pools, which have no free rows."""
        self.sync(dict.fromkeys(tops))
        self.pools = {}
        self.sync(tops)

    def step(self, seconds: float, travel: Callable[[Pool, float], None] | None = None) -> list[Marker]:
        """Advance and pose all but the `solos`, and return the markers that were passed, by their owners.

        `travel` runs the clocks of a pool that has root motion, and moves its rows.
        """
        seconds, listeners = seconds * self._context.speed, list[tuple[int, Instance]]()
        for pool in (pool for pool in self.pools.values() if not pool.is_solo):
            top, *worn = pool.mixers
            if travel and top.moves is not None:
                travel(pool, seconds)
            top.step(0.0 if travel and top.moves is not None else seconds, self.threads)
            for mixer in worn:
                mixer.step(seconds, self.threads)
            listeners += pool.listeners() if seconds else ()
        self.keeper.is_stale = bool(self.solos)
        listeners.sort(key=lambda listener: listener[0])
        return [marker for _, each in listeners for marker, _ in passed(each.markers, each.mixer)]

    def frame(self, frustum: Frustum | None) -> Frame[Floats]:
        """Return a frame of all that is drawn, in which each wearer's id is its owner."""
        for mixer in [mixer for pool in self.pools.values() for mixer in pool.mixers if self.keeper.is_stale]:
            mixer.step(0.0, self.threads)
        self.keeper.is_stale = False
        if self._framer.wardrobe.options is not self._context.outfits.options:
            self._framer, self._lists = Framer(Wardrobe(self._context, rows_for_fixed=True)), {}
        casts = [pool.cast(self._list_of(pool)) for pool in self.pools.values() if pool.is_drawn.any()]
        return self._framer.frame(self._framer.plan(casts, frustum))

    def _list_of(self, pool: Pool) -> int:
        if (key := (pool.outfit.key, pool.is_mirrored)) not in self._lists:
            self._lists[key] = int(self._framer.wardrobe.add([pool.outfit], pool.is_mirrored)[0])
        return self._lists[key]

    def _guests(
        self, instance: Instance, host: Pool | None, owner: int, is_solo: bool, is_drawn: bool
    ) -> Iterator[_Guest]:
        """Yield an instance and all that is joined to it, hosts first. Pools that are lacking are made."""
        is_mirrored = instance.placement is not IDENTITY and bool(np.linalg.det(instance.placement) < 0)
        key = (
            instance.outfit.key,
            host,
            instance.host_bone,
            is_mirrored,
            is_solo,
            *(part.mixer.shape for part in instance.parts),
        )
        if key not in self.pools:
            self.pools[key] = Pool(instance, host, _is_mirrored(instance, host, is_mirrored), is_solo)
        yield _Guest(instance, self.pools[key], owner, is_drawn)
        for other in instance.joined:
            yield from self._guests(other, self.pools[key], owner, is_solo, is_drawn and other.is_drawn)


def _all_of(top: Instance) -> Iterable[Instance]:
    found = [top]
    for instance in found:
        found += instance.joined
    return found


def _moves_by_itself(instance: Instance) -> bool:
    return instance.mixer.steering is not None or (instance.root_motion and instance.host is not None)


def _is_mirrored(instance: Instance, host: Pool | None, by_placement: bool) -> bool:
    """Return whether an instance's placement and hosts mirror it."""
    if host is None:
        return by_placement
    top, joint = host.outfit.parts[0], instance.mixer.parent_joint
    by_host = (
        host.is_mirrored ^ top.fit.is_mirrored ^ bool(np.linalg.det(top.model.rig.rest_world[joint]) < 0)
    )
    return by_host ^ (
        instance.outfit.parts[0].fit.is_mirrored if instance.host_bone is None else by_placement
    )
