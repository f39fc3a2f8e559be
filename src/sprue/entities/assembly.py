"""The parts of an Entity, joined at their bones and placed in the world."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from sprue.assets.quaternions import product, turned
from sprue.assets.transforms import compose, normalised
from sprue.core import limits
from sprue.core.arrays import Doubles, frozen
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.entities import poses
from sprue.entities.attributes import EntityData
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType, bone_of, check_part_name, host_of
from sprue.entities.part import Part, RunFunction
from sprue.entities.registry import Registry
from sprue.entities.values import IDENTITY, ORIGIN, Quaternion, Vector, unit
from sprue.entities.variants import Variant, empty_variant
from sprue.runtime import Context, Instance

_ROOT_JOINT = ""
_UNMOVED = frozen([*ORIGIN, *IDENTITY], float)


class Assembly:
    """A tree of parts, whose `top` instance carries all the others. With no parts, `top` has no mesh."""

    def __init__(
        self,
        entity: EntityData,
        declared: ObjectType,
        seed: int,
        context: Context,
        registry: Registry,
        run_function: RunFunction,
    ) -> None:
        self.entity, self.seed, self.run_function = entity, seed, run_function
        self.context, self.registry = context, registry
        self.stance: Doubles = _UNMOVED
        """(7,): the position and the orientation. In a fleet it views that fleet's table."""
        self._kept_poses: list[dict[Instance, poses.Pose]] = []
        self.parts = {name: Part(self, name, part.model, part.at) for name, part in declared.parts.items()}
        top = declared.top
        self.top = self.parts[top].instance if top else Instance(context, empty_variant().model)
        for part in self.parts.values():
            self._join(part)

    @property
    def position(self) -> Vector:
        """Where it stands."""
        return Vector(*self.stance[:3].tolist())

    @property
    def orientation(self) -> Quaternion:
        """How it is turned."""
        return Quaternion(*self.stance[3:].tolist())

    def place(self, position: Vector, orientation: Quaternion) -> None:
        """Move and turn the whole assembly."""
        if not any(orientation):
            raise SprueError("a Quaternion of zeros is no orientation")
        self.top.placement = compose((*position, *unit(orientation), 1, 1, 1))
        self.stance = np.empty(7) if self.stance is _UNMOVED else self.stance
        self.stance[:] = *position, *orientation

    def travel(self, seconds: float) -> None:
        """Update the top instance, and make its root motion that of the whole assembly."""
        top = self.top
        position, facing = top.position, top.facing
        with top.updating(seconds):
            # `look` and `move` decide the facing, so a steered instance keeps its turn for itself.
            degrees, facing = (0.0, top.facing) if top.steered else (top.root_turn, facing)
            pivot = position + top.outfit.parts[0].matrix[:3, 3]
            stance = travelled(self.stance, pivot, top.root_delta, np.array(degrees)).tolist()
            top.position, top.facing = position, facing
            self.place(Vector(*stance[:3]), Quaternion(*stance[3:]))

    def named(self, name: object) -> Part:
        """Return a part, or raise a `SprueError` that suggests the nearest name."""
        if not isinstance(name, str) or name not in self.parts:
            raise SprueError(f"no part is named {name!r}", nearest_or_all(str(name), self.parts))
        return self.parts[name]

    def children(self, host: Part) -> list[Part]:
        """Return the parts that hang directly from `host`."""
        return [part for part in self.parts.values() if host_of(part.at) == host.name]

    def above(self, part: Part) -> list[Part]:
        """Return a part, its host, that host's host, and so on."""
        found = [part]
        while host := host_of(found[-1].at):
            found.append(self.parts[host])
        return found

    def below(self, part: Part) -> list[Part]:
        """Return a part and all that hang from it, hosts first."""
        found = [part]
        for host in found:
            found += self.children(host)
        return found

    def check(self, name: str, at: object) -> None:
        """Raise a `SprueError` unless a part of this name can be added at this place."""
        check_part_name(name)
        if name in self.parts:
            message = f"{self.entity.name} has a part named {name!r} already"
            raise SprueError(message, "give the new one another name=")
        limits.ATTACHMENTS.check(len(self.parts) + 1, "the parts of an Entity")
        if at is None:
            return
        if not isinstance(at, str):
            raise SprueError(f"a place is text such as 'hull.Bay1', not {at!r}")
        host_name, dot, bone = at.partition(".")
        host = self.named(host_name)
        if dot:
            host.variant.model.joint_named(bone)
        limits.ATTACHMENT_DEPTH.check(len(self.above(host)), at)

    def add(self, name: str, model: ModelType, at: str | None) -> Part:
        """Create and join a part whose name and place have passed `check`."""
        part = Part(self, name, model, at, attached=True)
        self._join(part)
        self.parts[name] = part
        return part

    def remove(self, part: Part) -> None:
        """Take out a part other than the top one."""
        part.instance.detach()
        part.detached = True
        del self.parts[part.name]

    def swap(self, part: Part, variant: Variant) -> None:
        """Give a part a new instance of another variant, with as much of the old pose as fits it."""
        children = self.children(part)
        for bone in filter(None, (bone_of(child.at) for child in children)):
            variant.model.joint_named(bone)
        old, new = part.instance, Instance(self.context, variant.model)
        old.touch()
        poses.apply(poses.capture(old), new)
        part.variant, part.instance = variant, new
        part.subscribe(part.listeners)
        if old is self.top:
            children += [other for other in self.parts.values() if other.at is None and other is not part]
            self.top = new
            self.place(self.position, self.orientation)
        else:
            old.detach()
            self._join(part)
        for child in children:
            child.instance.detach()
            self._join(child)

    def keep_pose(self, instance: Instance) -> None:
        """Note the pose of an instance that a script is about to change, for `undone_on_failure`."""
        for kept in self._kept_poses:
            if instance not in kept:
                kept[instance] = poses.capture(instance)

    @contextmanager
    def undone_on_failure(self) -> Iterator[None]:
        """On an error, put back the parts with their values, variants and poses, and the place.

        The caller removes the parts that have been added, before the error gets here.
        """
        parts, top, place = dict(self.parts), self.top, (self.position, self.orientation)
        states = [(part, part.variant, part.instance, dict(part.own)) for part in parts.values()]
        self._kept_poses.append({})
        try:
            yield
        except BaseException:
            is_changed = self.parts != parts or any(part.instance is not old for part, _, old, _ in states)
            for part, variant, instance, variables in states:
                if is_changed:
                    part.instance.detach()
                part.variant, part.instance, part.own, part.detached = variant, instance, variables, False
            self.parts.clear()
            self.parts.update(parts)
            self.top = top
            for part in parts.values() if is_changed else ():
                self._join(part)
            for instance, pose in self._kept_poses[-1].items():
                poses.apply(pose, instance)
            if place != (self.position, self.orientation):
                self.place(*place)
            raise
        finally:
            self._kept_poses.pop()

    def _join(self, part: Part) -> None:
        if host := host_of(part.at):
            self.parts[host].instance.carry(part.instance, bone_of(part.at))
        elif part.instance is not self.top:
            self.top.carry(part.instance, _ROOT_JOINT)


def travelled(stances: Doubles, pivots: Doubles, moves: Doubles, degrees: Doubles) -> Doubles:
    """Return (..., 7) stances after root motion has moved their top instances and turned them in place."""
    halves, orientations = np.radians(degrees)[..., None] / 2, _orientations(stances)
    turns = np.sin(halves) * (0, 1, 0, 0) + np.cos(halves) * (0, 0, 0, 1)
    positions = stances[..., :3] + turned(orientations, moves + pivots - turned(turns, pivots))
    return np.concatenate(
        [positions, np.where(turns[..., 1:2], product(orientations, turns), stances[..., 3:])], -1
    )


def placements_of(stances: Doubles) -> Doubles:
    """Return the (k, 4, 4) matrices of some stances."""
    return compose(np.hstack([stances[:, :3], _orientations(stances), np.ones((len(stances), 3))]))


def _orientations(stances: Doubles) -> Doubles:
    """Return unit quaternions. A stance's may be too long or too short for its square to be a float."""
    return normalised(stances[..., 3:] / np.abs(stances[..., 3:]).max(-1, keepdims=True))
