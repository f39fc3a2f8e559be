"""What the models of a tree need of each mesh file, and so what must not change about it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from sprue.assets import Skeleton
from sprue.operations.migrate.old_tree import OldTree


@dataclass
class Use:
    """Of one mesh file."""

    clips: set[str] = field(default_factory=set)
    """Those that an `Anim` maps."""
    joints: set[str] = field(default_factory=set)
    """Those whose matrices pass between it and another file."""
    cuts: bool = False
    """Whether its drawables are the shapes of a `Cut`."""


def uses_of(old: OldTree) -> defaultdict[str, Use]:
    """By the path of the mesh."""
    uses: defaultdict[str, Use] = defaultdict(Use)

    def share(joints: set[str], *paths: str) -> None:
        for path in paths:
            uses[path].joints |= joints

    for path, definition in old.definitions.items():
        model = old.models[path]
        for _, mesh, clip in model.selected:
            uses[mesh.path].clips.add(clip.name)
            if mesh.path != definition.mesh:
                share(_with_ancestors(mesh.read.skeleton, clip.joints), mesh.path, definition.mesh)
        for link in (definition.default, *definition.links):
            for cut in link.cuts:
                uses[cut.file].cuts = True
            if link.bone:
                share({link.bone}, definition.mesh)
            elif link.kind == "attach" and (child := model.target(link)):
                bound = {joint for drawable in child.read.drawables for joint in drawable.joints.tolist()}
                share(_with_ancestors(child.read.skeleton, bound) & model.joints, child.path, definition.mesh)
    return uses


def _with_ancestors(skeleton: Skeleton, joints: Iterable[int]) -> set[str]:
    return {name for joint in joints for name in skeleton.paths[joint] if name}
