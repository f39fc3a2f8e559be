"""A source tree, baked in memory as its parts are asked for."""

from collections.abc import Iterable

from sprue.assets import Asset
from sprue.bake import judging
from sprue.bake.candidate import Candidate, Workshop
from sprue.bake.definitions import define
from sprue.bake.mesh import Mesh
from sprue.bake.report import Report
from sprue.bake.rules.meshes import ENGINE_MESHES
from sprue.bake.sidecars import declared_sidecar
from sprue.bake.store import Loader
from sprue.core.arrays import Pixels
from sprue.core.diagnostics import Diagnostic, Finding, Source
from sprue.core.errors import ContentError, SprueError
from sprue.core.excerpts import with_excerpts
from sprue.core.settings import Settings
from sprue.core.tree import Tree
from sprue.fo3d import SUFFIX, Description, is_description, is_template
from sprue.formats import MESH_SUFFIXES, parse_assets
from sprue.formats.images import decode_image
from sprue.model import Bounds, Definition, Model
from sprue.model.bounds import MeasuredBounds
from sprue.model.resources import image_bytes


class Baker:
    """Implements `Resources`. A faulty file stops only the models that need it."""

    def __init__(self, tree: Tree, settings: Settings, load: Loader = parse_assets) -> None:
        self.tree, self.settings = tree, settings
        self._workshop = Workshop(tree, settings, load)
        self._models: dict[str, Model] = {}
        self._findings: dict[str, list[Diagnostic]] = {}
        self._bounds: dict[Model, Bounds] = {}
        self._textures: dict[str, Pixels] = {}

    def model(self, path: str) -> Model:
        """A description or a bare mesh file. One that has errors raises a `ContentError`."""
        if path not in self._models:
            path = self._true_path(path)
        if path not in self._models:
            self._models[path] = Model(self.definition(path), self.asset)
        return self._models[path]

    def definition(self, path: str) -> Definition:
        """As `model`, without joining it to its meshes."""
        candidate = self._candidate(path)
        if is_template(candidate.path):
            message, hint = f"{path} is a template, not a model", "open a description that includes it"
            raise ContentError(
                [self.settings.diagnose("template-not-a-model", Finding(Source(path), message, hint))]
            )
        errors = judging.errors(candidate)
        if errors or candidate.mesh is None:
            report = Report()
            report.add(errors or judging.findings(candidate), candidate.description)
            raise ContentError(with_excerpts(report.diagnostics(), self.tree.read))
        return define(candidate, candidate.mesh)

    def asset(self, path: str) -> Asset:
        """A mesh file as the dialect and the settings have it."""
        return self._mesh(path).asset

    def texture(self, key: str) -> Pixels:
        """(height, width, 4) RGBA, by resource path or as `mesh#name`."""
        if key not in self._textures:
            self._textures[key] = decode_image(image_bytes(self, key), key)
        return self._textures[key]

    def bounds(self, model: Model) -> Bounds:
        """The boxes of a model, each measured when it is first asked for."""
        if model not in self._bounds:
            self._bounds[model] = MeasuredBounds(model, self)
        return self._bounds[model]

    def descriptions(self) -> list[str]:
        """The tree's descriptions without its templates, sorted."""
        return [path for path in self.tree.paths(SUFFIX) if not is_template(path, self.settings.dialect)]

    def mesh_files(self) -> list[str]:
        """The tree's files in the mesh formats that the dialect reads, sorted."""
        return self.tree.paths(*(ENGINE_MESHES if self.settings.dialect == "fonline" else MESH_SUFFIXES))

    def description(self, path: str) -> Description:
        """A description as it is written."""
        return self._candidate(path).description

    def preload(self, meshes: Iterable[str]) -> None:
        """Read mesh files together, which is quicker than one by one."""
        self._workshop.meshes.preload(meshes)

    def judge(self, path: str) -> None:
        """Run the rules on a model now, so that a later `diagnostics` has only to gather what they found."""
        self._judged(self._candidate(path))

    def diagnostics(self, *paths: str, unused: Iterable[str] = ()) -> list[Diagnostic]:
        """Every fault of these models and of all that they use, once each.

        Those of the mesh files in `unused` that no model has used are judged on their own.
        """
        report = Report()
        used: set[str] = set()
        for candidate in self._reachable(paths):
            report.add(self._judged(candidate), candidate.description)
            used |= candidate.files
        for path in unused:
            if path not in used:
                report.add(judging.mesh_findings(self._workshop, path))
        return with_excerpts(report.diagnostics(), self.tree.read)

    def dependencies(self, path: str) -> set[str]:
        """Every path whose content or presence bears on a model or its children. Some may not exist."""
        files: set[str] = set()
        for candidate in self._reachable([path]):
            self._judged(candidate)
            files |= candidate.files
        for child in files & self._workshop.candidates.keys():
            if not is_description(child):
                declared_sidecar(self._workshop.candidates[child])
                files |= self._workshop.candidates[child].files
        meshes = self._workshop.meshes.entries
        return files.union(*(meshes[file].files for file in files if file in meshes))

    def forget(self, paths: Iterable[str]) -> None:
        """Notice that these files have changed, come or gone. All that does not depend on them is kept."""
        changed = set(paths)
        for path in self._workshop.forget(changed):
            self._models.pop(path, None)
            self._findings.pop(path, None)
            changed.add(path)
        self._bounds.clear()
        embedded = tuple(f"{path}#" for path in changed)
        self._textures = {
            k: v for k, v in self._textures.items() if k not in changed and not k.startswith(embedded)
        }

    def _judged(self, candidate: Candidate) -> list[Diagnostic]:
        if candidate.path not in self._findings:
            self._findings[candidate.path] = judging.findings(candidate)
        return self._findings[candidate.path]

    def _reachable(self, paths: Iterable[str]) -> list[Candidate]:
        """These models, and the descriptions that they attach to any depth."""
        found = list({candidate.path: candidate for candidate in map(self._candidate, paths)}.values())
        seen = {candidate.path for candidate in found}
        for candidate in found:
            for _, child in candidate.children():
                if child.path not in seen and not child.is_bare and not is_template(child.path):
                    seen.add(child.path)
                    found.append(child)
        return found

    def _candidate(self, path: str) -> Candidate:
        return self._workshop.candidate(self._true_path(path))

    def _mesh(self, path: str) -> Mesh:
        entry = self._workshop.meshes.get(self._true_path(path))
        if not isinstance(entry, Mesh):
            raise SprueError(entry.error.message, entry.error.hint)
        return entry

    def _true_path(self, path: str) -> str:
        found = self._workshop.lookup.find(path)
        if found is None:
            raise SprueError(f"{path} does not exist", self.tree.hint(path))
        return found
