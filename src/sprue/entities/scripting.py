"""What scripts can ask of an Entity and its parts."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

from sprue.core.errors import SprueError
from sprue.entities import draws, playing
from sprue.entities.data import DataHolder, TypeMismatchError
from sprue.entities.faults import fault
from sprue.entities.lua.crossing import Function, plain
from sprue.entities.part import Part
from sprue.entities.values import Value, as_typed, as_value
from sprue.entities.watches import Watch

if TYPE_CHECKING:
    from sprue.entities.entity import Entity

HOLDER_REQUESTS = ("get", "set", "has")
ENTITY_REQUESTS = (*HOLDER_REQUESTS, "watch", "part", "has_part")
PART_REQUESTS = (
    *HOLDER_REQUESTS,
    "entity",
    "play",
    "set_layer",
    "set_layers",
    "turn_joint",
    "variant",
    "set_variant",
)

_handles = count(1)


class Scripts:
    """The Lua side of one Entity. A script holds proxies, which work only in this Entity's own calls."""

    __slots__ = ("_entity", "_proxies", "_targets", "stream")

    def __init__(self, entity: "Entity") -> None:
        self._entity = entity
        self._proxies: dict[DataHolder, tuple[int, object]] = {}
        self._targets: dict[int, DataHolder] = {}
        self.stream = draws.Stream(entity.seed, "math.random")

    def start(self, parts: Iterable[Part], on_spawn: Function | None) -> None:
        """Register the watches of some parts' Models, then run their `on_spawn`, then an Object's."""
        scripted = [part for part in parts if part.model.watches or part.model.on_spawn]
        for part in scripted:
            for path, function in part.model.watches.items():
                self._entity.watches.add(path, Watch(partial(self._tell, part, function, True), part))
        for part in scripted:
            if part.model.on_spawn:
                self._run(part, part.model.on_spawn, self._proxy(part))
        if on_spawn:
            self._run(None, on_spawn, self._proxy(self._entity))

    def call(self, part: Part, function: Function, arguments: Sequence[Any]) -> Value | bool | None:
        """Run a part's function for a Python caller."""
        if self._entity.parts.get(part.name) is not part:
            raise SprueError(f"part {part.name!r} has been detached")
        given = [item if item is None or isinstance(item, bool) else as_value(item) for item in arguments]
        result = self._run(part, function, self._proxy(part), *given, wanted=True)
        return result if result is None or isinstance(result, bool) else plain(result)

    def forget(self, part: Part) -> None:
        """A proxy that a script has kept of this part stops working."""
        if part in self._proxies:
            del self._targets[self._proxies.pop(part)[0]]

    def _run(self, owner: Part | None, function: Function, *arguments: Any, **options: bool) -> Any:
        return self._entity.catalog.registry.sandbox.call(
            partial(self._answer, owner), function, *arguments, **options
        )

    def _tell(
        self, owner: Part | None, function: Function, with_self: bool, value: Value, fresh: bool
    ) -> None:
        if owner is None or self._entity.parts.get(owner.name) is owner:
            self._run(
                owner, function, *([self._proxy(owner)] if owner and with_self else []), value, fresh=fresh
            )

    def _proxy(self, target: DataHolder) -> object:
        if target not in self._proxies:
            catalog, handle = self._entity.catalog, next(_handles)
            of_class = catalog.lua_class(target.model if isinstance(target, Part) else None)
            self._proxies[target] = handle, catalog.registry.sandbox.make_proxy(of_class, handle, target.name)
            self._targets[handle] = target
        return self._proxies[target][1]

    def _answer(self, owner: Part | None, request: str, handle: Any, arguments: list[Any]) -> Any:
        if request == "random":
            return self.stream.next(*arguments)
        if request in ("declare", "define"):
            raise SprueError("Models and Objects are declared as their file is read, not while the game runs")
        target = self._targets.get(handle) if isinstance(handle, int) else None
        if target is None:
            raise SprueError("this part has been detached, or belongs to another Entity")
        if request not in (PART_REQUESTS if isinstance(target, Part) else ENTITY_REQUESTS):
            raise SprueError(f"{target.name} has no method {request!r}")
        first, second, third = [*arguments, None, None, None][:3]
        if request in HOLDER_REQUESTS:
            return self._of_data(target, request, first, second)
        if isinstance(target, Part):
            return self._of_part(target, request, first, second, third)
        return self._of_entity(owner, request, first, second)

    def _of_data(self, holder: DataHolder, request: str, path: Any, value: Any) -> Any:
        if request == "has":
            return path in holder
        if request == "get":
            if value is not None and path not in holder:
                return plain(value)
            return holder.variable(path).value
        try:
            holder.set(path, plain(value))
        except TypeMismatchError as error:
            registry = self._entity.catalog.registry
            registry.warn([fault("type-mismatch", registry.sandbox.where(), error.message)])
            return False
        return True

    def _of_entity(self, owner: Part | None, request: str, name: Any, function: Any) -> Any:
        entity = self._entity
        if request == "part":
            return self._proxy(entity.frame.named(name))
        if request == "has_part":
            return isinstance(name, str) and name in entity.parts
        if not isinstance(function, Function):
            raise SprueError("the form is entity:watch(name, function(value) ... end)")
        entity.watches.add(entity.watchable(name), Watch(partial(self._tell, owner, function, False), owner))
        return None

    def _of_part(self, part: Part, request: str, first: Any, second: Any, third: Any) -> Any:
        match request:
            case "entity":
                return self._proxy(self._entity)
            case "play":
                return playing.play(part, first, second, third)
            case "variant":
                return self._entity.catalog.registry.shapes(part.model).variants.index(part.shape) + 1
            case "set_variant":
                part.set_variant(first if isinstance(first, str) else as_typed(first, int))
            case "set_layer":
                playing.set_layer(part, first, second)
            case "set_layers":
                part.instance.set_layers(first)
            case "turn_joint":
                playing.turn_joint(part, first, second, third)
        return None
