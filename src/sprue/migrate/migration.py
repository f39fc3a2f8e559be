"""Runs the steps of a migration, in order."""

import copy
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from sprue.baking import source_baker
from sprue.baking.tree_check import check_tree
from sprue.core.arguments import Progress
from sprue.core.config import find_root, is_baked, load_settings
from sprue.core.diagnostics import Diagnostic
from sprue.core.errors import SprueError, UsageError
from sprue.core.output_folder import OutputFolder, output_folder
from sprue.core.tree import FolderTree
from sprue.core.wording import counted
from sprue.fo3d import SUFFIX
from sprue.formats import MESH_SUFFIXES
from sprue.migrate import tokens
from sprue.migrate.default_link import gather_default_link
from sprue.migrate.destination import origin, refuse_losses
from sprue.migrate.links import LinkReviser
from sprue.migrate.meshes import NewMeshes
from sprue.migrate.models import revise_anims, revise_body
from sprue.migrate.new_tree import NewTree
from sprue.migrate.old_tree import OldTree
from sprue.migrate.project import carry_project
from sprue.migrate.report import REPORT_FILE, Report, explained
from sprue.migrate.revision import Revision
from sprue.migrate.templates import DescriptionWriter
from sprue.migrate.variants import Variants
from sprue.migrate.views import CarriedFiles


class Migrated(NamedTuple):
    """The result of a migration: how many models and mesh files it converted, and its report."""

    models: int
    meshes: int
    report: Report
    errors: list[Diagnostic]
    """What the engine would still refuse, with places in the new tree."""
    knew_enums: bool

    def __str__(self) -> str:
        return f"{counted(self.models, 'model')}, {counted(self.meshes, 'mesh file')}: {self.report.tally}"


def migrate(
    source: Path,
    output: Path,
    dialect: str | None = None,
    enums: Path | None = None,
    progress: Progress | None = None,
    *,
    force: bool = False,
) -> Migrated:
    """Convert the tree at `source` for today's engine. It is read as `legacy` unless `dialect` is given.

    The new tree is checked, and its report is written last: a folder without one is unfinished.

    Raises:
        SprueError: `output` holds work that would be lost, and `force` is not given. Nothing is written.
    """
    report = Report()
    tree = _source_tree(source, output, report)
    with output_folder(output, "migrate", shared=True) as folder:
        if not force and not folder.names:
            folder.refuse_others("choose a new or empty folder, or give `force` to write among them")
        old = OldTree(tree, dialect or "legacy", enums, report)
        _report_higher_root(tree, old, report)
        new = _converted(old, report)
        new.files.pop(REPORT_FILE, None)
        if not force:
            refuse_losses(folder, source, new.files | {REPORT_FILE: partial(_preview, old, output, report)})
        _write(new, folder, source, report, progress)
        errors = _check(old, output, report)
        folder.write(REPORT_FILE, report.encode())
    return Migrated(len(old.models), len(old.meshes), report, errors, old.knows_enums)


def _source_tree(source: Path, output: Path, report: Report) -> FolderTree:
    tree = CarriedFiles(source, report)
    if output.resolve().is_relative_to(tree.root) or tree.root.is_relative_to(output.resolve()):
        raise UsageError(f"{output} and {source} overlap", "the old tree is never changed; write beside it")
    if is_baked(tree):
        raise UsageError(f"{source} is a baked tree", "migrate the tree that it was baked from")
    if not tree.paths(SUFFIX, *MESH_SUFFIXES):
        raise SprueError(f"{source} has no descriptions and no meshes")
    return tree


def _report_higher_root(tree: FolderTree, old: OldTree, report: Report) -> None:
    root = find_root(tree.root, old.settings.dialect)
    if root not in (tree.root, find_root(tree.root)):
        above = "/".join([".."] * len(tree.root.relative_to(root).parts))
        report.add("warning", above, "the game's textures, effects or names lie here; migrate this folder")


def _converted(old: OldTree, report: Report) -> NewTree:
    new = NewTree(old, report)
    meshes = NewMeshes(old, new, report)
    descriptions = DescriptionWriter(old, new, meshes, report)
    variants = Variants(old, new, meshes, report)
    for model, weights, path in variants.pending:
        revision, body = Revision(model.description, report), old.meshes[old.definitions[model.path].mesh]
        tokens.disable_faulty(revision)
        tokens.modernise(revision, old.settings.flags, old.enums)
        own = meshes.morphed(body, weights.of(body.read))
        revise_body(model, body, own, revision, meshes)
        revise_anims(model, body, own, revision, meshes)
        LinkReviser(model, revision, old, new, meshes).revise(variants, weights)
        variants.revise_morphs(model, revision)
        gather_default_link(revision)
        descriptions.add_model(revision, path)
    descriptions.add_unused_templates()
    carry_project(old, new, meshes, report)
    return new


def _preview(old: OldTree, output: Path, report: Report) -> bytes:
    """Return the report that a migration would write if it changed no other file."""
    report = copy.deepcopy(report)
    _check(old, output, report)
    return report.encode()


def _write(
    new: NewTree, folder: OutputFolder, source: Path, report: Report, progress: Progress | None
) -> None:
    for stale in sorted(folder.names - new.files.keys(), key=lambda name: name != REPORT_FILE):
        folder.remove(stale)
    folder.set_origin(origin(source, folder.root))
    for done, (path, make) in enumerate(new.files.items(), 1):
        try:
            data = make()
        except SprueError as error:
            report.add("loss", path, f"omitted: {explained(error)}")
        else:
            folder.write(path, data)
        if progress:
            progress(done, len(new.files))


def _check(old: OldTree, output: Path, report: Report) -> list[Diagnostic]:
    tree = FolderTree(output)
    settings = replace(load_settings(tree), rules={})
    if not old.enums.had_list:  # the new tree may lack the enums, if they were given or taken on trust
        settings = replace(settings, enums=old.settings.enums, rules=old.settings.rules)
    checked = check_tree(source_baker(tree, settings))
    for found in checked.diagnostics:
        if found.code != "disabled-mesh-unknown":  # reported already, with the old line and a better hint
            report.add_checked(found)
    return checked.errors
