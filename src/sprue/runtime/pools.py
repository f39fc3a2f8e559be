"""Poses many instances on the crowd's kernel, while each stays an instance of its own.

Instances of one shape share a *pool*: a mixer for each of their parts, with a row for each of them. Their own
mixers then only view those rows. So what is played or set on an instance is there at once, and one call steps
them all. A change that needs other memory, such as a longer fade or a new outfit, gives an instance arrays of
its own again, and the next `sync` moves it to the pool that fits.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.core.arrays import Array, Doubles
from sprue.kernels.markers import Moment
from sprue.kernels.place import IDENTITY, UNPLACED, Links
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
        lists, roots = (
            np.where(self.is_drawn, np.int32(number), np.int32(-1)),
            top.matrices[:, 0].reshape(-1, 16),
        )
        shares = self.host is not None and self.bone is None
        return Cast(self.owners, lists, links, roots, not shares, self._led if shares else None)

    def _led(self, rows: Array) -> Mapping[str, Any]:
        """Return the morph weights that some rows take from the host whose skeleton they share."""
        if not (self.host and self.bone is None and (names := self.host.outfit.morph_names)):
            return {}
        theirs = self.mixers[0].parent_rows[rows]
        parts, plan = (
            [PartRows(mixer, theirs) for mixer in self.host.mixers],
            plan_by_name(self.host.outfit, names),
        )
        return dict(zip(names, morph_weights(plan, parts, self.host._led(theirs)).T, strict=True))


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

    def __init__(self) -> None:
        self.keeper = Keeper()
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
