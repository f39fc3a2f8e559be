"""Joins each variant of a Model with the clips that it inherits and the mount points that it declares."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import msgspec
import numpy as np

from sprue.assets import Asset, Clip, Skeleton
from sprue.core.diagnostics import Diagnostic
from sprue.core.errors import ContentError, SprueError
from sprue.core.suggest import nearest_or_all
from sprue.core.wording import abridged
from sprue.entities.faults import errors, fault
from sprue.entities.model_type import MeshName, ModelType
from sprue.model import Anim, ClipRef, Definition, Model, Mount, Pair, Resources
from sprue.model.recipes import Retarget


@dataclass(frozen=True)
class Variant:
    """One mesh of a Model, with its inherited clips and its mounts, ready to be instanced."""

    mesh: str | None
    """The mesh's resource path, or `None` for a Model that holds only data."""
    model: Model
    unplayable: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Each inherited clip that cannot play, with the bones that this mesh lacks."""


@dataclass
class ModelMeshes:
    """A Model's loaded variants and collision mesh, with the faults found in loading them."""

    variants: list[Variant] = field(default_factory=list)
    collision: Model | None = None
    faults: list[Diagnostic] = field(default_factory=list)


@cache
def empty_variant() -> Variant:
    """Return the variant of a Model without a mesh: one joint at the origin."""
    empty = Asset(Skeleton.from_matrices([""], [-1], np.eye(4)[None]), ())
    return Variant(None, Model(Definition.bare("(no mesh)"), lambda _: empty))


class VariantBuilder:
    """Loads the meshes of Models. Variants with the same mesh, clips and mounts share one baked model."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._derived: dict[tuple[object, ...], Model] = {}

    def meshes(self, model: ModelType) -> ModelMeshes:
        """Load the meshes of a Model, and those of its ancestors for their clips."""
        made = ModelMeshes()
        levels = model.mesh_levels
        loaded = {name: self._load(name, made.faults) for level in levels for name in level}
        made.collision = model.collision and self._load(model.collision, made.faults)
        if errors(made.faults):
            return made
        older = list(dict.fromkeys(filter(None, (loaded[name] for level in levels[1:] for name in level))))
        for name in model.meshes:
            base = loaded[name]
            assert base
            variant = self._variant(base.path, base, older, model, made.faults)
            made.variants.append(variant)
            for clip, bones in variant.unplayable.items():
                lacking = abridged([*map(repr, bones)], 8)
                message = f"the inherited clip {clip!r} cannot play: {base.path} lacks {lacking}"
                hint = "add the bones, or a clip of that name, to the mesh"
                made.faults.append(fault("clip-not-inherited", name.source, message, hint))
        if not model.meshes:
            made.variants.append(self._variant(None, empty_variant().model, [], model, made.faults))
        return made

    def _load(self, name: MeshName, faults: list[Diagnostic]) -> Model | None:
        tree = self._resources.tree
        path = tree.find(name.path)
        if path is None:
            message = f"{name.path} {tree.absence(name.path)}"
            faults.append(fault("mesh-unusable", name.source, message, tree.hint(name.path)))
            return None
        if path != name.path:
            faults.append(fault("mesh-case", name.source, f"{name.path} is spelt {path} on disk"))
        try:
            return self._resources.model(path)
        except SprueError as error:
            cause = error.diagnostics[0] if isinstance(error, ContentError) else error
            place = cause.source if isinstance(cause, Diagnostic) and cause.source.line else path
            prefix = "" if cause.message.startswith(f"{place}") else f"cannot use {place}: "
            faults.append(fault("mesh-unusable", name.source, prefix + cause.message, cause.hint))
            return None

    def _variant(
        self, mesh: str | None, base: Model, older: list[Model], model: ModelType, faults: list[Diagnostic]
    ) -> Variant:
        inherited = _InheritedClips(base)
        for ancestor in older:
            inherited.inherit(ancestor, self._resources)
        mounts = tuple(_mounts(base, model, faults))
        retargets = tuple(inherited.retargets.values())
        key = (base, tuple(inherited.clips.values()), tuple(inherited.anims.values()), mounts, retargets)
        if key not in self._derived and any(key[1:]):
            old = base.definition
            definition = msgspec.structs.replace(
                old,
                extra_clips=(*old.extra_clips, *inherited.clips.values()),
                anims=(*old.anims, *inherited.anims.values()),
                mounts=(*old.mounts, *mounts),
                retargets=(*old.retargets, *retargets),
            )
            self._derived[key] = Model(
                definition,
                lambda p: base.mesh if p == old.mesh else self._resources.asset(p),
                self._resources.derived,
            )
        lacking = inherited.lacking.items()
        unplayable = {name: bones for name, bones in lacking if name.lower() not in inherited.clips}
        return Variant(mesh, self._derived.get(key, base), unplayable)


class _InheritedClips:
    """The clips and `Anim` lines that a mesh can take from its ancestors. The nearest ancestor wins."""

    def __init__(self, base: Model) -> None:
        self._base = base
        self.clips: dict[str, ClipRef] = {}
        self.anims: dict[Pair, Anim] = {}
        self.lacking: dict[str, tuple[str, ...]] = {}
        self.retargets: dict[str, Retarget] = {}
        """The files of the ancestors' `Clips` lines, which are retargeted to this mesh in turn."""

    def inherit(self, ancestor: Model, resources: Resources) -> None:
        base = self._base
        usable: dict[ClipRef, ClipRef] = {}
        unmapped = {r.file: self._retarget(r.file, resources) for r in ancestor.definition.retargets}
        for ref, name in zip(ancestor.clip_index, ancestor.clip_names, strict=True):
            own = base.find_clip(name)
            if own is not None and ref.file == ancestor.definition.mesh:
                usable[ref] = list(base.clip_index)[own]
            elif unmapped.get(ref.file) == ():
                usable[ref] = ref
            elif missing := unmapped.get(ref.file) or _missing_bones(
                *base.fitted(resources.asset(ref.file), ref.name), base.mesh
            ):
                if own is None:
                    self.lacking.setdefault(name, missing)
            else:
                usable[ref] = ref
                if own is None:
                    self.clips.setdefault(name.lower(), ref)
        for pair, anim in ancestor.anims.items():
            if pair not in base.anims and anim.clip in usable:
                self.anims.setdefault(pair, msgspec.structs.replace(anim, clip=usable[anim.clip]))

    def _retarget(self, file: str, resources: Resources) -> tuple[str, ...]:
        """Take in a file of an ancestor's `Clips`. If it cannot play, return the joints that are lacking."""
        definition = self._base.definition
        recipe = Retarget.of(resources.settings, file, definition.mesh)
        if file == definition.mesh or recipe in definition.retargets:
            return ()
        if not (bones := recipe.bone_map(resources.asset)).is_usable:
            return tuple(bones.unplayed)
        self.retargets[file] = recipe
        return ()


def _missing_bones(clip: Clip, skeleton: Skeleton, mesh: Asset) -> tuple[str, ...]:
    named = (skeleton.names[joint] for joint in sorted({*clip.joints.tolist(), *clip.visibility}))
    return tuple(dict.fromkeys(name for name in named if name and name not in mesh.skeleton.index))


def _mounts(base: Model, model: ModelType, faults: list[Diagnostic]) -> Iterator[Mount]:
    """Yield a Model's mounts, parents first. A bone of the mesh replaces an inherited mount of its name."""
    known = {"", *base.rig.index}
    inherited = model.parent.mounts if model.parent else {}
    for name, point in model.mounts.items():
        if name in known and inherited.get(name) is not point:
            message = f"{base.path} has a bone named {name!r} already"
            faults.append(fault("duplicate-name", point.source, message, "give the mount another name"))
    waiting = [point for name, point in model.mounts.items() if name not in known]
    while ready := [point.mount for point in waiting if point.mount.parent in known]:
        yield from ready
        known.update(mount.name for mount in ready)
        waiting = [point for point in waiting if point.mount.name not in known]
    for mount, source in waiting:
        message = f"the mount {mount.name!r} stands on {mount.parent!r}, which is no bone of {base.path}"
        faults.append(fault("unknown-bone", source, message, nearest_or_all(mount.parent, sorted(known))))
