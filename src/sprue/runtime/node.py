"""An instance's place in the scene graph: where it stands, and which instances are joined to it."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from sprue.animation.mixer import ONLY_ROW
from sprue.core import limits
from sprue.core.arguments import number, numbers, switch
from sprue.core.arrays import Array, Doubles, frozen
from sprue.core.errors import SprueError
from sprue.kernels.place import IDENTITY, UNPLACED, Links
from sprue.outfit.compose import Outfit
from sprue.runtime.attachment import Attachment
from sprue.runtime.context import Context

_FIRST = np.zeros(1, np.int32)


class Keeper:
    """Stands for the pools whose memory some instances use, and hears of each change to those."""

    def __init__(self) -> None:
        self.touched: set[Any] = set()
        """The instances that have changed by themselves since the pools last looked."""
        self.is_stale = False
        """Whether the pools have changed since they were last posed."""


class Node(Attachment):
    """The part of `Instance` that places it, and joins it to others."""

    keeper: Keeper | None = None

    def __init__(self, context: Context, outfit: Outfit) -> None:
        super().__init__(context, outfit.parts[0], None)
        self._outfit = outfit
        self.host: Self | None = None
        """The instance that it is joined to."""
        self.host_bone: str | None = None
        """The bone that `attach` was given."""
        self.joined: tuple[Self, ...] = ()
        """The instances that are joined to it."""
        self._placed, self._placement = UNPLACED, IDENTITY  # only a keeper changes them in place
        self._drawn = self._dirty = True

    @property
    def outfit(self) -> Outfit:
        """What it wears, and why."""
        return self._outfit

    @property
    def position(self) -> Doubles:
        """(3,): where it stands."""
        return frozen(self._placed["position"][0], float)

    @position.setter
    def position(self, value: ArrayLike) -> None:
        self._set("position", numbers(value, "position", (3,)))

    @property
    def facing(self) -> float:
        """Its turn about Y, in degrees."""
        return float(self._placed["facing"][0])

    @facing.setter
    def facing(self, value: float) -> None:
        self._set("facing", number(value, "facing"))

    @property
    def tilt(self) -> float:
        """Its turn about X in degrees, after the facing. The engine tilts by its camera angle."""
        return float(self._placed["tilt"][0])

    @tilt.setter
    def tilt(self, value: float) -> None:
        self._set("tilt", number(value, "tilt"))

    @property
    def scale(self) -> float:
        """A factor on the description's own scale."""
        return float(self._placed["scale"][0])

    @scale.setter
    def scale(self, value: float) -> None:
        self._set("scale", number(value, "scale", 0))

    @property
    def placement(self) -> Doubles:
        """(4, 4): an affine matrix that applies after position, tilt, facing and scale."""
        return frozen(self._placement.copy(), float) if self.keeper else self._placement

    @placement.setter
    def placement(self, value: ArrayLike) -> None:
        matrix = numbers(value, "placement", (4, 4))
        if not np.allclose(matrix[3], (0, 0, 0, 1)):
            raise SprueError(f"the last row of a placement must be 0 0 0 1, not {matrix[3]}", "transpose it")
        self._placement = frozen(matrix, float)
        self._place()

    @property
    def root_motion(self) -> bool:
        """Whether the travel of its clips moves `position` and `facing`, and not the pose. It can be set."""
        return self.mixer.moves is not None

    @root_motion.setter
    def root_motion(self, value: bool) -> None:
        self.mixer.set_root_motion(ONLY_ROW, switch(value, "root_motion"))
        self._mark_dirty()

    @property
    def root_delta(self) -> Doubles:
        """(3,): how far root motion moved `position` in the last update."""
        return np.zeros(3) if self.mixer.moves is None else self.mixer.moves[0, :3].copy()

    @property
    def root_turn(self) -> float:
        """By how many degrees root motion turned `facing` in the last update."""
        return 0.0 if self.mixer.moves is None else float(self.mixer.moves[0, 3])

    def attach(self, other: Self, bone: str | None, *, drawn: bool = True) -> None:
        """Join another instance at a joint, as `Attach … Link` does. A cycle or too long a chain raises.

        The bone "" is the root, and `None` shares the skeleton. `update` then advances the other too, while
        it keeps its own clips. One that is not `drawn` is left out of `walk`.
        """
        if not isinstance(other, Node):
            raise SprueError(f"only an instance can be attached, not {other!r}")
        hosts: list[Node] = [self]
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
        """Attach without the checks, for a caller who knows that `other` is free and the chain is sound."""
        other.mixer.set_parent(self.mixer, bone)
        other.host, other.host_bone, self.joined = self, bone, (*self.joined, other)
        other._mark_dirty()
        self.touch()

    def detach(self) -> None:
        """Leave the instance that it is joined to."""
        if self.host:
            self.host.joined = tuple(other for other in self.host.joined if other is not self)
            self.host, self.host_bone, self._drawn = None, None, True
            self.mixer.set_parent(None, None)
            self._mark_dirty()

    def walk(self) -> list[Self]:
        """Return the instance itself and everything that is joined to it: what to render or export."""
        return [self, *(node for other in self.joined if other._drawn for node in other.walk())]

    def copy(self) -> Self:
        """Return a copy of it and of all that is joined to it.

        The copy hangs on the same host, which does not list it, and so follows that only on its own `update`.
        """
        other = self._copy(None)
        other.keeper, other._placement = None, self.placement
        other.joined, other._dirty = tuple(node.copy() for node in self.joined), True
        for node in other.joined:
            node.host, node.mixer.parent = other, other.mixer
        return other

    @property
    def is_drawn(self) -> bool:
        """Whether its host's `walk` has it."""
        return self._drawn

    def touch(self) -> None:
        """Tell its keeper, if it has one, that it has changed."""
        if self.keeper:
            self.keeper.touched.add(self)

    def lend(self, keeper: Keeper | None, placement: Doubles | None = None) -> Array:
        """Keep `placement` in a keeper's (4, 4) memory, or else in its own. Returns its `PLACEMENT`."""
        if placement is not None:
            placement[:] = self._placement
        self.keeper, self._placement = keeper, self.placement if placement is None else placement
        return self._placed

    def _height(self) -> int:
        return 1 + max(other._height() for other in self.joined) if self.joined else 0

    def _set(self, name: str, value: ArrayLike) -> None:
        self._placed = self._placed.copy()
        self._placed[name] = value
        self._place()

    def _place(self) -> None:
        if self._placed is not UNPLACED or self._placement is not IDENTITY:
            self.mixer.place(ONLY_ROW, self._placed, self._links, self._placement)
        self._mark_dirty()

    @property
    def _links(self) -> Links:
        return self._outfit.parts[0].matrix[None], _FIRST

    def _mark_dirty(self) -> None:
        self._dirty = True
        if self.keeper:
            self.keeper.touched.add(self)
        for other in self.joined:
            other._mark_dirty()
