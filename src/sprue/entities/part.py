"""One live part of an Entity: a Model with its own values, variant and instance."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol

import numpy as np

from sprue.core.arrays import Floats
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.entities import seeded_random
from sprue.entities.attributes import EntityData, PartData
from sprue.entities.lua.marshal import Function
from sprue.entities.model_type import ModelType
from sprue.entities.registry import Registry
from sprue.entities.variants import Variant
from sprue.runtime import Context, Instance
from sprue.runtime.events import Listener

RunFunction = Callable[["Part", Function, Sequence[Any]], Any]
"""Runs a Lua function with a part as its `self`, and returns the result."""
EventListener = tuple[str, Callable[[], object]]


class PartOwner(Protocol):
    """What a part needs from the assembly that holds it."""

    entity: EntityData
    context: Context
    registry: Registry
    seed: int
    run_function: RunFunction

    def swap(self, part: "Part", variant: Variant) -> None:
        """Give a part a new instance, of another variant."""


class Part(PartData):
    """A Model in its place in an Entity. `part[path]` reads and sets an attribute."""

    __slots__ = (
        "_collision",
        "_owner",
        "at",
        "attached",
        "instance",
        "listeners",
        "model",
        "variant",
        "variants",
    )

    def __init__(
        self, owner: PartOwner, name: str, model: ModelType, at: str | None, attached: bool = False
    ) -> None:
        variables = model.variables
        if model.randoms:
            variables = variables | {
                path: seeded_random.resolved(owner.seed, f"part/{name}/{path}", variables[path])
                for path in model.randoms
            }
        PartData.__init__(self, owner.entity, name, variables)
        self._owner = owner
        self.model = model
        self.at = at
        self.attached = attached
        """Whether the part was added after the Entity was spawned."""
        self.variants = owner.registry.meshes(model).variants
        count = len(self.variants)
        number = seeded_random.integer(owner.seed, f"variant/{name}", 1, count) if count > 1 else 1
        self.variant = self.variants[number - 1]
        self.instance = Instance(owner.context, self.variant.model)
        self.listeners: tuple[EventListener, ...] = ()
        """What `on` has been given, for the instances of later variants too."""
        self._collision: Instance | None = None

    def __repr__(self) -> str:
        return f"<Part {self.name}: {self.model.name}>"

    @property
    def mesh(self) -> str | None:
        """The resource path of the present variant, or `None` if the Model has no mesh."""
        return self.variant.mesh

    def collision_triangles(self) -> Floats:
        """Return a new (T, 3, 3) float32 array: the posed collision mesh, where the Entity stands."""
        is_stale = self._collision is None or self._collision.host is not self.instance
        if is_stale and (model := self._owner.registry.meshes(self.model).collision):
            self._collision = Instance(self._owner.context, model)
            self.instance.attach(self._collision, None, drawn=False)
        batches = self._collision.batches if self._collision else ()
        return np.concatenate([np.zeros((0, 3, 3), np.float32), *(b.positions[b.triangles] for b in batches)])

    def call(self, function: str, *arguments: Any) -> Any:
        """Run the Lua function of this name in the part's Model, and return its result.

        Each argument is an attribute value, a bool or `None`. Raises `SprueError` if the Model has no such
        function or the part is detached, and `ContentError` if the script fails.
        """
        self._refuse_if_detached()
        if not isinstance(function, str) or function not in self.model.functions:
            hint = nearest_or_all(str(function), self.model.functions)
            raise SprueError(f"Model {self.model.name!r} has no function {function!r}", hint)
        return self._owner.run_function(self, self.model.functions[function], arguments)

    def on(self, event: str, callback: Callable[[], object]) -> None:
        """Call back when an update passes a named event, whichever variant the part has by then.

        Raises `SprueError` if no variant has the event, or if the part is detached.
        """
        self._refuse_if_detached()
        listener = Listener(callback)
        if not (isinstance(event, str) and any(event in each.model.events for each in self.variants)):
            self.variant.model.event_named(event)
        self.listeners += ((event, listener),)
        self.subscribe(self.listeners[-1:])

    def subscribe(self, listeners: Iterable[EventListener]) -> None:
        """Give the present instance those of some listeners whose event it has."""
        for event, callback in listeners:
            if event in self.variant.model.events:
                self.instance.on(callback, event=event)

    def set_variant(self, variant: int | str) -> None:
        """Switch to another mesh of the Model, which replaces `instance`.

        `variant` is a number from 1, or the end of a mesh's path. Raises `SprueError` if there is no such
        variant, if it lacks a bone that another part hangs from, or if the part is detached.
        """
        self._refuse_if_detached()
        known: dict[int | str, Variant] = dict(enumerate(self.variants, 1))
        known |= {name: each for each in reversed(self.variants) for name in _endings(each.mesh)}
        chosen = known.get(variant) if isinstance(variant, int | str) else None
        if chosen is None:
            paths = ", ".join(str(each.mesh) for each in self.variants)
            hint = f"give a number from 1 to {len(self.variants)}, or one of {paths}"
            raise SprueError(f"Model {self.model.name!r} has no variant {variant!r}", hint)
        if chosen is not self.variant:
            self._owner.swap(self, chosen)


def _endings(path: str | None) -> list[str]:
    steps = path.split("/") if path else []
    return ["/".join(steps[first:]) for first in range(len(steps))]
