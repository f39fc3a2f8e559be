"""The units of a bake. Any process can make any unit, and records what it was made from."""

import os
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np
from msgspec import field
from msgspec.structs import replace

from sprue.baking.baker import Baker, source_baker
from sprue.baking.definitions import define
from sprue.baking.lookup import LISTING, particle_source
from sprue.baking.rechecking import Recheck, Verdict
from sprue.baking.slow_work import slow_work
from sprue.baking.sources import PIXELS
from sprue.core import limits
from sprue.core.arrays import Doubles
from sprue.core.diagnostics import Diagnostic
from sprue.core.dialects import is_template
from sprue.core.errors import SprueError
from sprue.core.rules import RULES
from sprue.core.settings import Settings
from sprue.core.tree import FolderTree, suffix
from sprue.core.workers import Work
from sprue.fo3d import is_description
from sprue.formats.images import IMAGE_SUFFIXES
from sprue.model import Definition, Model, foinfo
from sprue.model.bounds import BoxKey, MeasuredBounds, own_boxes_key
from sprue.pack import pack_asset, pack_model
from sprue.pack.derived import packs_of
from sprue.pack.manifest import Fault
from sprue.pack.store import stored_name

_Measured = dict[Hashable, dict[BoxKey, Doubles]]
"""The boxes that one process has measured, by `own_boxes_key`."""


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
    texts: list[str] = field(default_factory=list)
    """The paths that a description reads or seeks as text. Its pack has places in them."""
    room: int = 0
    """The bytes of comments that its texts can gain in all, and stay within the limit on their size."""
    memo: bytes = b""
    """An encoded `_Memo`, from which the next bake of a description starts."""
    derived: dict[str, str] = field(default_factory=dict)
    """The results of a description's slow work, by the keys of their recipes."""

    @classmethod
    def with_faults(cls, diagnostics: Sequence[Diagnostic]) -> "Unit":
        """Return a unit that records only whether there are errors and warnings."""
        stopping = [stops_bake(diagnostic) for diagnostic in diagnostics if diagnostic.severity != "off"]
        return cls(errors=any(stopping), warnings=not all(stopping))

    @property
    def packs(self) -> list[str]:
        """The stored names of the unit's packs."""
        return [name for name in (self.model, self.mesh, *self.derived.values()) if isinstance(name, str)]


def stops_bake(diagnostic: Diagnostic) -> bool:
    """Return whether a diagnostic is an error that fails a bake."""
    return diagnostic.severity == "error" and RULES[diagnostic.code].stops_bake


class _Memo(msgspec.Struct):
    """The work on a description that outlasts an edit of its attachments."""

    verdict: Verdict = field(default_factory=Verdict)
    boxes: list[tuple[BoxKey, list[list[float]]]] = []
    section: str = ""


class Task(msgspec.Struct):
    """Some mesh files or one description to bake."""

    paths: list[str]
    memo: bytes = b""
    """That of the description's last bake, if it had one."""
    changed: set[str] = set()
    """The inputs of that bake which are in another state now."""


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
    """Return the function that bakes an encoded `Task` into an encoded `TaskResult`."""
    measured: _Measured = {}

    def work(encoded: bytes) -> bytes:
        result, task = TaskResult(), msgspec.msgpack.decode(encoded, type=Task)
        baker.preload(path for path in task.paths if not is_description(path))
        for path in task.paths:
            if is_description(path):
                result.units[path] = _description(baker, task, result, measured)
            else:
                result.units[path] = _mesh(baker, path, result)
        return msgspec.msgpack.encode(result)

    return work


def _description(baker: Baker, task: Task, result: TaskResult, measured: _Measured) -> Unit:
    """Bake a description. Those that it attaches are units of their own, with their own faults."""
    (path,), memo = task.paths, msgspec.msgpack.decode(task.memo, type=_Memo) if task.memo else _Memo()
    check = Recheck(baker, path, memo.verdict, task.changed)
    unit = Unit.with_faults([*check.result.faults.values()])
    if unit.errors:
        return replace(unit, inputs=sorted(check.result.files))
    # Without a mesh there is no definition, and the baker says why.
    definition = define(check.model, mesh) if (mesh := check.model.mesh) else baker.definition(path)
    if not check.same_wearer:
        model, key = Model(definition, baker.asset, baker.derived), own_boxes_key(definition)
        bounds = MeasuredBounds(model, baker, measured.get(key))
        measured[key] = bounds.table()
        memo.boxes = [(name, box.tolist()) for name, box in measured[key].items()]
        memo.section = foinfo.section(model, bounds)
    memo.verdict, inputs = check.verdict(definition)
    derived = slow_work(baker, definition)
    inputs |= {PIXELS + file for recipe in derived for file in recipe.files if suffix(file) in IMAGE_SUFFIXES}
    boxes, description = {name: np.array(box) for name, box in memo.boxes}, check.model.description
    includes = sum(statement.directive.name == "Include" for statement in description.statements)
    return replace(
        unit,
        inputs=sorted(inputs),
        model=result.add(pack_model(definition, boxes, baker.settings.dialect)),
        section=memo.section,
        needs=sorted({*_needs(definition), *check.result.meshes, *check.result.children}),
        carries=sorted(set(_carries(baker, definition))),
        texts=sorted(description.files),
        room=(limits.INCLUDE_BYTES.most - description.size) // max(includes, 1),
        memo=msgspec.msgpack.encode(memo),
        derived={key: result.add(pack) for key, pack in packs_of(derived, baker.settings.dialect).items()},
    )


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
    yield from definition.files
    for link in (definition.default, *definition.links):
        yield from (cut.file for cut in link.cuts)
        if link.kind == "attach" and not is_template(link.child):
            yield link.child


def _carries(baker: Baker, definition: Definition) -> Iterator[str]:
    for link in (definition.default, *definition.links):
        yield from (override.name for override in link.overrides if not override.from_parent)
        if link.kind == "particles" and (source := particle_source(baker.tree, link.child)):
            yield source
