"""Hands out Entities, which share one Lua state and one context."""

from numbers import Integral
from typing import TYPE_CHECKING, Any

from sprue.core.errors import SprueError
from sprue.entities import restoring, saves
from sprue.entities.entity import Entity
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.registry import Registry
from sprue.entities.scripting import ENTITY_REQUESTS, PART_REQUESTS

if TYPE_CHECKING:
    from sprue.runtime import Context


class Catalog:
    """The Lua files of a context's tree, as they were when it was made."""

    def __init__(self, context: "Context", registry: Registry | None = None) -> None:
        self.context = context
        self.registry = registry or Registry(context.resources)
        self._classes: dict[ModelType | None, object] = {}

    def spawn(self, name: str, seed: int = 0) -> Entity:
        """An Entity of an Object. One seed always gives the same variants and random values."""
        return Entity(self, self.registry.object(name), _seed(seed))

    def preview(self, model: str, seed: int = 0) -> Entity:
        """A Model on its own, as an Entity of one part. What it watches but lacks is an integer, 0."""
        return Entity(self, ObjectType.around(self.registry.model(model)), _seed(seed))

    def restore(self, save: Any) -> Entity:
        """The Entity that `Entity.save` wrote, from its text, its bytes or its parsed JSON."""
        saved = saves.decode(save)
        entity = self.spawn(saved.object, saved.seed)
        restoring.restore(entity, saved)
        return entity

    def lua_class(self, model: ModelType | None) -> object:
        """The methods of the proxies of a Model's parts or, for `None`, of Entities."""
        if model not in self._classes:
            methods = (PART_REQUESTS, model.functions) if model else (ENTITY_REQUESTS, {})
            self._classes[model] = self.registry.sandbox.make_class(*methods)
        return self._classes[model]


def _seed(seed: Any) -> int:
    if not isinstance(seed, (int, Integral)) or not -(2**63) <= int(seed) < 2**64:
        raise SprueError("a seed must be a whole number that fits in 64 bits")
    return int(seed)
