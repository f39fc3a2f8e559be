"""Joins each variant of a Model with the clips that it inherits and the mount points that it declares."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

import msgspec
import numpy as np

from sprue.assets import Asset, Skeleton
from sprue.core.diagnostics import Diagnostic
from sprue.core.errors import ContentError, SprueError
from sprue.core.suggest import nearest_or_all
from sprue.core.wording import abridged
from sprue.entities.faults import errors, fault
from sprue.entities.model_type import MeshName, ModelType
from sprue.model import Anim, ClipRef, Definition, Model, Mount, Pair, Resources


@dataclass(frozen=True)
class Variant:
    """One variant, ready to be instanced."""

    mesh: str | None
    """Its resource path; `None` for a Model that holds only data."""
    model: Model
    unplayable: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Each inherited clip that cannot play, with the bones that this mesh lacks."""


@dataclass
class Variants:
    """Everything that a Model needs of its meshes."""

    variants: list[Variant] = field(default_factory=list)
    collision: Model | None = None
    faults: list[Diagnostic] = field(default_factory=list)


@cache
def nothing() -> Variant:
    """What stands for a mesh where there is none: an origin."""
    empty = Asset(Skeleton.from_matrices([""], [-1], np.eye(4)[None]), ())
    return Variant(None, Model(Definition.bare("(no mesh)"), lambda _: empty))


class VariantBuilder:
    """Models that agree in mesh, clips and mounts share one shape."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._derived: dict[tuple[object, ...], Model] = {}

    def shapes(self, model: ModelType) -> Variants:
        """Loads its meshes, and those of its ancestors."""
        made = Variants()
        levels = model.mesh_levels
        loaded = {name: self._load(name, made.faults) for level in levels for name in level}
        made.collision = model.collision and self._load(model.collision, made.faults)
        if errors(made.faults):
            return made
        donors = list(
            dict.fromkeys(donor for level in levels[1:] for name in level if (donor := loaded[name]))
        )
        for name in model.meshes:
            base = loaded[name]
            assert base
            shape = self._shape(base.path, base, donors, model, made.faults)
            made.variants.append(shape)
            for clip, bones in shape.unplayable.items():
                lacking = abridged([*map(repr, bones)], 8)
                message = f"the inherited clip {clip!r} cannot play: {base.path} lacks {lacking}"
                hint = "add the bones, or a clip of that name, to the mesh"
                made.faults.append(fault("clip-not-inherited", name.source, message, hint))
        if not model.meshes:
            made.variants.append(self._shape(None, nothing().model, [], model, made.faults))
        return made

    def _load(self, name: MeshName, faults: list[Diagnostic]) -> Model | None:
        tree = self._resources.tree
        path = tree.find(name.path)
        if path is None:
            faults.append(
                fault("mesh-unusable", name.source, f"{name.path} does not exist", tree.hint(name.path))
            )
            return None
        if path != name.path:
            faults.append(fault("mesh-case", name.source, f"{name.path} is spelt {path} on disk"))
        try:
            return self._resources.model(path)
        except SprueError as error:
            cause = error.diagnostics[0] if isinstance(error, ContentError) else error
            place = cause.source if isinstance(cause, Diagnostic) and cause.source.line else path
            told = (
                cause.message
                if cause.message.startswith(f"{place}")
                else f"cannot use {place}: {cause.message}"
            )
            faults.append(fault("mesh-unusable", name.source, told, cause.hint))
            return None

    def _shape(
        self, mesh: str | None, base: Model, donors: list[Model], model: ModelType, faults: list[Diagnostic]
    ) -> Variant:
        heir = _Heir(base)
        for donor in donors:
            heir.inherit(donor, self._resources)
        mounts = tuple(_mounts(base, model, faults))
        key = (base, tuple(heir.clips.values()), tuple(heir.anims.values()), mounts)
        if key not in self._derived and any(key[1:]):
            old = base.definition
            definition = msgspec.structs.replace(
                old,
                extra_clips=(*old.extra_clips, *heir.clips.values()),
                anims=(*old.anims, *heir.anims.values()),
                mounts=(*old.mounts, *mounts),
            )
            self._derived[key] = Model(
                definition, lambda p: base.mesh if p == old.mesh else self._resources.asset(p)
            )
        unplayable = {name: bones for name, bones in heir.lacking.items() if name.lower() not in heir.clips}
        return Variant(mesh, self._derived.get(key, base), unplayable)


class _Heir:
    """Gathers what a mesh can play of its ancestors' clips and `Anim` lines. The nearest comes first."""

    def __init__(self, base: Model) -> None:
        self._base = base
        self.clips: dict[str, ClipRef] = {}
        self.anims: dict[Pair, Anim] = {}
        self.lacking: dict[str, tuple[str, ...]] = {}

    def inherit(self, donor: Model, resources: Resources) -> None:
        base = self._base
        usable: dict[ClipRef, ClipRef] = {}
        for ref, name in zip(donor.clip_index, donor.clip_names, strict=True):
            own = base.find_clip(name)
            if own is not None and ref.file == donor.definition.mesh:
                usable[ref] = list(base.clip_index)[own]
            elif missing := _missing_bones(resources.asset(ref.file), ref.name, base.mesh.skeleton):
                if own is None:
                    self.lacking.setdefault(name, missing)
            else:
                usable[ref] = ref
                if own is None:
                    self.clips.setdefault(name.lower(), ref)
        for pair, anim in donor.anims.items():
            if pair not in base.anims and anim.clip in usable:
                self.anims.setdefault(pair, msgspec.structs.replace(anim, clip=usable[anim.clip]))


def _missing_bones(asset: Asset, clip_name: str, skeleton: Skeleton) -> tuple[str, ...]:
    clip = asset.clip(clip_name)
    named = (asset.skeleton.names[joint] for joint in sorted({*clip.joints.tolist(), *clip.visibility}))
    return tuple(dict.fromkeys(name for name in named if name and name not in skeleton.index))


def _mounts(base: Model, model: ModelType, faults: list[Diagnostic]) -> Iterator[Mount]:
    """Each after the one that it stands on. A bone of the mesh takes the place of an inherited mount."""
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
