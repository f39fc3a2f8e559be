"""Live subjects as plain data, from which any process can build a copy to draw.

An Entity is stored as the instances of its parts, so drawing runs no Lua and fires no callback.
"""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from sprue import entities
from sprue.animation.exact import KernelSweeper
from sprue.core.arguments import whole
from sprue.core.arrays import Doubles
from sprue.core.printable import printable
from sprue.core.settings import Settings
from sprue.entities import poses
from sprue.model import Bounds, Definition, Model, Resources
from sprue.model.bounds import MeasuredBounds
from sprue.outfit.covers import coverages_of
from sprue.pack.bundle import Bundle, Bundler
from sprue.rendering.sheets.style import Style
from sprue.runtime import Context, Instance
from sprue.scene import Subject, members_of

MOST_LAYER_VALUE = 2**63 - 1
"""The largest layer value that MessagePack can carry to a worker."""
_log = logging.getLogger("sprue")


class StoredInstance(msgspec.Struct, frozen=True):
    """An instance with all that is joined to it."""

    model: int
    """An index of the job's `Models`."""
    pose: poses.Pose
    shadow: bool
    placement: list[list[float]] | None
    """A (4, 4) matrix, or `None` for the identity."""
    joined: list[tuple[str | None, "StoredInstance"]]
    """The joined instances, each with the bone that it sits on."""


class StoredModels(msgspec.Struct, frozen=True):
    """The models of a job, with all the files that they need."""

    bundles: list[Bundle]
    definitions: list[tuple[int, Definition]]
    """Each model's bundle, by index, and its definition. An Entity's models have no path to go by."""

    def open(self) -> "Models":
        """Load the models, each in a context of its bundle."""
        contexts = [Context(bundle.open()) for bundle in self.bundles]
        placed = ((contexts[n], definition) for n, definition in self.definitions)
        return Models([(c, Model(found, c.resources.asset, c.resources.derived)) for c, found in placed])


class Models:
    """The models of a job, in contexts of its own, so that the caller's caches stay as they are."""

    def __init__(self, models: Sequence[tuple[Context, Model]] = ()) -> None:
        self._models = list(models)

    def build(self, stored: StoredInstance) -> Instance:
        """Return a new copy of a stored instance."""
        context, model = self._models[stored.model]
        instance = Instance(context, model)
        poses.apply(stored.pose, instance)
        instance.shadow = stored.shadow
        if stored.placement:
            instance.placement = stored.placement
        for bone, other in stored.joined:
            instance.carry(self.build(other), bone)
        return instance

    def forget_outfits(self) -> None:
        """Free the memory of the outfits that have been worn."""
        for context in {context for context, _ in self._models}:
            context.outfits.clear()


class _SweepingBundler(Bundler):
    """Measures boxes with kernels, which a sprite job has loaded anyway."""

    def __init__(self, resources: Resources, settings: Settings) -> None:
        super().__init__(resources, settings)
        self._bounds: dict[Model, Bounds] = {}

    def bounds(self, model: Model) -> Bounds:
        if model not in self._bounds:
            own = super().bounds(model)
            self._bounds[model] = own.swept_by(KernelSweeper()) if isinstance(own, MeasuredBounds) else own
        return self._bounds[model]


class ModelRecorder(Models):
    """Stores instances, and notes each file that they or their copies use."""

    def __init__(self, style: Style) -> None:
        super().__init__()
        self._style = style
        self._bundlers: dict[Context, Bundler] = {}
        self._contexts: dict[Context, Context] = {}

    def store(self, instance: Instance, morphs: Mapping[str, float], *, top: bool = True) -> StoredInstance:
        """Return an instance as data, with `morphs` set. The `top` one is put at the origin, facing front."""
        pose, placement = poses.capture(instance), instance.placement
        pose.motions[0] = replace(
            pose.motions[0], morphs=dict(sorted({**pose.motions[0].morphs, **morphs}.items()))
        )
        for value in instance.layers.values():
            whole(value, "a layer value of `subject`", -MOST_LAYER_VALUE, MOST_LAYER_VALUE)
        name = printable(instance.model.path)
        if instance.steered:
            _log.warning("sheets show %s without the effects of `look` and `move`", name)
        elif any(motion.goals or motion.is_layered for motion in pose.motions):
            _log.warning("sheets show %s without `aim`, `reach` and the tracks above track 0", name)
        pose.motions = [_with_main_track_alone(motion) for motion in pose.motions]
        if top:
            if not _only_turns(placement[:3, :3]):
                _log.warning("sheets show %s without the lean or scale of its placement", name)
            pose = replace(pose, position=(0.0, 0.0, 0.0), facing=0.0, tilt=0.0)
        drawn = instance.walk()
        return StoredInstance(
            self._index(instance),
            pose,
            instance.shadow,
            None if top or np.array_equal(placement, np.eye(4)) else placement.tolist(),
            [
                (other.host_bone, self.store(other, morphs, top=False))
                for other in instance.joined
                if other in drawn
            ],
        )

    def record(self, copy: Instance) -> None:
        """Note the cuts, coverages and textures of a dressed copy, which only drawing would read."""
        for instance in copy.walk():
            bundler = instance.context.resources
            assert isinstance(bundler, Bundler)
            coverages_of(instance.outfit, bundler.derived, bundler.texture, {})
            for part in instance.outfit.parts:
                for cut in part.cuts:
                    bundler.asset(cut.file)
                for drawable, surface in zip(part.model.mesh.drawables, part.surfaces, strict=True):
                    for material in drawable.materials:
                        for key in filter(None, (surface.textures(material)[0], *material.texture_keys())):
                            bundler.carry(key)

    def stored(self) -> StoredModels:
        """Return the models and every file that has been noted."""
        contexts = list(self._contexts.values())
        definitions = [(contexts.index(context), model.definition) for context, model in self._models]
        return StoredModels([bundler.bundle() for bundler in self._bundlers.values()], definitions)

    def _index(self, instance: Instance) -> int:
        theirs = instance.context
        if theirs not in self._contexts:
            angle, scale = self._style.camera_angle, self._style.pixels_per_unit
            engine = replace(theirs.settings.engine, camera_angle=angle, pixels_per_unit=scale)
            self._bundlers[theirs] = _SweepingBundler(
                theirs.resources, replace(theirs.settings, engine=engine)
            )
            self._contexts[theirs] = Context(self._bundlers[theirs])
        if (entry := (self._contexts[theirs], instance.model)) not in self._models:
            self._models.append(entry)
            self._bundlers[theirs].add_meshes(instance.model)
        return self._models.index(entry)


class Named(NamedTuple):
    """An instance to draw."""

    title: str
    """The model's path, or the Object's name."""
    stem: str
    """What the sheets' files are named after."""
    instance: Instance
    owner: object
    """The caller's Instance or Crowd that `instance` stands for."""


def named_instances(subject: Subject) -> Iterator[Named]:
    """Check a caller's `subject`, and yield its instances, with one for each outfit of a crowd."""
    members, given = members_of(subject), subject if isinstance(subject, Sequence) else [subject]
    others = (each for item in given for each in (item if isinstance(item, entities.Fleet) else [item]))
    objects = {item.instance: item.name for item in others if isinstance(item, entities.Entity)}
    for member in members:
        title, stem = member.model.path, PurePosixPath(member.model.path).stem
        if isinstance(member, Instance):
            yield Named(objects.get(member, title), objects.get(member, stem), member, member)
            continue
        if member.customised:
            lost = "scale, speed, turned or bent joints, groups, morph weights or tints"
            _log.warning("sheets show a crowd of %s without its members' %s", printable(title), lost)
        for layers in sorted({group.outfit.layers for group in member.groups}):
            yield Named(title, stem, Instance(member.context, member.model, dict(layers)), member)


def _with_main_track_alone(motion: poses.SavedMixer) -> poses.SavedMixer:
    """Return a state without what would not suit every animation and every direction of a sheet."""
    tracks = {track: stack for track, stack in motion.tracks.items() if not track}
    return replace(motion, tracks=tracks, twists={}, goals=(), root_motion=False, steering=None, legs=None)


def _only_turns(matrix: Doubles) -> bool:
    """Return whether a (3, 3) matrix is a rotation about Y."""
    cos, sin = matrix[0, 0], matrix[0, 2]
    turn = [[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]]
    return np.allclose(matrix, turn, atol=1e-4) and abs(math.hypot(cos, sin) - 1) < 1e-4
