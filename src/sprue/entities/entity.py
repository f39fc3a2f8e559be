"""An Object as the game sees it: in a place, with its variants and random values fixed."""

import logging
from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from sprue.core.arrays import Floats
from sprue.core.errors import SprueError
from sprue.entities import aggregation, attaching, saves, seeded_random
from sprue.entities.assembly import Assembly
from sprue.entities.data import DataHolder, DataVariable, Variables
from sprue.entities.object_type import ObjectType
from sprue.entities.part import Part
from sprue.entities.scripting import Scripts
from sprue.entities.values import Flag, Quaternion, Value, Vector, as_typed
from sprue.entities.watches import Change, PythonWatch, Watches, raise_all

if TYPE_CHECKING:
    from sprue.entities.catalog import Catalog
    from sprue.runtime import Instance

_log = logging.getLogger("sprue")


class Entity(DataHolder):
    """`entity[path]` reads and sets an attribute. `entity["pod1.load"]` reaches one of a part's."""

    def __init__(self, catalog: "Catalog", declared: ObjectType, seed: int) -> None:
        self.name = declared.name
        self.catalog = catalog
        self.type = declared
        self.seed = seed
        self.differences: tuple[str, ...] = ()
        """If it was restored: how its Object has changed since the save."""
        self.flags = dict(declared.flags)
        self.own = dict(declared.own)
        """The values that it holds itself, and not in a part."""
        self._variables = dict(declared.variables)
        self.watches = Watches()
        self.scripts = Scripts(self)
        parts = {name: Part(self, name, part.model, part.at) for name, part in declared.parts.items()}
        self.frame = Assembly(catalog.context, parts, declared.top)
        for path in declared.drawn:
            if path in self.own:
                self.own[path] = seeded_random.drawn(seed, f"object/{path}", self.own[path])
            shares = [parts[sharer.name].own[path] for sharer in declared.sharers.get(path, ())]
            flag = self.flags.get(path)
            self._variables[path] = (
                aggregation.settle(path, flag, self.own.get(path), shares) if flag else shares[0]
            )
        self.scripts.start(parts.values(), declared.on_spawn)

    def __repr__(self) -> str:
        return f"<Entity {self.name}, seed {self.seed}>"

    @property
    def parts(self) -> Mapping[str, Part]:
        """By name: those of the Object in its order, then those attached since."""
        return MappingProxyType(self.frame.parts)

    @property
    def instance(self) -> "Instance":
        """The top part's. Its `walk()` gives all that is to be drawn."""
        return self.frame.top

    @property
    def values(self) -> Variables:
        """Every attribute, with totals made and overrides applied. Not to be changed."""
        return self._variables

    @property
    def position(self) -> Vector:
        return self.frame.position

    @position.setter
    def position(self, position: Any) -> None:
        self.frame.place(as_typed(position, Vector), self.orientation)

    @property
    def orientation(self) -> Quaternion:
        """(x, y, z, w)."""
        return self.frame.orientation

    @orientation.setter
    def orientation(self, orientation: Any) -> None:
        self.frame.place(self.position, as_typed(orientation, Quaternion))

    def update(self, seconds: float) -> None:
        """Advance the animation of every part. It runs no Lua."""
        self.frame.top.update(seconds)

    def watch(self, path: str, callback: Callable[[Value], object]) -> Callable[[], None]:
        """Call `callback` with each new value of an attribute. Returns what cancels that."""
        if not callable(callback):
            raise SprueError(f"a watch needs something to call, not {callback!r}")
        watch = PythonWatch(callback)
        self.watches.add(self.watchable(path), watch)
        return lambda: self.watches.drop(watch)

    def attach(
        self,
        model: str,
        at: str | None = None,
        *,
        name: str | None = None,
        flags: Mapping[str, str] | None = None,
    ) -> Part:
        """Add a Model as a part, or raise and change nothing.

        `flags` gives "Override", "Sum" or "Average" for each attribute that another part has too.
        """
        part, changes = attaching.attach(self, self.catalog.registry.model(model), at, name, flags)
        self._announce(changes)
        return part

    def detach(self, name: str) -> None:
        """Take away a part, and those that hang from it. Flags stay."""
        self._announce(attaching.detach(self, self.frame.named(name)))

    def collision_triangles(self) -> Floats:
        """(T, 3, 3): the posed collision meshes of all the parts."""
        none = np.zeros((0, 3, 3), np.float32)
        return np.concatenate([none, *(part.collision_triangles() for part in self.frame.parts.values())])

    def save(self) -> str:
        """JSON text, for `Library.restore`."""
        return saves.encode(saves.capture(self))

    def find(self, path: str) -> DataVariable | None:
        variable = self._variables.get(path)
        if variable is None:
            name, _, rest = path.partition(".")
            return self.frame.parts[name].find(rest) if name in self.frame.parts else None
        return variable

    def holders(self, path: str) -> list[Part]:
        """The parts that have an attribute."""
        return [part for part in self.frame.parts.values() if path in part._variables]

    def watchable(self, path: str) -> str:
        """Refuse a path that is not one of its own attributes."""
        if not isinstance(path, str) or path not in self._variables:
            self.variable(path)
            raise SprueError(
                f"{path!r} is a part's value", f"watch {path.partition('.')[2]!r}, which follows it"
            )
        return path

    def assign(self, table: Variables, path: str, variable: DataVariable) -> None:
        """Put a variable in `own`, or in a part's, and let the total and the watches follow."""
        before, table[path] = table.get(path), variable
        try:
            changes = self.settle([path])
        except SprueError:
            assert before  # only a total can fail, and it is made of what was there
            table[path] = before
            raise
        raise_all(self.watches.notify(changes))

    def settle(self, paths: Iterable[str]) -> list[Change]:
        """Work out some attributes again, all or none, and return those that changed."""
        settled = {path: self._settled(path) for path in paths}
        changes: list[Any] = []
        for path, variable in settled.items():
            before = self._variables.get(path)
            if variable is None:
                self._variables.pop(path, None)
                continue
            self._variables[path] = variable
            if before is None or before.value != variable.value:
                changes.append((path, variable.value))
        return changes

    def _settled(self, path: str) -> DataVariable | None:
        flag, before = self.flags.get(path), self._variables.get(path)
        shares = [part.own[path] for part in self.holders(path)]
        if flag is None:
            return shares[0] if shares else None
        return aggregation.settle(path, flag, self.own.get(path), shares, before.type if before else int)

    def _store(self, path: str, variable: DataVariable) -> None:
        flag = self.flags.get(path)
        if path not in self._variables:
            name, _, rest = path.partition(".")
            self.frame.parts[name]._store(rest, variable)
        elif flag is None:
            self.holders(path)[0]._store(path, variable)
        elif flag is Flag.OVERRIDE:
            self.assign(self.own, path, variable)
        else:
            example = "".join(f", as {part.name}.{path}" for part in self.holders(path)[:1])
            message = f"{path!r} is the {flag} of the parts of {self.name}, so it cannot be assigned"
            raise SprueError(message, f"set a part's value{example}")

    def _announce(self, changes: list[Change]) -> None:
        """The parts have changed for good by now, so a watch that fails is logged and not raised."""
        for failure in self.watches.notify(changes):
            if not isinstance(failure, SprueError):
                raise failure
            _log.warning("%s", failure)
