"""Spawns and restores Entities, which share one Lua state and one runtime context."""

from numbers import Integral
from typing import Any

from sprue.core.errors import SprueError
from sprue.entities import restoring, saves
from sprue.entities.entity import Entity
from sprue.entities.object_type import ObjectType
from sprue.entities.registry import Registry
from sprue.entities.watched import watched_types
from sprue.runtime import Context


class Catalog:
    """Makes Entities from a tree's Lua files, as those were when its registry ran them."""

    def __init__(self, context: Context, registry: Registry | None = None) -> None:
        self.context = context
        self.registry = registry or Registry(context.resources)

    def spawn(self, name: str, seed: int = 0) -> Entity:
        """Create an Entity of an Object. One seed always gives the same variants and random values."""
        return Entity(self.context, self.registry, self.registry.object(name), _seed(seed))

    def preview(self, model: str, seed: int = 0) -> Entity:
        """Create an Entity whose only part is a Model. An attribute that it watches but lacks is zero."""
        declared = self.registry.model(model)
        around = ObjectType.around(declared, watched_types(self.registry, declared))
        return Entity(self.context, self.registry, around, _seed(seed))

    def restore(self, save: Any) -> Entity:
        """Create the Entity that `Entity.save` wrote, from its text, its bytes or its parsed JSON."""
        saved = saves.decode(save)
        entity = self.spawn(saved.object, saved.seed)
        restoring.restore(entity, saved)
        return entity


def _seed(seed: Any) -> int:
    if not isinstance(seed, (int, Integral)) or not -(2**63) <= int(seed) < 2**64:
        raise SprueError("a seed must be a whole number that fits in 64 bits")
    return int(seed)
