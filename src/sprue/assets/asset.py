"""Everything in one mesh file."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real

import msgspec
import numpy as np

from sprue.assets.checks import check_indices
from sprue.assets.clip import Clip
from sprue.assets.drawable import Drawable
from sprue.assets.skeleton import Skeleton
from sprue.assets.transforms import box_of
from sprue.core.arrays import Doubles
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all


class Note(msgspec.Struct, frozen=True):
    """Something that a reader repaired or dropped. The rule table gives its severity in each dialect."""

    code: str
    message: str
    hint: str = ""


@dataclass(frozen=True, eq=False)
class Asset:
    """A mesh file in its own axes and units."""

    skeleton: Skeleton
    drawables: tuple[Drawable, ...]
    """One drawable for each node that has faces, hidden or not, in file order."""
    clips: Mapping[str, Clip] = field(default_factory=dict)
    """The clips by name, in file order."""
    images: Mapping[str, bytes] = field(default_factory=dict)
    """Embedded image files, by the key that materials give them."""
    visible: Mapping[int, bool] = field(default_factory=dict)
    """The joints whose visibility the file controls, each with its state when no clip says otherwise."""
    mesh_groups: Mapping[int, int] = field(default_factory=dict)
    """The group numbers that the file gives to some of the joints in `visible`."""
    notes: tuple[Note, ...] = ()
    unit_metres: float = 1.0
    """The length of one unit, where the file says."""
    axes: tuple[str, str, str] = ("+X", "+Y", "+Z")
    """Which ways are right, up and front, where the file says."""
    z_up_joints: tuple[int, ...] | None = None
    """If the joints' own axes are not the file's: those that have +Z up. The others have glTF's axes."""
    copyright: str = ""
    """The file's line of copyright, which many licences require in each copy."""

    def __post_init__(self) -> None:
        joints = [*self.visible, *self.mesh_groups, *(self.z_up_joints or ())]
        for drawable in self.drawables:
            joints += drawable.joint, *drawable.joints.tolist()
        for clip in self.clips.values():
            joints += clip.nodes
        if joints and not 0 <= min(joints) <= max(joints) < len(self.skeleton):
            check_indices(np.array(joints, np.int64), len(self.skeleton), "joint")

    @property
    def triangle_count(self) -> int:
        """The number of triangles, including those of instanced and hidden nodes."""
        return sum(len(drawable.triangles) for drawable in self.drawables)

    def clip(self, name: str) -> Clip:
        """Return the clip of this name, or raise a `SprueError` that suggests the nearest."""
        if name not in self.clips:
            raise SprueError(f"no clip is named {name!r}", nearest_or_all(str(name), self.clips))
        return self.clips[name]

    def bounds(self, clip: str | None = None, time: float = 0.0) -> Doubles:
        """Return the exact (2, 3) box of the morphed and skinned faces: the least and greatest coordinates.

        Args:
            clip: The name of a clip, or `None` for the rest pose.
            time: Seconds from the clip's start.

        Raises:
            SprueError: There is no such clip, or `time` is not a finite number.
        """
        if not isinstance(time, Real) or not math.isfinite(time):
            raise SprueError(f"`time` must be a finite number, not {time!r}")
        played = None if clip is None else self.clip(clip)
        world = played.pose(self.skeleton, [time])[0] if played else self.skeleton.rest_world
        points = [
            mesh.posed(world, played.morph_weights(mesh.joint, time) if played else {})[
                np.unique(mesh.triangles)
            ]
            for mesh in self.drawables
        ]
        return box_of(np.concatenate([np.zeros((0, 3)), *points]))
