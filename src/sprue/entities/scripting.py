"""Runs the scripts of an Entity, and gives them proxies for it, its parts and its `DataHolder`s."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any

from sprue.core.errors import SprueError
from sprue.entities import answers, seeded_random
from sprue.entities.assembly import Assembly
from sprue.entities.calls import ENTITY_CALLS, HOLDER_CALLS, PART_CALLS, RESERVED
from sprue.entities.data import DataHolder
from sprue.entities.lua.marshal import Function, plain
from sprue.entities.part import Part
from sprue.entities.values import Value, as_value
from sprue.entities.watches import Watch

_handles = count(1)
_MOST_ARGUMENTS = 5


class Scripts:
    """The Lua side of one Entity. Scripts hold proxies, which work only within this Entity's calls."""

    __slots__ = ("_assembly", "_entity", "_proxies", "_registry", "_targets", "keeper", "random")

    def __init__(self, assembly: Assembly, keeper: answers.PartKeeper) -> None:
        self._assembly, self._entity, self._registry = assembly, assembly.entity, assembly.registry
        self._proxies: dict[tuple[DataHolder, str], tuple[int, object]] = {}
        """The handle and the proxy of each holder, by its root and its path."""
        self._targets: dict[int, DataHolder] = {}
        self.keeper = keeper
        self.random = seeded_random.Stream(assembly.seed, "math.random")

    def start(self, parts: Iterable[Part], on_spawn: Function | None) -> None:
        """Register the watches of some parts, run each part's `on_spawn`, and then the Object's."""
        scripted = [part for part in parts if part.model.watches or part.model.on_spawn]
        self.add_watches(scripted)
        for part in scripted:
            self.run_on_spawn(part)
        if on_spawn:
            self.run(None, on_spawn, (self.proxy(self._entity),))

    def add_watches(self, parts: Iterable[Part]) -> None:
        """Register the watches that the Models of some parts declare."""
        for part in parts:
            for path, functions in part.model.watches.items():
                for function in functions:
                    self._watch(path, part, function, takes_self=True)

    def run_on_spawn(self, part: Part) -> None:
        """Run the `on_spawn` of a part's Model, unless another script has detached the part."""
        if part.model.on_spawn and not part.detached:
            self.run(part, part.model.on_spawn, (self.proxy(part),))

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

    def proxy(self, holder: DataHolder) -> object:
        """Return the Lua table that stands for the Entity, a part or another holder."""
        key = holder.root, holder.path
        if key in self._proxies:
            return self._proxies[key][1]
        handle, sandbox = next(_handles), self._registry.sandbox
        if isinstance(holder, Part):
            of_class = sandbox.proxy_class(holder.model, PART_CALLS, RESERVED, holder.model.functions)
        else:
            of_class = sandbox.proxy_class(holder is self._entity, self._calls(holder), RESERVED, {})
        proxy = sandbox.make_proxy(of_class, handle, holder.name)
        if not (isinstance(holder, Part) and holder.detached):  # its own `on_spawn` may have detached it
            self._proxies[key], self._targets[handle] = (handle, proxy), holder
        return proxy

    def forget(self, part: Part) -> None:
        """Invalidate the proxies of a part and of its holders, in case a script has kept them."""
        for key in [key for key in self._proxies if key[0] is part]:
            del self._targets[self._proxies.pop(key)[0]]

    @contextmanager
    def undone_on_failure(self) -> Iterator[None]:
        """On an error, put `math.random` back, and make the proxies that were forgotten valid again."""
        proxies, targets, random_calls = dict(self._proxies), dict(self._targets), self.random.count
        try:
            yield
        except BaseException:
            self._proxies |= proxies
            self._targets |= targets
            self.random.count = random_calls
            raise

    def _calls(self, holder: DataHolder) -> dict[str, int]:
        if isinstance(holder, Part):
            return PART_CALLS
        return ENTITY_CALLS if holder is self._entity else HOLDER_CALLS

    def _watch(self, path: str, owner: Part | None, function: Function, takes_self: bool) -> None:
        """Add a Lua watch. One from a Model's `watch` table takes `self` before the value."""

        def deliver(value: Value, fresh: bool) -> bool:
            if owner and owner.detached:  # an earlier watch of the same change detached it
                return False
            arguments = (self.proxy(owner), value) if owner and takes_self else (value,)
            self.run(owner, function, arguments, fresh=fresh)
            return True

        if not (owner and owner.detached):
            self._entity.watches.add(path, Watch(deliver, owner))

    def _listen(self, part: Part, event: Any, owner: Part | None, function: Any) -> None:
        """Answer `on(event, function)`. The function gets the part, until that or the `owner` is detached."""
        if not isinstance(function, Function):
            raise SprueError("the form is part:on(event, function(part) ... end)")

        def deliver() -> None:
            if not (part.detached or (owner and owner.detached)):
                self.run(owner, function, (self.proxy(part),))

        part.on(event, deliver)

    def _answer(self, owner: Part | None, request: str, handle: Any, arguments: list[Any]) -> Any:
        if request == "random":
            return self.random.next(*arguments)
        if request in ("declare", "define"):
            raise SprueError("Models and Objects are declared as their file is read, not while the game runs")
        holder = self._target(handle, request)
        padded: list[Any] = [*arguments, *[None] * _MOST_ARGUMENTS]
        first, second, third = padded[:3]
        if request in HOLDER_CALLS:
            result = answers.of_holder(self._registry, holder, request, first, second)
        elif isinstance(holder, Part) and request == "on":
            return self._listen(holder, first, owner, second)
        elif isinstance(holder, Part):
            result = answers.of_part(self._assembly, holder, request, padded)
        elif request != "watch":
            result = answers.of_entity(self._assembly, self.keeper, request, first, second, third)
        elif isinstance(second, Function):
            return self._watch(self._entity.watchable(first), owner, second, takes_self=False)
        else:
            raise SprueError("the form is entity:watch(name, function(value) ... end)")
        return self._with_proxies(result)

    def _target(self, handle: Any, request: str) -> DataHolder:
        """Return the holder that a request is made on, or raise if that is gone or has no such call."""
        holder = self._targets.get(handle)
        if holder is None:
            hint = "get it anew with entity:part(name), after a test with entity:has_part(name)"
            raise SprueError("this part or holder has been detached, or belongs to another Entity", hint)
        if request not in self._calls(holder):
            raise SprueError(f"{holder.name} has no method {request!r}")
        if holder is not holder.root and request != "has" and not any(holder):
            message = f"{holder.name} is gone, since the parts that had its values have been detached"
            raise SprueError(message, f'test with entity:has("{holder.path}") first')
        return holder

    def _with_proxies(self, result: Any) -> Any:
        if isinstance(result, dict):
            return {name: self._with_proxies(item) for name, item in result.items()}
        return self.proxy(result) if isinstance(result, DataHolder) else result
