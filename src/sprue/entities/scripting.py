"""Runs the scripts of an Entity, and answers what they ask of it and of its parts."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import count
from typing import Any

from sprue.core.errors import SprueError
from sprue.core.layers import layer_index
from sprue.entities import playing, seeded_random
from sprue.entities.assembly import Assembly
from sprue.entities.data import DataHolder, TypeMismatchError
from sprue.entities.faults import fault
from sprue.entities.lua.marshal import Function, plain
from sprue.entities.part import Part
from sprue.entities.values import Value, as_typed, as_value
from sprue.entities.watches import Watch

HOLDER_REQUESTS = ("get", "set", "has")
ENTITY_REQUESTS = (*HOLDER_REQUESTS, "watch", "part", "has_part")
_ANIMATING = ("play", "set_layer", "set_layers", "turn_joint")
PART_REQUESTS = (*HOLDER_REQUESTS, *_ANIMATING, "entity", "variant", "set_variant")

_handles = count(1)


class Scripts:
    """The Lua side of one Entity. Scripts hold proxies, which work only within this Entity's calls."""

    __slots__ = ("_assembly", "_entity", "_proxies", "_registry", "_targets", "random")

    def __init__(self, assembly: Assembly) -> None:
        self._assembly, self._entity, self._registry = assembly, assembly.entity, assembly.registry
        self._proxies: dict[Part | None, tuple[int, object]] = {}
        self._targets: dict[int, Part | None] = {}
        self.random = seeded_random.Stream(assembly.seed, "math.random")

    def start(self, parts: Iterable[Part], on_spawn: Function | None) -> None:
        """Register the watches of some parts, run each part's `on_spawn`, and then the Object's."""
        scripted = [part for part in parts if part.model.watches or part.model.on_spawn]
        for part in scripted:
            for path, function in part.model.watches.items():
                self._watch(path, part, function, takes_self=True)
        for part in scripted:
            if part.model.on_spawn:
                self.run(part, part.model.on_spawn, (self.proxy(part),))
        if on_spawn:
            self.run(None, on_spawn, (self.proxy(None),))

    def call(self, part: Part, function: Function, arguments: Sequence[Any]) -> Value | bool | None:
        """Run a part's function for a Python caller."""
        given = [item if item is None or isinstance(item, bool) else as_value(item) for item in arguments]
        result = self.run(part, function, (self.proxy(part), *given), wanted=True)
        return result if result is None or isinstance(result, bool) else plain(result)

    def run(
        self,
        owner: Part | None,
        function: Function,
        arguments: Sequence[Any],
        fresh: bool = True,
        wanted: bool = False,
    ) -> Any:
        """Run a function with `Sandbox.call`. The watches that it adds end when `owner` is detached."""
        sandbox = self._registry.sandbox
        return sandbox.call(partial(self._answer, owner), function, arguments, fresh, wanted)

    def proxy(self, part: Part | None) -> object:
        """Return the Lua table that stands for a part or, given `None`, for the Entity."""
        if part not in self._proxies:
            handle, sandbox = next(_handles), self._registry.sandbox
            if part:
                of_class = sandbox.proxy_class(part.model, PART_REQUESTS, part.model.functions)
            else:
                of_class = sandbox.proxy_class(None, ENTITY_REQUESTS, {})
            self._proxies[part] = handle, sandbox.make_proxy(of_class, handle, (part or self._entity).name)
            self._targets[handle] = part
        return self._proxies[part][1]

    def forget(self, part: Part) -> None:
        """Invalidate the proxy of a part, in case a script has kept it."""
        if part in self._proxies:
            del self._targets[self._proxies.pop(part)[0]]

    def _watch(self, path: str, owner: Part | None, function: Function, takes_self: bool) -> None:
        """Add a Lua watch. One from a Model's `watch` table takes `self` before the value."""

        def deliver(value: Value, fresh: bool) -> bool:
            if owner and owner.detached:  # an earlier watch of the same change detached it
                return False
            self.run(owner, function, (self.proxy(owner), value) if takes_self else (value,), fresh=fresh)
            return True

        self._entity.watches.add(path, Watch(deliver, owner))

    def _answer(self, owner: Part | None, request: str, handle: Any, arguments: list[Any]) -> Any:
        if request == "random":
            return self.random.next(*arguments)
        if request in ("declare", "define"):
            raise SprueError("Models and Objects are declared as their file is read, not while the game runs")
        if handle not in self._targets:
            raise SprueError("this part has been detached, or belongs to another Entity")
        part, (first, second, third) = self._targets[handle], (*arguments, None, None, None)[:3]
        if request in HOLDER_REQUESTS:
            return self._of_data(part or self._entity, request, first, second)
        if request not in (PART_REQUESTS if part else ENTITY_REQUESTS):
            raise SprueError(f"{(part or self._entity).name} has no method {request!r}")
        if part:
            return self._of_part(part, request, first, second, third)
        return self._of_entity(owner, request, first, second)

    def _of_data(self, holder: DataHolder, request: str, path: Any, value: Any) -> Any:
        if request == "has":
            return path in holder
        if request == "get":
            if value is not None and path not in holder:
                return plain(value)
            return holder.variable(path).value
        if value is None:
            raise SprueError(
                f"cannot set {path!r} of {holder.name} to nil", "attributes are read with :get(name)"
            )
        try:
            holder.set(path, plain(value))
        except TypeMismatchError as error:
            registry = self._registry
            registry.warn([fault("type-mismatch", registry.sandbox.where(), error.message)])
            return False
        return True

    def _of_entity(self, owner: Part | None, request: str, name: Any, function: Any) -> Any:
        if request == "part":
            return self.proxy(self._assembly.named(name))
        if request == "has_part":
            return isinstance(name, str) and name in self._assembly.parts
        if not isinstance(function, Function):
            raise SprueError("the form is entity:watch(name, function(value) ... end)")
        self._watch(self._entity.watchable(name), owner, function, takes_self=False)
        return None

    def _of_part(self, part: Part, request: str, first: Any, second: Any, third: Any) -> Any:
        match request:
            case "entity":
                return self.proxy(None)
            case "play":
                return playing.play(part, first, second, third)
            case "variant":
                return part.variants.index(part.variant) + 1
            case "set_variant":
                part.set_variant(first if isinstance(first, str) else as_typed(first, int))
            case "set_layer":
                layer = layer_index(self._registry.resources.settings, first)
                part.instance.set_layers({**part.instance.layers, layer: second})
            case "set_layers":
                part.instance.set_layers(first)
            case "turn_joint":
                playing.turn_joint(part, first, second, third)
        return None
