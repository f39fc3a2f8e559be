"""Revises the `Mesh`, `Texture`, `Effect` and `Tint` lines of one model."""

import posixpath

from sprue.baking.resolved import ResolvedDescription
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Source
from sprue.core.tree import beside
from sprue.fo3d.arguments import ALL
from sprue.fo3d.subsets import selector_name
from sprue.migrate.meshes import NewMeshes
from sprue.migrate.new_tree import NewTree, spelling
from sprue.migrate.old_tree import OldTree
from sprue.migrate.revision import Revision, Rewrite
from sprue.migrate.tints import LinkColors
from sprue.model import Link, Override, Tint, parent_reference

_Lines = dict[str, list[str]]
"""The words of a statement for each drawable of the new mesh, or for `ALL`."""


class MaterialReviser:
    """Makes each working line name the new drawables and files, and turns the others into comments."""

    def __init__(
        self, model: ResolvedDescription, revision: Revision, old: OldTree, new: NewTree, meshes: NewMeshes
    ) -> None:
        self._model, self._revision, self._old, self._new, self._meshes = model, revision, old, new, meshes
        self._definition = old.definitions[model.path]
        self._faults = {item.source: item.message for item in self._definition.skipped}

    def revise(self, link: Link, working: Link, target: SourceMesh) -> None:
        """Revise one link. `working` is the part of it that works, and `target` the mesh that it changes."""
        if not (link.overrides or link.tints):
            return
        revision, owner = self._revision, self._model.owner(link)
        changed = self._old.definitions.get(owner.path) if owner else None
        colors = LinkColors(working, changed, target, self._meshes)
        for source, message in colors.losses(self._definition):
            revision.say("loss", source, message)
        items: list[Override | Tint] = [*link.overrides, *link.tints]
        if link.tints:
            order = {id(rewrite): number for number, rewrite in enumerate(revision.rewrites)}
            items.sort(key=lambda item: order[id(revision.at(item.source))])
        selected: dict[Source | None, str] = {}
        for item in items:
            rewrite = revision.at(item.source)
            if not (lines := self._lines(item, rewrite, working, target, colors)):
                continue
            if item.mesh_source and item.mesh_source not in selected:
                selected[item.mesh_source] = next(iter(lines))
                revision.at(item.mesh_source).texts[:] = "Mesh", next(iter(lines))
            last = _spell(rewrite, lines, selected[item.mesh_source] if item.mesh_source else ALL)
            selected[item.mesh_source] = last
            if not item.mesh_source and last != ALL and item is not items[-1]:
                rewrite.added += "Mesh", ALL
        for item in items:
            if item.mesh_source and item.mesh_source not in selected:
                message = (
                    f"nothing is left to set on the {selector_name(item.mesh) if item.mesh else 'model'}"
                )
                revision.disable(revision.at(item.mesh_source), "missing", message, "change")

    def drop_idle_tints(self) -> None:
        """Turn each `Tint` that no link has revised into a comment."""
        for rewrite in self._revision.live("tint"):
            if rewrite.texts[0] == rewrite.statement.directive.name:
                self._revision.disable(rewrite, "no effect", "this Tint has no mesh to change", "change")

    def _lines(
        self, item: Override | Tint, rewrite: Rewrite, working: Link, target: SourceMesh, colors: LinkColors
    ) -> _Lines:
        """Return what a statement becomes. If that is nothing, it is turned into a comment."""
        revision, became = self._revision, self._meshes.of[target.path].parts
        drawables = target.selected(item.mesh) if item.mesh else [*target.drawables]
        parts = [part for drawable in drawables for part in became[drawable]]
        if isinstance(item, Tint):
            lines = {part: ["Texture", "0", name] for part, name in colors.textures(drawables).items()}
            if not drawables:
                revision.disable(rewrite, "missing", self._faults.get(item.source, "it selects nothing"))
            elif not lines:
                revision.disable(rewrite, "no effect", "no texture can be made for this Tint", "change")
        else:
            kept = next((override for override in working.overrides if override.source == item.source), None)
            if not (name := kept and self._file(kept, rewrite.texts[-1], target)):
                revision.disable(rewrite, "missing", self._faults.get(item.source, "it cannot be read"))
                return {}
            made = colors.textures(drawables) if item.slot == 0 else {}
            lines = {part: [*rewrite.texts[:-1], made.get(part, name)] for part in parts}
        first = next(iter(lines.values()), None)
        return (
            {ALL: first} if first and not item.mesh and all(lines.get(p) == first for p in parts) else lines
        )

    def _file(self, override: Override, written: str, target: SourceMesh) -> str | None:
        """Return the new last word of a working `Texture` or `Effect`, or `None` if it cannot be read."""
        if override.from_parent:
            old, named = self._old.meshes[self._definition.mesh], parent_reference(override.name)
            body = self._meshes.of[old.path]
            part = body.parts[named or next(iter(old.drawables))][0]
            return override.name if part == (named or body.first_drawable) else f"Parent_{part}"
        if override.slot is None:
            return self._new.place(override.name)
        folder = posixpath.dirname(target.path)
        as_written = self._model.find(beside(target.path, written)) == override.name
        path = self._new.texture(override.name, None if as_written else folder)
        return path and spelling(written, folder, path)


def _spell(rewrite: Rewrite, lines: _Lines, selected: str) -> str:
    """Make one statement into some, starting with the drawable that is selected. Return the last of those."""
    first, *others = parts = sorted(lines, key=lambda part: part != selected)
    rewrite.leading = ["Mesh", first] * (first != selected)
    rewrite.texts[:] = *lines[first], *[""] * (len(rewrite.texts) - len(lines[first]))
    rewrite.added = [word for part in others for word in ("Mesh", part, *lines[part])]
    return parts[-1]
