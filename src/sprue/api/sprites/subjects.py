"""Live subjects as plain data, from which any process can build a copy to draw.

An Entity is stored as the instances of its parts, so drawing runs no Lua and fires no callback.
"""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import msgspec
import numpy as np

from sprue import entities
from sprue.core.arguments import wrong
from sprue.core.errors import UsageError
from sprue.core.output_folder import safe_name
from sprue.entities import poses
from sprue.entities.variants import empty_variant
from sprue.library import Library
from sprue.model import Definition, Model, Resources
from sprue.pack.bundle import Bundle, Bundler
from sprue.rendering.sheets.turntable import Style
from sprue.runtime import Context, Crowd, Instance

_log = logging.getLogger("sprue")


class StoredInstance(msgspec.Struct, frozen=True):
    """An instance with all that is joined to it."""

    model: int
    """An index of the job's `Models`."""
    pose: poses.Pose
    shadow: bool
    placement: list[list[float]] | None
    """(4, 4), or `None` for the identity."""
    joined: list[tuple[str | None, "StoredInstance"]]
    """Each with the bone that it sits on, as `Instance.attach` takes it."""


class StoredModels(msgspec.Struct, frozen=True):
    """The models of a job, with all the files that they need."""

    bundles: list[Bundle]
    definitions: list[tuple[int, Definition]]
    """Each with the index of its bundle. An Entity's models are in no file, so a path would not do."""

    def open(self) -> "Models":
        """Load the models, each in a context of its bundle."""
        contexts = [_context(bundle.open()) for bundle in self.bundles]
        return Models([(contexts[n], _model(found, contexts[n].resources)) for n, found in self.definitions])


class Models:
    """The models of a job, in contexts of its own, so that the caller's caches stay as they are."""

    def __init__(self, models: Sequence[tuple[Context, Model]] = ()) -> None:
        self._models = list(models)

    def build(self, stored: StoredInstance) -> Instance:
        """Return a new copy of a stored instance."""
        context, model = self._models[stored.model]
        instance = context.instance(model)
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
            context.forget_outfits()


class ModelRecorder(Models):
    """Stores instances, and notes each file that they or their copies use."""

    def __init__(self, style: Style) -> None:
        super().__init__()
        self._style = style
        self._bundlers: dict[Context, Bundler] = {}
        self._contexts: dict[Context, Context] = {}

    def store(self, instance: Instance, *, top: bool = True) -> StoredInstance:
        """Return an instance as data. The `top` one is put upright at the origin, facing the front."""
        pose, placement = poses.capture(instance), instance.placement
        if top:
            turn = placement[:3, :3]
            if not np.allclose(
                [*(turn.T @ turn - np.eye(3)).flat, turn[1, 1] - 1, np.linalg.det(turn) - 1], 0, atol=1e-4
            ):
                _log.warning("sheets show %s without the lean or scale of its placement", instance.model.path)
            pose = msgspec.structs.replace(pose, position=(0.0, 0.0, 0.0), facing=0.0, tilt=0.0)
        drawn = instance.walk()
        return StoredInstance(
            self._index(instance),
            pose,
            instance.shadow,
            None if top or np.array_equal(placement, np.eye(4)) else placement.tolist(),
            [(_bone(other), self.store(other, top=False)) for other in instance.joined if other in drawn],
        )

    def record(self, copy: Instance) -> None:
        """Note the cuts and textures of a dressed copy. Unlike models, they are read only in drawing."""
        for instance in copy.walk():
            bundler = instance.context.resources
            assert isinstance(bundler, Bundler)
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
        theirs, definition = instance.context, instance.model.definition
        if theirs not in self._contexts:
            camera = {
                "camera_angle": self._style.camera_angle,
                "pixels_per_unit": self._style.pixels_per_unit,
            }
            engine = msgspec.structs.replace(theirs.settings.engine, **camera)
            settings = msgspec.structs.replace(theirs.settings, engine=engine)
            self._bundlers[theirs] = Bundler(theirs.resources, settings)
            self._contexts[theirs] = _context(self._bundlers[theirs])
        if (entry := (self._contexts[theirs], instance.model)) not in self._models:
            self._models.append(entry)
            for file in {definition.mesh, *(ref.file for ref in definition.clip_refs)} - {
                empty_variant().model.path
            }:
                self._bundlers[theirs].asset(file)
        return self._models.index(entry)


class Named(NamedTuple):
    """An instance to draw."""

    title: str
    """Its model's path, or its Object's name."""
    stem: str
    """The title as file names start with it."""
    instance: Instance
    owner: object
    """The Instance, Entity or Crowd that it stands for."""


def named_instances(subject: Any) -> Iterator[Named]:
    """Yield the instances that a subject stands for."""
    members = subject if isinstance(subject, list | tuple) else [subject]
    if not members:
        raise UsageError("`subject` is an empty list")
    for member in members:
        if isinstance(member, Instance):
            yield _named(member, member)
        elif isinstance(member, Crowd):
            if not len(member):
                raise UsageError("`subject` has a crowd with no members")
            for layers in sorted({group.outfit.layers for group in member.groups}):
                yield _named(member.context.instance(member.model, dict(layers)), member)
        elif isinstance(member, entities.Entity):  # last, since it imports Lua
            yield Named(member.name, safe_name(member.name), member.instance, member)
        else:
            raise wrong(member, "subject", "an Instance, an Entity, a Crowd or a list of them")


def _named(instance: Instance, owner: object) -> Named:
    return Named(instance.model.path, safe_name(PurePosixPath(instance.model.path).stem), instance, owner)


def _bone(instance: Instance) -> str | None:
    joint, shared = instance.mixer.seat
    return None if len(shared) or not instance.host else instance.host.joint_names[joint]


def _context(resources: Resources) -> Context:
    return Library(Path(), resources).context


def _model(definition: Definition, resources: Resources) -> Model:
    empty = empty_variant().model
    return Model(definition, lambda path: empty.mesh if path == empty.path else resources.asset(path))
