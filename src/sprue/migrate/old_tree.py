"""The tree to migrate: its meshes, and which of its descriptions are models."""

import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from sprue.baking.definitions import define
from sprue.baking.mesh_store import loader_for
from sprue.baking.resolved import BakeContext, ResolvedDescription
from sprue.baking.source_mesh import SourceMesh
from sprue.core.config import load_settings
from sprue.core.diagnostics import Severity
from sprue.core.dialects import is_template
from sprue.core.enums import ACTION, BUILT_IN, STATE
from sprue.core.settings import Settings
from sprue.core.tree import Tree
from sprue.fo3d import SUFFIX, Description, Parser
from sprue.formats import MESH_SUFFIXES
from sprue.migrate.enums import NewEnums
from sprue.migrate.report import Report, explained
from sprue.migrate.unquoting import RenamedTree, Renaming
from sprue.migrate.views import PlainTexts
from sprue.model import Definition

_MEMBER = re.compile(rf"({STATE}|{ACTION})(?:::|\.)([A-Za-z_]\w*)")
_FIRST_MADE_UP = 1_000_000
_ANY_VALUE: dict[str, Severity] = {"anim-value-unknown": "off"}


class OldTree:
    """The meshes, models and templates that can be migrated. Any others are reported as losses."""

    def __init__(self, tree: Tree, dialect: str, enums: Path | None, report: Report) -> None:
        texts, settings = PlainTexts(tree, report), replace(load_settings(tree, dialect, enums), rules={})
        self.renaming = Renaming(tree, texts, settings, report)
        self.tree: Tree = RenamedTree(tree, self.renaming, has_texts=False)
        self.texts = RenamedTree(texts, self.renaming, has_texts=True)
        self.settings, tree = self.renaming.of_settings(settings), self.tree
        self.knows_enums = enums is not None or self.settings.enums != BUILT_IN
        if not self.knows_enums:
            self.settings = _trusting(self.texts, self.settings)
        self.enums = NewEnums(self.settings.enums)
        if self.enums.had_list:
            self.settings = replace(self.settings, rules=_ANY_VALUE)
        self.context = BakeContext(tree, self.settings, self.renaming.loader(loader_for(self.settings)))
        self.context.parser = Parser(self.texts, self.settings)
        self.meshes = dict(self._readable_meshes(report))

        descriptions = [self.context.resolve(path) for path in tree.paths(SUFFIX)]
        included = {path for model in descriptions for path in model.description.files - {model.path}}
        attached = {child.path for model in descriptions for _, child in model.children}
        self.templates: list[str] = []
        """The descriptions that are only there to be included."""
        self.models: dict[str, ResolvedDescription] = {}
        self.definitions: dict[str, Definition] = {}
        """For each model, the links and animations that work under the old dialect."""
        for model in descriptions:
            if _is_template(model, model.path in included, model.path in attached):
                self.templates.append(model.path)
            elif fault := _fault(model):
                report.add("loss", model.path, f"omitted: {fault}")
            elif model.mesh:
                self.models[model.path], self.definitions[model.path] = model, define(model, model.mesh)

    def image(self, key: str) -> bytes:
        """Return the image file behind a texture's key, which is a path or `mesh#name`."""
        if self.tree.exists(key):
            return self.tree.read(key)
        mesh = next(mesh for path, mesh in self.meshes.items() if key.startswith(f"{path}#"))
        return mesh.read.images[key[len(mesh.path) + 1 :]]

    def _readable_meshes(self, report: Report) -> Iterator[tuple[str, SourceMesh]]:
        paths = self.tree.paths(*MESH_SUFFIXES)
        self.context.meshes.preload(paths)
        for path in paths:
            mesh = self.context.meshes.get(path)
            if isinstance(mesh, SourceMesh):
                yield path, mesh
            else:
                report.add("loss", path, f"omitted: {explained(mesh.error)}")


def _is_template(model: ResolvedDescription, included: bool, attached: bool) -> bool:
    """Return whether a description is only for including. In old engines a leading `_` was only a habit."""
    if is_template(model.path):
        return True
    if attached and model.mesh:
        return False
    unfilled = any(code == "placeholder-unreplaced" for code, _ in model.description.faults)
    unfinished = unfilled or model.description.model is None
    return is_template(model.path, model.settings.dialect) or (included and unfinished)


def _fault(model: ResolvedDescription) -> str:
    """Return why a description makes no model, or ""."""
    description = model.description
    for code, finding in description.faults:
        if code == "file-unreadable":
            return explained(finding)
    if description.model is None:
        return "it has no Model line"
    if model.mesh is None:
        trouble = "cannot be read" if model.mesh_path else "does not exist"
        return f"its model file, {description.model.text}, {trouble}"
    return "" if model.mesh.read.drawables else f"its model file, {model.mesh.path}, has no faces"


def _trusting(texts: Tree, settings: Settings) -> Settings:
    """Return settings under which every state and action that the texts name exists.

    This stands in for the game's enums. The numbers are made up, and are never written.
    """
    enums = {kind: dict(members) for kind, members in settings.enums.items()}
    parser = Parser(texts, settings)
    for path in texts.paths(SUFFIX):
        for kind, name in _members(parser.parse(path)):
            enums[kind].setdefault(name, _FIRST_MADE_UP + len(enums[kind]))
    return replace(settings, enums=enums, rules=_ANY_VALUE)


def _members(description: Description) -> Iterator[tuple[str, str]]:
    for statement in description.statements:
        for word in statement.arguments:
            if match := _MEMBER.fullmatch(word.text):
                yield match[1], match[2]
