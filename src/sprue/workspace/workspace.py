"""What one editor has loaded from a project, kept up to date as files and drafts change."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from msgspec.structs import replace

from sprue.baking import source_baker
from sprue.core.diagnostics import Diagnostic
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.entities.catalog import Catalog
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.registry import Registry
from sprue.entities.trials import watch_failures
from sprue.fo3d import is_description
from sprue.library import Library
from sprue.workspace.overlay_tree import Draft, OverlayTree
from sprue.workspace.project import Project
from sprue.workspace.undo import UndoStack

T = TypeVar("T")


class Workspace:
    """A library of its own, on the project's files with this workspace's drafts laid over them."""

    def __init__(self, project: Project, drafts: Mapping[str, Draft] | None = None) -> None:
        self.project = project
        self.tree = OverlayTree(project.root, drafts)
        self.history = UndoStack(self.tree)
        self.settings_error: SprueError | None = None
        """Why the settings could not be read. The last good ones are then in use."""
        self.generation = 0
        """A number that goes up with every change."""
        self._kept: dict[Any, Any] = {}
        self._open(self._read_settings() or Settings())

    @property
    def catalog(self) -> Catalog:
        """Spawns the Models and Objects as the Lua files are now."""
        return self.keep("catalog", self._new_catalog)

    @property
    def registry(self) -> Registry:
        return self.catalog.registry

    def keep(self, key: object, make: Callable[[], T]) -> T:
        """Return the result of `make`, which is cached under `key` until the next change."""
        if key not in self._kept:
            self._kept[key] = make()
        kept: T = self._kept[key]
        return kept

    def forget(self, paths: Iterable[str]) -> None:
        """Drop what was loaded from these files, and keep what does not depend on them."""
        self.generation += 1
        self._kept.clear()
        settings, known = self._read_settings(), self.library.settings
        if settings and replace(settings, layers=known.layers) != known:
            self._open(settings)
            return
        if settings:  # nothing that is baked depends on the names of layers, so all of it can stay
            known.layers.clear()
            known.layers.update(settings.layers)
        self.baker.forget(paths)
        self.library.context.forget()

    def includers(self, file: str) -> list[str]:
        """Return the descriptions that an edit of a file would change: itself, and those that include it."""
        paths = self.baker.descriptions() if is_description(file) else []
        return [path for path in paths if file in self.baker.description(path).files]

    def faults(self, declared: ModelType | ObjectType) -> list[Diagnostic]:
        """Return the faults of a Model or an Object, and those of the descriptions that are its meshes."""
        meshes = {mesh.path for model in declared.models for mesh in model.meshes}
        described = [path for path in sorted(meshes) if is_description(path) and self.tree.exists(path)]
        own = self.registry.graded(self.registry.faults(declared))
        return [*own, *watch_failures(self.catalog, declared), *self.baker.diagnostics(*described)]

    @contextmanager
    def trying(self, files: Mapping[str, bytes | None]) -> Iterator[Catalog]:
        """Give a catalog of the Models and Objects as they would be if some Lua files were changed."""
        drafts = self.tree.drafts
        self.tree.drafts = self.tree.drafts_with(files)
        try:
            yield self._new_catalog()
        finally:
            self.tree.drafts = drafts

    def _new_catalog(self) -> Catalog:
        return Catalog(self.library.context, Registry(self.baker, listener=lambda _: None))

    def _read_settings(self) -> Settings | None:
        try:
            settings = self.project.settings(self.tree)
        except SprueError as error:
            self.settings_error = error
            return None
        self.settings_error = None
        return settings

    def _open(self, settings: Settings) -> None:
        self.baker = source_baker(self.tree, settings)
        self.library = Library(self.tree.root, self.baker)
