"""A hierarchy of joints."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from sprue.assets.checks import freeze_field
from sprue.assets.transforms import compose, decompose
from sprue.core.arrays import Array, Doubles, Ints, frozen, greatest, least
from sprue.core.damage import MalformedError


@dataclass(frozen=True, eq=False, init=False)
class Skeleton:
    """A file's nodes, each as a joint. Joint 0 is an unnamed identity root, and parents come first."""

    names: tuple[str, ...]
    """The name of each joint. Names may be empty, and may repeat."""
    parents: Ints
    """(J,) the parent of each joint; -1 for the root."""
    rest: Doubles
    """(J, 4, 4) local matrices. They may have shear, which `trs` cannot hold."""

    def __init__(self, names: tuple[str, ...], parents: Array, rest: Array, trs: Array | None = None) -> None:
        vars(self).update(names=names, parents=parents, rest=rest)
        count = len(names)
        parents = freeze_field(self, "parents", np.int32, count)
        freeze_field(self, "rest", np.float64, count, 4, 4)
        if trs is not None:
            vars(self).update(trs=trs)
            freeze_field(self, "trs", np.float64, count, 10)
        misplaced = parents.view(np.uint32) >= np.arange(count)  # the root's −1 is the only one allowed
        if np.count_nonzero(misplaced) != 1 or parents[0] != -1:
            raise MalformedError("the joints are not one tree with parents first")

    @classmethod
    def from_matrices(cls, names: Sequence[str], parents: ArrayLike, rest: ArrayLike) -> "Skeleton":
        """Make a skeleton from (J, 4, 4) local matrices."""
        matrices = np.asarray(rest, float)
        if matrices.size and not -1e30 < least(matrices) <= greatest(matrices) < 1e30:
            raise MalformedError("a number in a node's matrix is not finite")
        return cls(tuple(names), np.asarray(parents), matrices)

    @classmethod
    def from_trs(cls, names: Sequence[str], parents: ArrayLike, trs: ArrayLike) -> "Skeleton":
        """Make a skeleton from (J, 10) local translations, rotations and scales."""
        parts = np.asarray(trs, float)
        if not (np.abs(parts) < 1e30).all():
            raise MalformedError("a number in a node's transform is not finite")
        return cls(tuple(names), np.asarray(parents), compose(parts), parts)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def trs(self) -> Doubles:
        """The (J, 10) rest pose as TRS, for a clip that animates only some parts of a joint."""
        return frozen(decompose(self.rest), np.float64)

    @cached_property
    def index(self) -> dict[str, int]:
        """The first joint of each name. Unnamed joints are left out."""
        return {name: joint for joint, name in reversed(list(enumerate(self.names))) if name}

    @cached_property
    def paths(self) -> tuple[tuple[str, ...], ...]:
        """For each joint, the names from below the root down to itself."""
        paths: list[tuple[str, ...]] = [()]
        for name, parent in zip(self.names[1:], self.parents[1:], strict=True):
            paths.append((*paths[parent], name))
        return tuple(paths)

    @cached_property
    def rest_world(self) -> Doubles:
        """The (J, 4, 4) joint-to-model matrices of the rest pose."""
        return frozen(self.world(self.rest), np.float64)

    @cached_property
    def has_length(self) -> Array:
        """A (J,) mask of the joints that rest away from their parents, as bones do. Top nodes never count."""
        origins = self.rest_world[:, :3, 3]
        lengths = np.linalg.norm(origins - origins[self.parents], axis=1) * (self.parents > 0)
        return frozen(lengths > max(0.01 * lengths.max(), 1e-6), bool)

    def world(self, local: Array) -> Doubles:
        """Turn (..., J, 4, 4) local matrices into joint-to-model matrices."""
        world = np.array(local, float)
        for joint, parent in enumerate(self.parents[1:], 1):
            world[..., joint, :, :] = world[..., parent, :, :] @ world[..., joint, :, :]
        return world

    def with_ancestors(self, joints: Iterable[int]) -> Array:
        """Return a (J,) mask of some joints and all their ancestors, the root included."""
        marked: Array = np.arange(len(self)) == 0
        for joint in joints:
            while not marked[joint]:
                marked[joint], joint = True, self.parents[joint]
        return marked

    def subtree(self, joint: int) -> Array:
        """Return a (J,) mask of a joint and its descendants."""
        inside: Array = np.arange(len(self)) == joint
        for child in range(joint + 1, len(self)):
            inside[child] = inside[self.parents[child]]
        return inside
