"""How the instances of an Entity's parts are joined, and where the whole stands."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from sprue.assets.transforms import compose
from sprue.core import limits
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.entities import poses
from sprue.entities.part import Part
from sprue.entities.values import IDENTITY, Quaternion, Vector, unit
from sprue.entities.variants import Variant, nothing

if TYPE_CHECKING:
    from sprue.runtime import Context, Instance

_ORIGIN = Vector(0.0, 0.0, 0.0)
_ROOT_JOINT = ""


class Assembly:
    """The top part carries the others. With no parts, the top is bare."""

    __slots__ = ("_context", "orientation", "parts", "position", "top")

    def __init__(self, context: "Context", parts: dict[str, Part], top: str | None) -> None:
        self._context = context
        self.parts = parts
        self.position, self.orientation = _ORIGIN, IDENTITY
        self.top: Instance = parts[top].instance if top else context.instance(nothing().model, None)
        for part in parts.values():
            self.join(part)

    def place(self, position: Vector, orientation: Quaternion) -> None:
        """Move the whole."""
        if not any(orientation):
            raise SprueError("a Quaternion of zeros is no orientation")
        self.top.placement = compose((*position, *unit(orientation), 1, 1, 1))
        self.position, self.orientation = position, orientation

    def check(self, at: object) -> None:
        """Refuse a place where one more part cannot go."""
        limits.ATTACHMENTS.check(len(self.parts) + 1, "the parts of an Entity")
        if at is None:
            return
        if not isinstance(at, str):
            raise SprueError(f"a place is text such as 'hull.Bay1', not {at!r}")
        name, dot, bone = at.partition(".")
        host = self.named(name)
        if dot:
            host.shape.model.joint_named(bone)
        limits.ATTACHMENT_DEPTH.check(len(self.above(host)), at)

    def named(self, name: object) -> Part:
        """A part, or a `SprueError` that suggests the nearest name."""
        if not isinstance(name, str) or name not in self.parts:
            raise SprueError(f"no part is named {name!r}", nearest_or_all(str(name), self.parts))
        return self.parts[name]

    def join(self, part: Part) -> None:
        """Put the free instance of one of `parts` in its place, which has been checked."""
        if part.at:
            host, _, bone = part.at.partition(".")
            self.parts[host].instance.carry(part.instance, bone or None)
        elif part.instance is not self.top:
            self.top.carry(part.instance, _ROOT_JOINT)

    def above(self, part: Part) -> list[Part]:
        """A part, its host, that one's host, and so on."""
        found = [part]
        while at := found[-1].at:
            found.append(self.parts[at.partition(".")[0]])
        return found

    def below(self, part: Part) -> list[Part]:
        """A part and all that hang from it, hosts first."""
        found = [part]
        for host in found:
            found += self.guests(host)
        return found

    def remove(self, parts: Iterable[Part]) -> None:
        """Take out parts, of which none is the top."""
        for part in parts:
            part.instance.detach()
            del self.parts[part.name]

    def swap(self, part: Part, shape: Variant) -> None:
        """Give a part another mesh, which goes on with as much of the old one's pose as it can."""
        guests = self.guests(part)
        for bone in filter(None, ((guest.at or "").partition(".")[2] for guest in guests)):
            shape.model.joint_named(bone)
        old, new = part.instance, self._context.instance(shape.model, None)
        poses.apply(poses.capture(old), new)
        part.shape, part.instance = shape, new
        if old is self.top:
            guests += [other for other in self.parts.values() if other.at is None and other is not part]
            self.top = new
            self.place(self.position, self.orientation)
        else:
            old.detach()
            self.join(part)
        for guest in guests:
            guest.instance.detach()
            self.join(guest)

    def guests(self, host: Part) -> list[Part]:
        """The parts that hang directly from one."""
        return [part for part in self.parts.values() if part.at and part.at.partition(".")[0] == host.name]
