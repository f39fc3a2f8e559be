"""How a model's rig takes in the clips that its description maps."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sprue.assets import Clip, Skeleton
from sprue.assets.transforms import IDENTITY_TRS
from sprue.baking.source_mesh import SourceMesh
from sprue.clipops.rewrap import rewrapped
from sprue.fo3d import AnimLine
from sprue.meshops.scale_helpers import HELPER_SUFFIX
from sprue.model import ClipRef
from sprue.model.rig import RigBuilder


class Mapped(NamedTuple):
    """An `Anim` whose clip was found."""

    line: AnimLine
    mesh: SourceMesh
    clip: Clip

    @property
    def ref(self) -> ClipRef:
        return ClipRef(self.mesh.path, self.clip.name)


class Match(NamedTuple):
    """A mapped clip, as the model's rig takes it in."""

    mapped: Mapped
    clip: Clip
    skeleton: Skeleton
    """The skeleton of the clip's file, moved with the clip under the wrappers of the model."""
    joints: Mapping[int, int] | Sequence[int]
    """The rig's number for each joint of `skeleton` that the clip needs."""
    conflicts: list[tuple[tuple[str, ...], tuple[str, ...]]]
    """The joints that have other parents in the rig: the path in the clip's file, and that in the rig."""


def match_clips(body: SourceMesh | None, clips: Iterable[Mapped]) -> tuple[Skeleton, list[Match]]:
    """Return the rig that a mesh has with some clips, as `Model` builds it, and the match of each clip."""
    if body is None:
        return Skeleton.from_trs([""], [-1], [IDENTITY_TRS]), []
    own, matches = body.asset.skeleton, []
    rig, exact = RigBuilder(own), body.settings.flags.exact_hierarchy
    for mapped in clips:
        if mapped.mesh is body:
            matches.append(Match(mapped, mapped.clip, own, range(len(own)), []))
            continue
        wrappers, known = () if exact else body.rigging.wrappers, len(rig.conflicts)
        fitted = rewrapped(mapped.clip, mapped.mesh.asset.skeleton, own, wrappers)
        joints = rig.match(*fitted)
        conflicts = [pair for pair in rig.conflicts[known:] if exact or not _differ_by_helpers(*pair)]
        matches.append(Match(mapped, *fitted, joints, conflicts))
    return rig.build(), matches


def _differ_by_helpers(*paths: tuple[str, ...]) -> bool:
    """Whether paths are the same but for scale helpers, which `Model` gives to the file that lacks them."""
    return len({tuple(name for name in path if not name.endswith(HELPER_SUFFIX)) for path in paths}) == 1
