"""Many Entities that are placed, updated and drawn together, on the crowd's kernel."""

from collections.abc import Iterable, Iterator
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike

from sprue.core import limits
from sprue.core.arguments import number, one_or_each, several, whole, wrong
from sprue.core.arrays import Array, Doubles, Floats
from sprue.core.errors import SprueError
from sprue.entities.assembly import placements_of, travelled
from sprue.entities.entity import Entity
from sprue.runtime import Context, Frame, Frustum
from sprue.runtime.dressed_crowd import Ids
from sprue.runtime.events import Outbox
from sprue.runtime.frustum import frustum_of
from sprue.runtime.members import places_of
from sprue.runtime.pool import NO_OWNER, Pool
from sprue.runtime.pools import Pools

_fleets: WeakValueDictionary[int, "Fleet"] = WeakValueDictionary()
"""The fleet of each Entity that is in one, by the Entity's `id`. A fleet keeps its Entities alive."""


class Fleet:
    """Entities that one call moves, one updates and one draws. `Library.fleet` makes one.

    Each stays an Entity, with its attributes, scripts and parts, and may be changed as before. It has an id
    here, as a member of a crowd has. `which` is an id or ids, and `None` is everyone.
    """

    def __init__(self, context: Context, entities: Iterable[Entity] = ()) -> None:
        self.context = context
        self._entities: dict[int, Entity] = {}
        self._ids, self._next_id = np.zeros(0, np.int64), 0
        self._stances, self._rows, self._free = np.zeros((0, 7)), np.zeros(0, np.intp), list[int]()
        """Each Entity's `Assembly.stance`, its row there in the order of ids, and the unused rows."""
        self._pools, self._outbox = Pools(context), Outbox()
        self.add(entities)

    def __repr__(self) -> str:
        return f"<Fleet of {len(self)}>"

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[Entity]:
        return iter(self.entities)

    def __getitem__(self, which: int) -> Entity:
        """Return the Entity that has an id."""
        return self._entities[self._ids.item(self._places(whole(which, "the id", 0, 2**62))[0])]

    @property
    def ids(self) -> Array:
        """(n,) int64: the Entities' ids, rising. An id is never used again."""
        return self._ids.copy()

    @property
    def entities(self) -> list[Entity]:
        """The Entities, in the order of `ids`."""
        return list(self._entities.values())

    @property
    def threads(self) -> int:
        """How many threads `update` uses; 1 at first."""
        return self._pools.threads

    @threads.setter
    def threads(self, value: int) -> None:
        self._pools.threads = whole(value, "threads", 1, limits.THREADS.most)

    def add(self, entities: Entity | Iterable[Entity]) -> Array:
        """Add an Entity or several, and return their ids. One that is in a fleet raises `SprueError`."""
        given = [entities] if isinstance(entities, Entity) else several(entities, "entities")
        for entity in given:
            if not isinstance(entity, Entity) or entity.assembly.context is not self.context:
                raise wrong(
                    entity, "each of `entities`", "an Entity of the fleet's library", "`spawn` makes one"
                )
            if id(entity) in _fleets:
                raise SprueError(f"{entity!r} is in a fleet already", "remove it from that one first")
        if len({*map(id, given)}) < len(given):
            raise SprueError("`entities` has an Entity twice")
        self._sync()
        self._make_room(len(given))
        ids, rows = self._next_id + np.arange(len(given)), [self._free.pop() for _ in given]
        self._ids, self._rows = np.append(self._ids, ids), np.append(self._rows, np.array(rows, np.intp))
        self._next_id += len(given)
        for owner, entity, row in zip(ids.tolist(), given, rows, strict=True):
            self._stances[row] = entity.assembly.stance
            self._entities[owner] = entity
            entity.assembly.stance = self._stances[row]
            _fleets[id(entity)] = self
        self._sync(ids.tolist())
        return ids

    def remove(self, which: ArrayLike) -> None:
        """Take Entities out. They go on by themselves, as they were."""
        if which is None:
            raise SprueError("`remove` needs ids", "to remove everyone, give `fleet.ids`")
        places = self._places(which)
        gone, self._free = self._ids[places].tolist(), self._free + self._rows[places].tolist()
        for entity in map(self._entities.pop, gone):
            entity.assembly.stance = entity.assembly.stance.copy()
            del _fleets[id(entity)]
        self._ids, self._rows = np.delete(self._ids, places), np.delete(self._rows, places)
        self._sync(gone)

    def place(
        self, position: ArrayLike | None = None, orientation: ArrayLike | None = None, *, which: Ids = None
    ) -> None:
        """Set the `position` and the `orientation` of some Entities, each to one value or to one for each.

        `None` keeps a value. A wrong argument raises a `SprueError`, and changes nothing.
        """
        places = self._places(which)
        stances = self._stances[self._rows[places]]
        if position is not None:
            stances[:, :3] = one_or_each(position, "position", len(places), (3,))
        if orientation is not None:
            stances[:, 3:] = one_or_each(orientation, "orientation", len(places), (4,))
            if not stances[:, 3:].any(1).all():
                raise SprueError("a Quaternion of zeros is no orientation")
        self._sync()
        self._stances[self._rows[places]] = stances
        is_moved = np.zeros(len(self), bool)
        is_moved[places] = True
        for pool in (pool for pool in self._pools.pools.values() if not pool.host):
            rows, theirs = self._owners_in(pool)
            self._show(pool, rows[is_moved[theirs]], theirs[is_moved[theirs]])
        for owner in self._pools.carried & {*self._ids[places].tolist()} if self._pools.carried else ():
            self._entities[owner].position = self._entities[owner].position
        self._pools.keeper.is_stale = True

    def positions(self, which: Ids = None) -> Doubles:
        """Return (k, 3): where each Entity stands."""
        return self._stances[self._rows[self._places(which, repeats=True)], :3]

    def orientations(self, which: Ids = None) -> Doubles:
        """Return (k, 4): how each Entity is turned."""
        return self._stances[self._rows[self._places(which, repeats=True)], 3:]

    def update(self, seconds: float) -> None:
        """Do `Entity.update` for everyone. Then call back for the events that they have passed."""
        seconds = number(seconds, "the time step", 0)
        self._sync()
        markers = self._pools.step(seconds, self._travel)
        self._outbox.due += [
            (self._entities[owner].update, (seconds,)) for owner in sorted(self._pools.solos)
        ]
        self._outbox.due += [(marker, ()) for marker in markers]
        self._outbox.deliver()

    def frame(self, camera: Frustum | ArrayLike | None = None) -> Frame[Floats]:
        """Return all that an engine draws, as `Crowd.frame` does. Each part is culled by itself."""
        frustum = frustum_of(camera)
        self._sync()
        return self._pools.frame(frustum)

    def _places(self, which: Ids, *, repeats: bool = False) -> Array:
        return places_of(which, self._ids, self._next_id, "fleet", repeats=repeats)

    def _make_room(self, count: int) -> None:
        """See to it that so many rows of the stances are free."""
        if count > len(self._free):
            old = len(self._stances)
            self._stances = np.pad(self._stances, ((0, count + old // 4), (0, 0)))
            self._free += range(len(self._stances) - 1, old - 1, -1)
            for entity, row in zip(self._entities.values(), self._rows.tolist(), strict=True):
                entity.assembly.stance = self._stances[row]

    def _sync(self, more: Iterable[int] = ()) -> None:
        """Pool anew the Entities that have changed by themselves, and some more."""
        pools = self._pools
        landed = (
            owner for owner in pools.carried if owner in self._entities and not self[owner].instance.host
        )
        if owners := {*more, *pools.touched_owners(), *landed}:
            pools.sync(
                {
                    owner: self._entities[owner].instance if owner in self._entities else None
                    for owner in sorted(owners)
                }
            )
            if pools.is_sparse:
                pools.repool({owner: entity.instance for owner, entity in self._entities.items()})

    def _owners_in(self, pool: Pool) -> tuple[Array, Array]:
        """Return the rows of a pool that are in use, and the places of their Entities."""
        rows = np.flatnonzero(pool.owners != NO_OWNER)
        return rows, self._ids.searchsorted(pool.owners[rows])

    def _show(self, pool: Pool, rows: Array, places: Array) -> None:
        """Put some rows of a pool of top instances where the stances of their Entities say."""
        pool.place(rows, placements_of(self._stances[self._rows[places]]))

    def _travel(self, pool: Pool, seconds: float) -> None:
        """Run the clocks of a pool that has root motion, and move its Entities."""
        (rows, places), top = self._owners_in(pool), pool.mixers[0]
        moves = top.travel(seconds, pool.placed.copy(), pool.links)[rows]
        pivots, own = pool.placed["position"][rows] + pool.outfit.parts[0].matrix[:3, 3], self._rows[places]
        self._stances[own] = travelled(self._stances[own], pivots, moves[:, :3], moves[:, 3])
        self._show(pool, rows, places)
