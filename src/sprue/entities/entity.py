"""A live Object: it has a place, and its variants and random values are fixed."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sprue.core.arrays import Floats
from sprue.core.errors import SprueError
from sprue.entities import saves, seeded_random
from sprue.entities.aggregation import aggregate
from sprue.entities.assembly import Assembly
from sprue.entities.attributes import EntityData, checked_flags
from sprue.entities.lua.marshal import Function
from sprue.entities.object_type import ObjectType
from sprue.entities.part import Part
from sprue.entities.registry import Registry
from sprue.entities.scripting import Scripts
from sprue.entities.values import Quaternion, Value, Vector, as_typed
from sprue.entities.watches import Change, Watch
from sprue.runtime import Context, Instance
from sprue.runtime.morphs import morph_named

_log = logging.getLogger("sprue")


class Entity(EntityData):
    """A spawned Object. `entity[path]` reads and sets an attribute, and `entity["pod1.load"]` a part's."""

    def __init__(self, context: Context, registry: Registry, declared: ObjectType, seed: int) -> None:
        super().__init__(declared.name, dict(declared.variables), dict(declared.own), dict(declared.flags))
        self.registry = registry
        self.type = declared
        self.seed = seed
        self.differences: tuple[str, ...] = ()
        """For a restored Entity, how the Lua files have changed since the save."""
        self.assembly = Assembly(self, declared, seed, context, registry, self._run_function)
        self.scripts = Scripts(self.assembly, self)
        parts = self._parts = self.assembly.parts
        for path in declared.random_paths:
            if path in self.own:
                self.own[path] = seeded_random.resolved(seed, f"object/{path}", self.own[path])
            shares = [parts[sharer.name].own[path] for sharer in declared.sharers.get(path, ())]
            flag = self.flags.get(path)
            self._variables[path] = aggregate(path, flag, self.own.get(path), shares) if flag else shares[0]
        self.scripts.start(parts.values(), declared.on_spawn)

    def __repr__(self) -> str:
        return f"<Entity {self.name}, seed {self.seed}>"

    @property
    def parts(self) -> Mapping[str, Part]:
        """The parts by name: those that the Object declares, in its order, then those attached since."""
        return MappingProxyType(self.assembly.parts)

    @property
    def instance(self) -> Instance:
        """The top part's instance, whose `walk()` gives every instance to draw."""
        return self.assembly.top

    @property
    def position(self) -> Vector:
        """Where the Entity stands. It can be set to any three numbers."""
        return self.assembly.position

    @position.setter
    def position(self, position: Any) -> None:
        self.assembly.place(as_typed(position, Vector), self.orientation)

    @property
    def orientation(self) -> Quaternion:
        """The Entity's rotation as (x, y, z, w). It can be set to any four numbers but all zeros."""
        return self.assembly.orientation

    @orientation.setter
    def orientation(self, orientation: Any) -> None:
        self.assembly.place(self.position, as_typed(orientation, Quaternion))

    def update(self, seconds: float) -> None:
        """Advance every part by `seconds`. The only Lua that runs is what listens for an event.

        If the top part has root motion, its clips move `position` and turn `orientation`.
        """
        if self.assembly.top.root_motion:
            self.assembly.travel(seconds)
        else:
            self.assembly.top.update(seconds)

    @property
    def morph_names(self) -> tuple[str, ...]:
        """The names of the morph targets of all the parts, each once."""
        return tuple(
            dict.fromkeys(name for part in self.parts.values() for name in part.instance.morph_names)
        )

    def set_morph(self, name: str, weight: float | None) -> None:
        """Call `Instance.set_morph` on each part that has the target. Raises `SprueError` if none has it."""
        known = {part.instance: part.instance.known_morphs for part in self.parts.values()}
        morph_named(name, self.name, [each for names in known.values() for each in names])
        for instance in (instance for instance, names in known.items() if name in names):
            instance.set_morph(name, weight)

    def set_tint(self, colour: ArrayLike | None) -> None:
        """Call `Instance.set_tint` on each part that the Entity has now."""
        for instance in self.instance.walk():
            instance.set_tint(colour)

    def watch(self, path: str, callback: Callable[[Value], object]) -> Callable[[], None]:
        """Call `callback` with each new value of the attribute `path`, and return a function that cancels it.

        Raises `SprueError` if `path` is not an attribute of the Entity itself.
        """
        if not callable(callback):
            raise SprueError(f"a watch needs something to call, not {callback!r}")

        def deliver(value: Value, _fresh: bool) -> bool:
            callback(value)
            return False

        self.watches.add(self.watchable(path), Watch(deliver, owner=deliver))
        return lambda: self.watches.drop(deliver)

    def part(self, name: str) -> Part:
        """Return the part `name`. Raises `SprueError`, with the nearest name, if there is none."""
        return self.assembly.named(name)

    def attach(
        self,
        model: str,
        at: str | None = None,
        *,
        name: str | None = None,
        flags: Mapping[str, str] | None = None,
    ) -> Part:
        """Add the Model named `model` as a part, and return the part.

        `at` is "part.Bone", or "part" to share that part's skeleton, or `None` for the origin. `name`
        defaults to the Model's. `flags` gives "Override", "Sum" or "Average" for each attribute that another
        part has too.

        Raises `SprueError`, and changes nothing, if an argument is wrong or the Model's `on_spawn` fails.
        """
        declared, before = self.registry.model(model), dict(self.values)
        name = declared.name if name is None else name
        self.assembly.check(name, at)
        new_flags = checked_flags(self, declared, name, {} if flags is None else flags)
        with self._undone_on_failure(), self.watches.muted():
            part = self.assembly.add(name, declared, at)
            self.flags.update(new_flags)
            self.recompute({**declared.variables, **new_flags})
            self.scripts.start([part], None)
        changes: list[Any] = [
            (p, v.value) for p, v in self.values.items() if p not in before or before[p].value != v.value
        ]
        self._announce(changes)
        return part

    def detach(self, name: str) -> None:
        """Remove the part `name` and those that hang from it. Flags stay.

        Raises `SprueError` if there is no such part, or if it is the top one.
        """
        part = self.assembly.named(name)
        if part.instance is self.instance:
            message = f"part {name!r} carries the rest of {self.name}, so it cannot be detached"
            raise SprueError(message, "change its variant, or spawn another Object")
        leaving = self.assembly.below(part)
        changes = self.recompute({path: None for other in leaving for path in other.own}, without=leaving)
        self.drop_parts(leaving)
        self._announce(changes)

    def drop_parts(self, parts: Iterable[Part]) -> None:
        """Remove parts with their watches, and leave the totals to a later `recompute`."""
        for part in parts:
            self.assembly.remove(part)
            self.watches.drop(part)
            self.scripts.forget(part)

    def collision_triangles(self) -> Floats:
        """Return a new (T, 3, 3) float32 array: the posed collision meshes of all the parts."""
        none = np.zeros((0, 3, 3), np.float32)
        return np.concatenate([none, *(part.collision_triangles() for part in self.parts.values())])

    def save(self) -> str:
        """Return the Entity as JSON text, for `Library.restore`. Lua's own variables are not saved."""
        return saves.encode(self.type, self.assembly, self.scripts.random.count)

    def _run_function(self, part: Part, function: Function, arguments: Sequence[Any]) -> Any:
        return self.scripts.call(part, function, arguments)

    def _announce(self, changes: list[Change]) -> None:
        """Run the watches after an attach or a detach. That is final, so a failed script is only logged."""
        for failure in self.watches.notify(changes):
            if not isinstance(failure, SprueError):
                raise failure
            _log.warning("%s", failure)

    @contextmanager
    def _undone_on_failure(self) -> Iterator[None]:
        """On an error, remove the new parts and put back all that they, or a script, may have changed."""
        tables: list[dict[str, Any]] = [self.flags, self.own, self.values]
        copies, old = [dict(table) for table in tables], set(self.parts.values())
        with (
            self.assembly.undone_on_failure(),
            self.watches.undone_on_failure(),
            self.scripts.undone_on_failure(),
        ):
            try:
                yield
            except BaseException:
                self.drop_parts([part for part in self.parts.values() if part not in old])
                for table, copy in zip(tables, copies, strict=True):
                    table.clear()
                    table.update(copy)
                raise
