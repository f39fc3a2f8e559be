"""Finds what the models of a tree need of each mesh file, and so what must not change about it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sprue.assets import Skeleton
from sprue.baking.resolved import ResolvedDescription
from sprue.fo3d.subsets import Subset
from sprue.migrate.morphs import default_weights
from sprue.migrate.old_tree import OldTree

NOT_IN_A_WORD = re.compile(r"[\s#;]")


@dataclass
class MeshUse:
    """What the models need of one mesh file."""

    clips: set[str] = field(default_factory=set)
    """The clips that an `Anim` maps."""
    joints: set[str] = field(default_factory=set)
    """The joints that another file follows, is attached to, or animates."""
    followers: set[str] = field(default_factory=set)
    """The joints that follow a wearer's, when it is a garment."""
    meets_cut: bool = False
    """Whether it holds the shapes of a `Cut`, or may be part of an outfit that has one."""
    unnameable: set[str] = field(default_factory=set)
    """Drawables that a new line may have to name, and cannot: a space ends a word, and `-` a list's item."""
    reshaped: bool = False
    """Whether a morph target of it may have a weight other than 0 with no clip playing."""


def uses_of(old: OldTree) -> defaultdict[str, MeshUse]:
    """Return the use of each mesh file, by its path."""
    uses: defaultdict[str, MeshUse] = defaultdict(MeshUse)

    def share(joints: set[str], *paths: str) -> None:
        for path in paths:
            uses[path].joints |= joints

    for path, definition in old.definitions.items():
        model = old.models[path]
        for _, mesh, clip in model.mapped.values():
            uses[mesh.path].clips.add(clip.name)
        for _, mesh, clip in model.selected:
            if mesh.path != definition.mesh:
                share(_with_ancestors(mesh.read.skeleton, clip.joints), mesh.path, definition.mesh)
        for link in (definition.default, *definition.links):
            for cut in link.cuts:
                uses[cut.file].meets_cut = True
            if link.bone:
                share({link.bone}, definition.mesh)
            elif link.kind == "attach" and (child := model.target(link)):
                bound = {joint for drawable in child.read.drawables for joint in drawable.joints.tolist()}
                share(_with_ancestors(child.read.skeleton, bound) & model.joints, child.path, definition.mesh)
                uses[child.path].followers |= model.joints & child.read.skeleton.index.keys()
        outfit = [*model.with_attachments()]
        if any(link.cuts for part in outfit for link in part.links):
            for part in outfit:
                uses[part.mesh_path or ""].meets_cut = True
        for file, name in _listed(model):
            if "-" in name:
                uses[file].unnameable.add(name)
        for target in filter(None, (model.target(link) for link in model.links if link.tints)):
            uses[target.path].unnameable.update(filter(NOT_IN_A_WORD.search, target.drawables))
        defaults = {part.mesh.path: default_weights(part.mesh.read) for part in outfit if part.mesh}
        weighted = {morph.name for part in outfit for link in part.links for morph in link.morphs}
        weighted |= {name for each in defaults.values() for name, weight in each.items() if weight}
        for file, names in defaults.items():
            uses[file].reshaped |= not weighted.isdisjoint(names)
    return uses


def _listed(model: ResolvedDescription) -> Iterator[tuple[str, str]]:
    """Yield the file and name of each drawable that is chosen by number, or by an `All` to be spelt out."""
    for link in model.links:
        if target := model.target(link):
            for item in link.disabled_meshes:
                if Subset.parse(item.mesh):
                    yield from ((target.path, name) for name in target.selected(item.mesh))
        for cut in link.cuts:
            if cut.unskin_shape and "" in cut.shapes and (shapes := model.open(cut.file)):
                yield from ((shapes.path, name) for name in shapes.drawables)


def _with_ancestors(skeleton: Skeleton, joints: Iterable[int]) -> set[str]:
    return {name for joint in joints for name in skeleton.paths[joint] if name}
