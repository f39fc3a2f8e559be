"""A model with everything that it wears, placed in a scene, and perhaps joined to others."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation.mixer import ONLY_ROW
from sprue.assets.transforms import box_of
from sprue.core import limits
from sprue.core.arguments import number, numbers, switch
from sprue.core.arrays import Doubles, frozen
from sprue.core.errors import SprueError
from sprue.outfit.compose import LinkPath, Outfit
from sprue.runtime.attachment import Attachment
from sprue.runtime.batch import Batch, PartRows
from sprue.runtime.particles import Particle
from sprue.runtime.placement import root_matrices

if TYPE_CHECKING:
    from sprue.runtime.context import Context

_ORIGIN, _IDENTITY = frozen(np.zeros(3), float), frozen(np.eye(4), float)


class Figure(Attachment):
    """The body of an `Instance`, which adds playback to it."""

    def __init__(self, context: "Context", outfit: Outfit) -> None:
        super().__init__(context, outfit.parts[0].model)
        self.host: Self | None = None
        """The instance that it is joined to."""
        self.joined: tuple[Self, ...] = ()
        """The instances that are joined to it."""
        self._drawn = self._shadow = self._stale = True
        self._position, self._facing, self._tilt, self._scale = _ORIGIN, 0.0, 0.0, 1.0
        self._placement, self._placed = _IDENTITY, False
        self._worn: dict[LinkPath, Attachment] = {(): self}
        self._particles: dict[LinkPath, Particle] = {}
        self._batches: list[Batch] | None = None
        self._atlas = context.atlas
        self._outfit = outfit
        self._wear(outfit, self._build_attachments(outfit))

    @property
    def outfit(self) -> Outfit:
        """What it wears, and why."""
        return self._outfit

    @property
    def layers(self) -> dict[int, int]:
        """The values that are not zero, as they were given."""
        return dict(self.outfit.layers)

    @property
    def parts(self) -> list[Attachment]:
        """Itself and all its attachments, in the order of `outfit.parts`."""
        return list(self._worn.values())

    @property
    def children(self) -> list[Attachment]:
        """What its own links have attached."""
        return [attachment for attachment in self._worn.values() if attachment.parent is self]

    @property
    def particles(self) -> list[Particle]:
        """Its own and its attachments'."""
        return list(self._particles.values())

    @property
    def batches(self) -> list[Batch]:
        """What to draw for it and its attachments. They are rebuilt only when the composition changes."""
        if self._batches is None or self._atlas is not self.context.atlas:
            seats = self._seats()
            self._batches = [Batch(geometry, seats) for geometry in self.context.geometry(self.outfit)]
            self._atlas = self.context.atlas
        return list(self._batches)

    def bounds(self) -> Doubles:
        """(2, 3): tight around the faces that show now; zeros if none does."""
        posed = ((batch.positions, batch.ranges) for batch in self.batches)
        boxes = [box_of(positions[span.vertices]) for positions, ranges in posed for span in ranges]
        return box_of(np.array(boxes))

    @property
    def shadow(self) -> bool:
        """Whether it casts one. `DisableShadow` overrules the instance."""
        return self._shadow and self.model.definition.shadow

    @shadow.setter
    def shadow(self, value: bool) -> None:
        self._shadow = switch(value, "shadow")

    @property
    def position(self) -> Doubles:
        """(3,)."""
        return self._position

    @position.setter
    def position(self, value: ArrayLike) -> None:
        self._position = frozen(numbers(value, "position", (3,)), float)
        self._place()

    @property
    def facing(self) -> float:
        """Degrees about Y."""
        return self._facing

    @facing.setter
    def facing(self, value: float) -> None:
        self._facing = number(value, "facing")
        self._place()

    @property
    def tilt(self) -> float:
        """Degrees about X, outside the facing. The engine tilts models by its camera angle."""
        return self._tilt

    @tilt.setter
    def tilt(self, value: float) -> None:
        self._tilt = number(value, "tilt")
        self._place()

    @property
    def scale(self) -> float:
        """Multiplies the description's own."""
        return self._scale

    @scale.setter
    def scale(self, value: float) -> None:
        self._scale = number(value, "scale", 0)
        self._place()

    @property
    def placement(self) -> Doubles:
        """(4, 4): an affine matrix that applies after position, tilt, facing and scale."""
        return self._placement

    @placement.setter
    def placement(self, value: ArrayLike) -> None:
        matrix = numbers(value, "placement", (4, 4))
        if not np.allclose(matrix[3], (0, 0, 0, 1)):
            raise SprueError(f"the last row of a placement must be 0 0 0 1, not {matrix[3]}", "transpose it")
        self._placement = frozen(matrix, float)
        self._place()

    def attach(self, other: Self, bone: str | None, *, drawn: bool = True) -> None:
        """Join another instance at a joint, as `Attach … Link` does.

        The bone "" is the root, and `None` shares the skeleton. `update` then advances it too, while it
        keeps its own clips. One that is not `drawn` is left out of `walk`.
        """
        if not isinstance(other, Figure):
            raise SprueError(f"only an instance can be attached, not {other!r}")
        hosts: list[Figure] = [self]
        while host := hosts[-1].host:
            hosts.append(host)
        if other in hosts:
            raise SprueError(f"{other.model.path} cannot be attached to itself, or to what it carries")
        limits.ATTACHMENT_DEPTH.check(len(hosts) + other._height(), other.model.path)
        if bone is not None and bone != "":
            self.model.joint_named(bone)
        drawn = switch(drawn, "drawn")
        other.detach()
        self.carry(other, bone)
        other._drawn = drawn

    def carry(self, other: Self, bone: str | None) -> None:
        """As `attach`, for a caller who knows that `other` is free and makes no cycle or too long a chain."""
        other.mixer.set_parent(self.mixer, bone)
        other.host, self.joined = self, (*self.joined, other)
        other._mark_dirty()

    def detach(self) -> None:
        """Leave the instance that it is joined to."""
        if self.host:
            self.host.joined = tuple(other for other in self.host.joined if other is not self)
            self.host, self._drawn = None, True
            self.mixer.set_parent(None, None)
            self._mark_dirty()

    def walk(self) -> list[Self]:
        """Itself and everything that is joined to it: what to render or export."""
        return [self, *(figure for other in self.joined if other._drawn for figure in other.walk())]

    def _height(self) -> int:
        return 1 + max(other._height() for other in self.joined) if self.joined else 0

    def _build_attachments(self, outfit: Outfit) -> dict[LinkPath, Attachment]:
        """One for each part. Those whose link stays active are kept, unless a file was loaded anew."""
        cast: dict[LinkPath, Attachment] = {(): self}
        for part in outfit.parts[1:]:
            attachment, parent = self._worn.get(part.path), cast[part.path[:-1]]
            if not (attachment and attachment.model is part.model and attachment.parent is parent):
                attachment = Attachment(self.context, part.model, part.link, parent)
            cast[part.path] = attachment
        return cast

    def _wear(self, outfit: Outfit, cast: dict[LinkPath, Attachment]) -> None:
        if outfit.key != self._outfit.key:
            self._batches = None
        self._outfit, self._worn, old, self._particles = outfit, cast, self._particles, {}
        for part, attachment in zip(outfit.parts, cast.values(), strict=True):
            attachment.mixer.state["base"], attachment.mixer.state["link_speed"] = (
                part.matrix.ravel(),
                part.transform.speed,
            )
            for index in part.particles:
                path = (*part.path, index)
                self._particles[path] = old.get(path) or Particle(
                    part.model.definition.links[index], attachment
                )
        if self._placed:
            self._place()
        self._mark_dirty()

    def _place(self) -> None:
        root = root_matrices(
            self.outfit.parts[0].transform, self._position, self._facing, self._tilt, self._scale
        )
        self.mixer.state["base"], self._placed = (self._placement @ root).ravel(), True
        self._mark_dirty()

    def _seats(self) -> Callable[[], PartRows]:
        seats = [(attachment.mixer, ONLY_ROW) for attachment in self._worn.values()]

        def posed() -> PartRows:
            self._ensure_posed()
            return seats

        return posed

    def _pose(self, seconds: float | None) -> None:
        if self.host:
            self.host._ensure_posed()
        for attachment in self._worn.values():
            attachment.mixer.step(seconds)
        self._stale = False

    def _ensure_posed(self) -> None:
        if self._stale:
            self._pose(None)

    def _mark_dirty(self) -> None:
        self._stale = True
        for other in self.joined:
            other._mark_dirty()
