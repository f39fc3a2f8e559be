"""A Model as it lives in one Entity."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from sprue.core.arrays import Floats
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.entities import seeded_random
from sprue.entities.data import DataHolder, DataVariable
from sprue.entities.model_type import ModelType
from sprue.entities.values import Flag, alike
from sprue.entities.variants import Variant
from sprue.runtime import Instance

if TYPE_CHECKING:
    from sprue.entities.entity import Entity


class Part(DataHolder):
    """Its values are its Model's, except where the Object overrides them. What it lacks is the Entity's."""

    __slots__ = ("_collision", "at", "attached", "entity", "instance", "model", "shape", "shapes")

    def __init__(
        self, entity: "Entity", name: str, model: ModelType, at: str | None, attached: bool = False
    ) -> None:
        self.name = name
        self.entity = entity
        self.model = model
        self.at = at
        self.attached = attached
        """Whether it came after the Entity was spawned."""
        self._variables = model.variables  # shared until one of them is set
        if model.randoms:
            self._variables = model.variables | {
                path: seeded_random.drawn(entity.seed, f"part/{name}/{path}", model.variables[path])
                for path in model.randoms
            }
        catalog = entity.catalog
        self.shapes = catalog.registry.shapes(model)
        variants = self.shapes.variants
        choice = (
            seeded_random.integer(entity.seed, f"variant/{name}", 1, len(variants))
            if len(variants) > 1
            else 1
        )
        self.shape = variants[choice - 1]
        self.instance = Instance(catalog.context, self.shape.model)
        self._collision: Instance | None = None

    def __repr__(self) -> str:
        return f"<Part {self.name}: {self.model.name}>"

    @property
    def mesh(self) -> str | None:
        """The resource path of its variant."""
        return self.shape.mesh

    @property
    def detached(self) -> bool:
        """Whether it has left its Entity."""
        return self.entity.frame.parts.get(self.name) is not self

    @property
    def own(self) -> dict[str, DataVariable]:
        """What it brings to the Entity, whatever the Object overrides. Not to be changed."""
        return self._variables

    @property
    def collision(self) -> Instance | None:
        """The collision mesh. It shares the visible mesh's skeleton, and is never drawn."""
        if self.shapes.collision and self._collision is None:
            self._collision = self.entity.catalog.context.instance(self.shapes.collision, None)
            self.instance.attach(self._collision, None, drawn=False)
        return self._collision

    def collision_triangles(self) -> Floats:
        """(T, 3, 3): the corners of the collision mesh as it is posed now, where the Entity stands."""
        batches = self.collision.batches if self.collision else ()
        return np.concatenate([np.zeros((0, 3, 3), np.float32), *(b.positions[b.triangles] for b in batches)])

    def call(self, function: str, *arguments: Any) -> Any:
        """Run one of its Model's functions, and return the result."""
        self._refuse_if_detached()
        if not isinstance(function, str) or function not in self.model.functions:
            hint = nearest_or_all(str(function), self.model.functions)
            raise SprueError(f"Model {self.model.name!r} has no function {function!r}", hint)
        return self.entity.scripts.call(self, self.model.functions[function], arguments)

    def set_variant(self, variant: int | str) -> None:
        """Take another of its Model's meshes, by number from 1 or by path. `instance` is then a new one."""
        self._refuse_if_detached()
        variants = self.shapes.variants
        known: dict[int | str, Variant] = dict(enumerate(variants, 1))
        known |= {name: shape for shape in reversed(variants) for name in _endings(shape.mesh)}
        shape = known.get(variant) if isinstance(variant, int | str) else None
        if shape is None:
            paths = ", ".join(str(shape.mesh) for shape in variants)
            hint = f"give a number from 1 to {len(variants)}, or one of {paths}"
            raise SprueError(f"Model {self.model.name!r} has no variant {variant!r}", hint)
        if shape is not self.shape:
            self.entity.frame.swap(self, shape)
            self._collision = None

    def find(self, path: str) -> DataVariable | None:
        mine = self._variables.get(path)
        return self.entity.values.get(path) if mine is None or self._is_overridden(path, mine) else mine

    def __iter__(self) -> Iterator[str]:
        return iter({**self._variables, **self.entity.values})

    def take(self, variables: dict[str, DataVariable]) -> None:
        """Replace `own`. The Entity's totals do not follow by themselves."""
        self._variables = variables

    def _is_overridden(self, path: str, mine: DataVariable) -> bool:
        own = self.entity.own.get(path)
        return own is not None and self.entity.flags[path] is Flag.OVERRIDE and alike(own.type, mine.type)

    def _refuse_if_detached(self) -> None:
        if self.detached:
            raise SprueError(f"part {self.name!r} has been detached")

    def _store(self, path: str, variable: DataVariable) -> None:
        self._refuse_if_detached()
        mine = self._variables.get(path)
        if mine is None or self._is_overridden(path, mine):
            self.entity._store(path, variable)
            return
        if self._variables is self.model.variables:
            self._variables = dict(self._variables)
        self.entity.assign(self._variables, path, variable)


def _endings(path: str | None) -> list[str]:
    steps = path.split("/") if path else []
    return ["/".join(steps[first:]) for first in range(len(steps))]
