"""The units of a bake. Any process can make any unit, and records what it was made from."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import field

from sprue.baking.baker import Baker, source_baker
from sprue.baking.lookup import particle_source
from sprue.baking.sources import LISTING
from sprue.core.diagnostics import Diagnostic
from sprue.core.dialects import is_template
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.core.tree import FolderTree
from sprue.core.workers import Work
from sprue.fo3d import is_description
from sprue.model import Definition, foinfo
from sprue.model.bounds import MeasuredBounds
from sprue.pack import pack_asset, pack_model
from sprue.pack.manifest import Fault
from sprue.pack.store import stored_name


class Unit(msgspec.Struct, omit_defaults=True):
    """The result of baking one description or one mesh file. Packs go by their stored names."""

    inputs: list[str] = field(default_factory=list)
    """Every path whose content or presence affects the unit."""
    errors: bool = False
    warnings: bool = False
    model: str | Fault | None = None
    mesh: str | Fault | None = None
    section: str = ""
    """The unit's section of the animation metadata."""
    needs: list[str] = field(default_factory=list)
    """The descriptions and mesh files that the unit names."""
    carries: list[str] = field(default_factory=list)
    """The unit's textures, effects and particle systems."""

    @classmethod
    def with_faults(cls, diagnostics: Sequence[Diagnostic]) -> "Unit":
        """Return a unit that records only whether there are errors and warnings."""
        severities = {diagnostic.severity for diagnostic in diagnostics}
        return cls(errors="error" in severities, warnings="warning" in severities)

    @property
    def packs(self) -> list[str]:
        """The stored names of the unit's packs."""
        return [name for name in (self.model, self.mesh) if isinstance(name, str)]


class TaskResult(msgspec.Struct):
    """The units that one task made, and their packs by stored name."""

    units: dict[str, Unit] = field(default_factory=dict)
    packs: dict[str, bytes] = field(default_factory=dict)

    def add(self, pack: bytes) -> str:
        """Keep a pack, and return its stored name."""
        name = stored_name(pack, ".pack")
        self.packs[name] = pack
        return name


class Setup(msgspec.Struct):
    """The root and the settings that every task shares."""

    root: bytes
    settings: Settings


def start(setup: bytes) -> Work:
    """Open the tree of an encoded `Setup` in a worker, and return the function that runs its tasks."""
    shared = msgspec.msgpack.decode(setup, type=Setup)
    return working(source_baker(FolderTree(Path(os.fsdecode(shared.root))), shared.settings))


def working(baker: Baker) -> Work:
    """Return the function that bakes an encoded list of paths into an encoded `TaskResult`."""

    def work(task: bytes) -> bytes:
        result, paths = TaskResult(), msgspec.msgpack.decode(task, type=list[str])
        baker.preload(path for path in paths if not is_description(path))
        for path in paths:
            result.units[path] = (_description if is_description(path) else _mesh)(baker, path, result)
        return msgspec.msgpack.encode(result)

    return work


def _description(baker: Baker, path: str, result: TaskResult) -> Unit:
    unit = Unit.with_faults(baker.diagnostics(path))
    if not unit.errors:
        model = baker.model(path)
        bounds = MeasuredBounds(model, baker)
        unit.model = result.add(pack_model(model.definition, bounds.table(), baker.settings.dialect))
        unit.section = foinfo.section(model, bounds)
        unit.needs = sorted(set(_needs(model.definition)))
        unit.carries = sorted(set(_carries(baker, model.definition)))
    unit.inputs = sorted(baker.dependencies(path))
    return unit


def _mesh(baker: Baker, path: str, result: TaskResult) -> Unit:
    """Bake a mesh file, with the faults that it has when unused. With a sidecar it counts as a model."""
    models = [path] if path in baker.settings.visibility else []
    unit = Unit.with_faults(baker.diagnostics(*models, unused=[path]))
    try:
        asset = baker.asset(path)
        unit.mesh = result.add(pack_asset(asset, baker.settings.dialect))
        keys = {key for d in asset.drawables for material in d.materials for key in material.texture_keys()}
        unit.carries = sorted(key for key in keys if baker.tree.exists(key))
    except SprueError as error:
        unit.mesh = Fault.of(error)
    try:
        if (definition := baker.definition(path)) != Definition.bare(path):
            unit.model = result.add(pack_model(definition, {}, baker.settings.dialect))
    except SprueError as error:
        unit.model = Fault.of(error)
    unit.inputs = sorted(baker.dependencies(path))
    if isinstance(unit.mesh, Fault) or isinstance(unit.model, Fault):
        unit.inputs.append(LISTING)  # a hint suggests the names of other files
    return unit


def _needs(definition: Definition) -> Iterator[str]:
    yield definition.mesh
    yield from (ref.file for ref in definition.clip_refs)
    for link in (definition.default, *definition.links):
        yield from (cut.file for cut in link.cuts)
        if link.kind == "attach" and not is_template(link.child):
            yield link.child


def _carries(baker: Baker, definition: Definition) -> Iterator[str]:
    for link in (definition.default, *definition.links):
        yield from (override.name for override in link.overrides if not override.from_parent)
        if link.kind == "particles" and (source := particle_source(baker.tree, link.child)):
            yield source
