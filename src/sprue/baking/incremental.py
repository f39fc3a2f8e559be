"""Bakes a tree: finds what is out of date, has workers make it, and commits all of it or nothing."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from sprue.baking import units
from sprue.baking.baker import Baker
from sprue.baking.kept_units import KeptUnits
from sprue.baking.lookup import LISTING
from sprue.baking.mesh_store import MeshCache
from sprue.baking.sources import Sources
from sprue.baking.tree_check import check_tree, project_diagnostics
from sprue.baking.units import Setup, Task, TaskResult, Unit, stops_bake
from sprue.core import workers as pool
from sprue.core.arguments import Progress
from sprue.core.config import load_settings
from sprue.core.errors import ContentError, SprueError, UsageError
from sprue.core.settings import Settings
from sprue.core.tree import FolderTree
from sprue.core.wording import counted
from sprue.fo3d import is_description
from sprue.pack.manifest import Fault, Manifest
from sprue.pack.store import Store, writing

_ATTEMPTS = 3
_MESHES_PER_TASK = 16
"""The most mesh files in a task: enough for FBX files to share a child process."""
_REST = ""
"""The unit that stands for what belongs to no one model, such as the Lua files."""


class BakeReport(NamedTuple):
    """What a baked tree holds, and how much of it this bake made."""

    folder: Path
    manifest: Manifest
    models: int
    made: list[str]
    """The descriptions and mesh files that were baked anew."""
    written: int
    """How many files were added."""
    warnings: bool
    """Whether the tree has warnings, which `sprue.check` lists."""

    def __str__(self) -> str:
        meshes = sum(isinstance(entry, str) for entry in self.manifest.meshes.values())
        work = f"{counted(self.written, 'file')} written" if self.written else "all were up to date"
        return (
            f"Baked {counted(self.models, 'model')}, {counted(meshes, 'mesh')} and "
            f"{counted(len(self.manifest.files), 'other file')} into {self.folder}: {work}"
        )


def bake_tree(
    root: Path, out: Path, dialect: str | None, enums: Path | None, workers: int | None, progress: Progress
) -> BakeReport:
    """Bake a folder, starting again if a file is saved meanwhile. Errors are raised as a `ContentError`."""
    with writing(out) as store:
        for _ in range(_ATTEMPTS):
            tree = FolderTree(root)
            run = _Run(tree, load_settings(tree, dialect, enums), store, workers, progress)
            report = run.make()
            edited = run.sources.edited() if run.sources.has_read else None
            if edited is None:
                run.commit(report.manifest)
                return report
    raise SprueError(f"{edited} keeps changing while it is baked", "bake again once it is saved")


class _Run:
    """One attempt at a bake. It adds files to the store, which nothing refers to until it commits."""

    def __init__(
        self, tree: FolderTree, settings: Settings, store: Store, workers: int | None, progress: Progress
    ) -> None:
        self._settings, self._store, self._progress = settings, store, progress
        self._workers = workers or pool.core_count()
        meshes = MeshCache(tree)
        self._baker = Baker(tree, settings, cache=meshes)
        self.sources = Sources(tree, settings, meshes.digests, self._baker.page)
        self._kept = KeptUnits(self.sources, settings, store)
        self._units: dict[str, Unit] = {}
        self._made: list[str] = []

    def make(self) -> BakeReport:
        sources = self.sources
        _refuse_overlap(sources, self._store.folder)
        wanted = [*sources.meshes, *sources.descriptions]
        if not wanted:
            raise SprueError(
                f"{sources.tree.root} has no descriptions and no mesh files", "is it the right `root`?"
            )
        while wanted:  # a model may name a file that the listing leaves out, such as one in a dot folder
            self._make([path for path in wanted if not self._reuse(path)])
            wanted = sorted({path for known in wanted for path in self._units[known].needs} - {*self._units})
        if not self._reuse(_REST):
            rest = Unit.with_faults(project_diagnostics(self._baker))
            self._keep(_REST, replace(rest, inputs=[LISTING, *sources.paths]))
        counting = list(self._counting())
        if any(unit.errors for unit in counting):
            self._refuse_errors()
        units = sorted(self._units.items())
        manifest = Manifest(
            settings=self._settings,
            models={path: unit.model for path, unit in units if unit.model},
            meshes={path: unit.mesh for path, unit in units if unit.mesh},
            files=self._carry(),
            derived={key: name for _, unit in units for key, name in unit.derived.items()},
        )
        models, warnings = sum(bool(unit.section) for _, unit in units), any(u.warnings for u in counting)
        return BakeReport(
            self._store.folder, manifest, models, sorted(self._made), self._store.written, warnings
        )

    def commit(self, manifest: Manifest) -> None:
        self._store.commit(
            manifest, "".join(unit.section for _, unit in sorted(self._units.items())).encode()
        )
        self._kept.save()

    def _reuse(self, path: str) -> bool:
        if unit := self._kept.get(path):
            self._units[path] = unit
        return path in self._units

    def _make(self, paths: list[str]) -> None:
        """Bake these paths. Meshes come first, so that the descriptions find them in the cache."""
        meshes = [path for path in paths if not is_description(path)]
        size = max(1, min(_MESHES_PER_TASK, len(meshes) // self._workers))
        groups = [Task(meshes[first : first + size]) for first in range(0, len(meshes), size)]
        groups += [self._kept.task(path) for path in paths if is_description(path)]
        setup = msgspec.msgpack.encode(Setup(os.fsencode(self.sources.tree.root), self._settings))
        tasks, count = map(msgspec.msgpack.encode, groups), min(self._workers, len(groups))
        with closing(pool.run(units.start, setup, units.working(self._baker), tasks, count)) as results:
            for done, (_, data) in enumerate(results, 1):
                result = msgspec.msgpack.decode(data, type=TaskResult)
                for pack in result.packs.values():
                    self._store.add(pack, ".pack")
                for path, unit in result.units.items():
                    self._keep(path, unit)
                self._made += result.units
                self._progress(done, len(groups))

    def _keep(self, path: str, unit: Unit) -> None:
        self._kept.put(path, unit)
        self._units[path], self.sources.has_read = unit, True

    def _counting(self) -> Iterator[Unit]:
        """Return the units whose faults count. A used mesh file is checked with its description."""
        used = {path for unit in self._units.values() for path in unit.needs}
        unused = set(self._baker.mesh_files()) - used
        unused |= used & self._settings.visibility.keys()  # with a sidecar it is a model too
        return (u for path, u in self._units.items() if u.mesh is None or path in unused)

    def _refuse_errors(self) -> None:
        """Raise the errors of a whole check, which gives each once however many models have it."""
        models = (path for path in self._units if is_description(path) or path in self._settings.visibility)
        faulty = [path for path in models if self._units[path].errors]
        found = [*filter(stops_bake, check_tree(self._baker).errors)] or self._baker.diagnostics(*faulty)
        if errors := [*filter(stops_bake, found)]:
            raise ContentError(errors)

    def _carry(self) -> dict[str, str | Fault]:
        """Store the files that go along unchanged. An unreadable one stops the bake only if needed."""
        needed = {path for unit in self._units.values() for path in unit.carries}
        files: dict[str, str | Fault] = {}
        for path in sorted({*self.sources.carried, *needed}):
            files[path] = name = f"{self.sources.content(path)}.bin"
            if not self.sources.content(path) or not self._store.has(name):
                self.sources.has_read = True
                try:
                    data = self.sources.tree.read(path)
                except SprueError as error:
                    if path in needed:
                        raise
                    files[path] = Fault.of(error)
                else:
                    files[path] = self._store.add(data, ".bin")
        return files


def _refuse_overlap(sources: Sources, output: Path) -> None:
    """Refuse an output folder among the sources, where a manifest would make them look baked."""
    root, output = sources.tree.root, output.resolve()
    inside = f"{output.relative_to(root).as_posix()}/" if output.is_relative_to(root) else None
    models = (*sources.descriptions, *sources.meshes)
    if root.is_relative_to(output) or (inside and any(path.startswith(inside) for path in models)):
        raise UsageError(
            f"`out` cannot be {output}, which holds source files of {root}", "bake into a folder of its own"
        )
