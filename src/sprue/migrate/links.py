"""Revises the links of one model: those that work name the new files, and the others become comments."""

import posixpath
from collections import Counter, defaultdict

from sprue.baking.lookup import PARTICLE_SOURCES
from sprue.baking.resolved import ResolvedDescription, child_source
from sprue.baking.rules.attachments import attachments_end
from sprue.baking.rules.materials import disabled_meshes_exist
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Source
from sprue.core.enums import LISTED
from sprue.core.tree import suffix
from sprue.fo3d.arguments import ALL
from sprue.fo3d.subsets import MESH_NUMBER
from sprue.meshops.scale_helpers import HELPER_SUFFIX
from sprue.migrate.materials import MaterialReviser
from sprue.migrate.meshes import NewMeshes
from sprue.migrate.morphs import Weights
from sprue.migrate.new_tree import NewTree
from sprue.migrate.old_tree import OldTree
from sprue.migrate.parts import Parts
from sprue.migrate.report import explained
from sprue.migrate.revision import Revision, Rewrite
from sprue.migrate.variants import Variants
from sprue.model import Cut, Link

_BAKED_PARTICLES = {source: baked for baked, source in PARTICLE_SOURCES.items()}
_BY_NAME = "drawables are now selected by name"


class LinkReviser:
    """Revises each link by comparing it as written with the part of it that works under the old dialect."""

    def __init__(
        self, model: ResolvedDescription, revision: Revision, old: OldTree, new: NewTree, meshes: NewMeshes
    ) -> None:
        self._model, self._revision, self._old, self._new, self._meshes = model, revision, old, new, meshes
        definition = old.definitions[model.path]
        self._body = old.meshes[definition.mesh]
        self._working = {link.source: link for link in (definition.default, *definition.links)}
        self._faults = {item.source: item.message for item in definition.skipped}
        self._faults |= {finding.source: finding.message for finding in attachments_end(model)}
        self._rewrites: defaultdict[Source | None, list[Rewrite]] = defaultdict(list)
        for rewrite in revision.rewrites:
            self._rewrites[rewrite.statement.link].append(rewrite)

    def revise(self, variants: Variants, weights: Weights) -> None:
        """Revise every link of the model, which has these morph weights."""
        materials = MaterialReviser(self._model, self._revision, self._old, self._new, self._meshes)
        for link in self._model.links:
            fault = self._fault(link)
            if fault or link.source not in self._working:
                self._disable(link, fault or "its layer or value is faulty")
                continue
            working = self._working[link.source]
            if child := self._model.child(link):
                path = variants.attachable(child, weights.passed_on(self._model, link, child))
                self._revision.at(child_source(link)).point_at(path)
            self._placement(link, working)
            if target := self._model.target(link):
                self._repeated_names(working, target)
                self._hidden(link, target)
                materials.revise(link, working, target)
                self._spent_numbers(link, target)
                cuts = {cut.source: cut for cut in working.cuts}
                for cut in link.cuts:
                    self._cut(cut, cuts.get(cut.source), target)
        materials.drop_idle_tints()
        for rewrite in self._revision.live("subset", "disable_subsets"):
            if rewrite.texts[0] == rewrite.statement.directive.name:
                self._revision.disable(rewrite, "removed", _BY_NAME, "change")

    def _disable(self, link: Link, fault: str) -> None:
        """Turn a link into comments, with its modifiers, which would otherwise reach the link before it."""
        first, start = self._revision.at(link.source), Source(link.source.file, link.source.line)
        self._revision.disable(first, "missing", fault)
        for rewrite in self._rewrites[link.source]:
            apart = Source(rewrite.statement.source.file, rewrite.statement.source.line) != start
            self._revision.disable(rewrite, first.disabled, f"it goes with the link at {start}" * apart)

    def _fault(self, link: Link) -> str:
        """Return why an attachment cannot appear, or ""."""
        places = [*link.set_by.get("Attach", ()), *link.set_by.get("Link", ())]
        if fault := next(filter(None, map(self._faults.get, places)), ""):
            return fault
        child = self._model.child(link)
        if child is None or child.path in self._old.models:
            return ""
        if not child.is_bare:
            return f"{child.path} is not a model"
        if child.mesh is None:
            return f"{child.path} cannot be read as a mesh"
        return "" if child.mesh.read.drawables else f"{child.path} has no faces"

    def _placement(self, link: Link, working: Link) -> None:
        revision = self._revision
        if link.kind == "particles":
            stem, extension = posixpath.splitext(working.child)
            revision.at(link.source).texts[1] = stem + _BAKED_PARTICLES.get(suffix(working.child), extension)
        if working.bone:
            revision.at(link.set_by["Link"][-1]).texts[1] = working.bone
        elif link.bone and link.bone not in self._meshes.of[self._body.path].asset.skeleton.index:
            for place in link.set_by["Link"]:
                revision.disable(revision.at(place), "no effect", "Link does nothing after Root", "change")
        for place in link.set_by["Speed"] if link.speed < 0 else ():
            revision.disable(revision.at(place), "faulty", f"Speed ends at {link.speed:g}, below zero")

    def _repeated_names(self, working: Link, target: SourceMesh) -> None:
        """Report a garment's repeated node names. Only the first keeps the name, and follows its wearer."""
        if working.kind == "attach" and not working.bone:
            for name, count in Counter(target.read.skeleton.names).items():
                if count > 1 and name in self._body.read.skeleton.index:
                    message = f"of the {count} nodes called {name!r} in {target.path}, only the first"
                    self._revision.say("loss", working.source, f"{message} still follows the model's")

    def _hidden(self, link: Link, target: SourceMesh) -> None:
        for finding in disabled_meshes_exist(self._model, link):
            self._revision.say("warning", finding.source, explained(finding))
        for rewrite in self._rewrites[link.source]:
            if rewrite.statement.directive.name == "DisableMesh":
                rewrite.texts[1] = self._listed(rewrite.texts[1].split("-"), target.path)
            elif rewrite.statement.directive.name == "DisableSubset" and not rewrite.disabled:
                self._hidden_subsets(rewrite, link, target)

    def _hidden_subsets(self, rewrite: Rewrite, link: Link, target: SourceMesh) -> None:
        items = (
            item for item in link.disabled_meshes if item.source == rewrite.statement.arguments[0].source
        )
        if names := [name for item in items for name in target.selected(item.mesh)]:
            rewrite.texts[:] = "DisableMesh", self._listed(names, target.path)
        else:
            self._revision.disable(rewrite, "missing", "this DisableSubset hides nothing", "change")

    def _spent_numbers(self, link: Link, target: SourceMesh) -> None:
        """Disable each numbered `Mesh` that was only there for a `Subset` or a `DisableSubset`."""
        listed = self._old.settings.enums.get(LISTED, ())
        for rewrite in self._rewrites[link.source]:
            keyword, argument = rewrite.texts[0], rewrite.texts[-1]
            is_number = MESH_NUMBER.fullmatch(argument) or argument in listed
            if keyword == "Mesh" and is_number and argument not in target.drawables:
                self._revision.disable(rewrite, "removed", _BY_NAME, "change")

    def _cut(self, cut: Cut, working: Cut | None, target: SourceMesh) -> None:
        revision, rewrite = self._revision, self._revision.at(cut.source)
        if working is None or not (working.shapes or working.unskin_shape):
            revision.disable(rewrite, "missing", self._faults.get(cut.source, "this Cut has no shape"))
            return
        mesh, unskin = self._meshes.shape_file(self._old.meshes[working.file]), ["-"] * 3
        if working.bone1:
            shape = mesh.parts.get(working.unskin_shape, ["-"])[0] if working.unskin_shape else "-"
            unskin = [*self._unskin_bones(working, target), "~" * working.unskin_inverted + shape]
        elif cut.bone1 or cut.bone2 or cut.unskin_shape:
            revision.say("loss", cut.source, "the unskinning of this Cut lacks a bone or its shape")
        for missing in set(cut.shapes) - {"", *mesh.parts}:
            revision.say("loss", cut.source, f"no shape {missing!r} in {working.file}")
        rewrite.point_at(mesh.path)
        words = [_cut_shapes(cut, working, mesh.parts), *unskin]
        count = len(rewrite.texts) - 3  # an old cut has one word fewer
        rewrite.texts[3:], rewrite.added = words[:count], words[count:]

    def _unskin_bones(self, cut: Cut, target: SourceMesh) -> tuple[str, str]:
        """Return a cut's two bones. The second need only have weights, so its scale helper can stand in."""
        nodes = self._meshes.of[target.path].asset.skeleton.index
        if cut.bone1 + HELPER_SUFFIX in nodes:
            message = f"the engine does not unskin at {cut.bone1!r}, whose weights are on its scale helper"
            self._revision.say("loss", cut.source, message)
        return cut.bone1, cut.bone2 + HELPER_SUFFIX * (cut.bone2 + HELPER_SUFFIX in nodes)

    def _listed(self, names: list[str], mesh: str) -> str:
        parts = self._meshes.of[mesh].parts
        return "-".join(part for name in names for part in (parts.get(name, [name]) if name else [name]))


def _cut_shapes(cut: Cut, working: Cut, parts: Parts) -> str:
    """Return a `Cut`'s list of shapes. `All` is kept only if it still leaves out the whole unskin shape."""
    spared = parts.get(cut.unskin_shape, []) if cut.unskin_shape else []
    if "" in cut.shapes and len(spared) <= bool(working.bone1):
        return ALL
    return "-".join([part for shape in working.shapes for part in parts[shape]] or spared[:1])
