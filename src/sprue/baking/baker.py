"""A source tree, baked in memory as its parts are asked for."""

from collections.abc import Callable, Iterable

import numpy as np

from sprue.assets import Asset
from sprue.baking import checking
from sprue.baking.check_result import CheckResult, merged
from sprue.baking.definitions import define
from sprue.baking.mesh_store import Loader, MeshCache, loader_for
from sprue.baking.resolved import BakeContext, ResolvedDescription
from sprue.baking.rules.meshes import ENGINE_MESHES
from sprue.baking.source_mesh import SourceMesh
from sprue.core.arrays import Pixels, frozen
from sprue.core.diagnostics import Diagnostic, Finding, Source
from sprue.core.dialects import is_template
from sprue.core.errors import ContentError, SprueError
from sprue.core.excerpts import with_excerpts
from sprue.core.settings import Settings
from sprue.core.tree import Tree, suffix
from sprue.fo3d import SUFFIX, Description
from sprue.fo3d.words import Page
from sprue.formats import MESH_SUFFIXES
from sprue.formats.images import decode_image
from sprue.model import Bounds, Definition, Model
from sprue.model.bounds import MeasuredBounds
from sprue.model.recipes import Derived, Recipe
from sprue.model.resources import image_bytes
from sprue.pack.derived import DerivedResults, recipe_key


class Baker:
    """Implements `Resources` for a source tree. A faulty file stops only the models that need it."""

    def __init__(
        self, tree: Tree, settings: Settings, load: Loader | None = None, cache: MeshCache | None = None
    ) -> None:
        self.tree, self.settings = tree, settings
        self.results: dict[str, CheckResult] = {}
        """The check results that still hold, by `model:PATH`, or `mesh:PATH` for an unused mesh file."""
        self._context = BakeContext(tree, settings, load or loader_for(settings), cache)
        self._cache, self.derived = cache, DerivedResults(self._cached)
        self._models: dict[str, Model] = {}
        self._bounds: dict[Model, Bounds] = {}
        self._textures: dict[str, Pixels] = {}

    def model(self, path: str) -> Model:
        """Return the model of a description or a mesh file. One with errors raises a `ContentError`."""
        if path not in self._models:
            path = self._true_path(path)
        if path not in self._models:
            self._models[path] = Model(self.definition(path), self.asset, self.derived)
        return self._models[path]

    def definition(self, path: str) -> Definition:
        """Return a model's definition, which is not joined to its meshes. Errors raise `ContentError`."""
        model = self.resolve(path)
        if is_template(model.path):
            message, hint = f"{path} is a template, not a model", "open a description that includes it"
            raise ContentError(
                [self.settings.diagnose("template-not-a-model", Finding(Source(path), message, hint))]
            )
        refusal = checking.refusal(model)
        if refusal.faults or model.mesh is None:
            found = merged([refusal if refusal.faults else self.check(path)])
            raise ContentError(with_excerpts(found, self.tree.read))
        return define(model, model.mesh)

    def asset(self, path: str) -> Asset:
        """Return a mesh file, converted as the dialect and the settings ask."""
        return self._mesh(path).asset

    def texture(self, key: str) -> Pixels:
        """Return read-only (height, width, 4) RGBA pixels, by resource path or as `mesh#name`."""
        if key not in self._textures:
            self._textures[key] = frozen(decode_image(image_bytes(self, key), key), np.uint8)
        return self._textures[key]

    def bounds(self, model: Model) -> Bounds:
        """Return the boxes of a model, each measured when it is first asked for."""
        if model not in self._bounds:
            self._bounds[model] = MeasuredBounds(model, self)
        return self._bounds[model]

    def descriptions(self) -> list[str]:
        """List the tree's descriptions without its templates, sorted."""
        return [path for path in self.tree.paths(SUFFIX) if not is_template(path, self.settings.dialect)]

    def mesh_files(self) -> list[str]:
        """List the tree's files in the mesh formats that the dialect reads, sorted."""
        return self.tree.paths(*(ENGINE_MESHES if self.settings.flags.engine_meshes_only else MESH_SUFFIXES))

    def description(self, path: str) -> Description:
        """Return a description as it is written."""
        return self.resolve(path).description

    def resolve(self, path: str) -> ResolvedDescription:
        """Return a description or a bare mesh file, in the form that the rules check."""
        return self._context.resolve(self._true_path(path))

    def page(self, path: str) -> Page:
        """Return the text of a description or a template, by its true path."""
        return self._context.parser.page(path)

    def preload(self, meshes: Iterable[str]) -> None:
        """Read mesh files together, which is quicker than one by one. Checked ones are skipped."""
        checked = {path for result in self.results.values() for path in result.meshes}
        self._context.meshes.preload(path for path in meshes if path not in checked)

    def check(self, path: str) -> CheckResult:
        """Run the rules on one model, or return the result of an earlier run that still holds."""
        key = f"model:{self._true_path(path)}"
        if key not in self.results:
            self.results[key] = checking.check_model(self.resolve(path))
        return self.results[key]

    def diagnostics(self, *paths: str, unused: Iterable[str] = ()) -> list[Diagnostic]:
        """Return every fault of these models and of all that they use, once each, with its excerpt.

        Each mesh file in `unused` that none of the models uses is checked on its own.
        """
        results = self._reachable(paths)
        used = {path for result in results for path in result.meshes}
        for path in unused:
            if path not in used:
                if (key := f"mesh:{path}") not in self.results:
                    self.results[key] = checking.check_mesh(self._context, path)
                results.append(self.results[key])
        return with_excerpts(merged(results), self.tree.read)

    def dependencies(self, path: str) -> set[str]:
        """Return every path whose content or presence affects a model or its children."""
        return {file for result in self._reachable([path]) for file in result.files}

    def forget(self, paths: Iterable[str]) -> None:
        """Drop whatever depends on these files, which have changed, come or gone."""
        changed = set(paths)
        changed |= self._context.forget(changed)
        self.results = {key: old for key, old in self.results.items() if changed.isdisjoint(old.files)}
        self._models = {path: model for path, model in self._models.items() if path not in changed}
        self._bounds.clear()
        self.derived.known = {
            r: made for r, made in self.derived.known.items() if changed.isdisjoint(r.files)
        }
        embedded = tuple(f"{path}#" for path in changed)
        self._textures = {
            k: v for k, v in self._textures.items() if k not in changed and not k.startswith(embedded)
        }

    def _reachable(self, paths: Iterable[str]) -> list[CheckResult]:
        """Return the results of these models, and of the descriptions that they attach to any depth."""
        found = list({result.model: result for result in map(self.check, paths)}.values())
        seen = {result.model for result in found}
        for result in found:
            found += [self.check(child) for child in result.children if child not in seen]
            seen.update(result.children)
        return found

    def _cached(self, recipe: Recipe, make: Callable[[], Derived]) -> Derived:
        if self._cache is None:
            return make()
        key = recipe_key(recipe), self.settings.dialect, self.settings.convert, self.settings.limits
        meshes = [self._mesh(path) for path in recipe.files if suffix(path) in MESH_SUFFIXES]
        files = {*recipe.files}.union(*(mesh.sources for mesh in meshes))
        return self._cache.derived(key, {self.tree.find(path) or path for path in files}, make)

    def _mesh(self, path: str) -> SourceMesh:
        entry = self._context.meshes.get(self._true_path(path))
        if not isinstance(entry, SourceMesh):
            raise SprueError(entry.error.message, entry.error.hint)
        return entry

    def _true_path(self, path: str) -> str:
        found = self._context.lookup.find(path)
        if found is None:
            raise SprueError(f"{path} {self.tree.absence(path)}", self.tree.hint(path))
        return found


def source_baker(tree: Tree, settings: Settings) -> Baker:
    """Return a baker that keeps its parsed meshes in the disk cache."""
    return Baker(tree, settings, cache=MeshCache(tree))
