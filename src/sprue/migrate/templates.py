"""Writes the text of the new descriptions. A template gets a copy for each text that its users need."""

import posixpath
from collections import defaultdict

from sprue.core.diagnostics import Source
from sprue.core.dialects import TEMPLATE_PREFIX
from sprue.core.errors import SprueError
from sprue.core.output_folder import safe_name
from sprue.core.tree import beside, suffix
from sprue.fo3d import SUFFIX, Editor, is_description
from sprue.fo3d.arguments import Arguments
from sprue.migrate import tokens
from sprue.migrate.editing import Pairs, edit
from sprue.migrate.meshes import NewMeshes
from sprue.migrate.new_tree import NewTree
from sprue.migrate.old_tree import OldTree
from sprue.migrate.report import Report, explained
from sprue.migrate.revision import Revision, Rewrite


class DescriptionWriter:
    """Writes models, and the files that they include, into the new tree."""

    def __init__(self, old: OldTree, new: NewTree, meshes: NewMeshes, report: Report) -> None:
        self._old, self._new, self._report = old, new, report
        self._converted = {
            suffix(path) for path, mesh in meshes.of.items() if suffix(mesh.path) != suffix(path)
        }
        self._copies: defaultdict[str, dict[bytes, str]] = defaultdict(dict)
        """For each old file, the new path of each text that it has become."""
        self._plain_names: dict[str, str] = {}

    def add_model(self, revision: Revision, new_path: str) -> None:
        """Write one model. Add a model that others include before them, so that they can share its file."""
        model = revision.description.path
        by_include: defaultdict[Source | None, list[Rewrite]] = defaultdict(list)
        for rewrite in revision.rewrites:
            by_include[rewrite.statement.keyword.source.included_from].append(rewrite)

        def text(path: str, included_from: Source | None, pairs: Pairs) -> bytes:
            data = self._old.texts.read(path)
            editor = Editor(path, data)
            for rewrite in by_include[included_from]:
                if not rewrite.disabled and (included := self._included(model, rewrite)):
                    inner = text(included, rewrite.statement.keyword.source, self._pairs(rewrite))
                    rewrite.point_at(self._copy(included, inner, model))
                edit(editor, revision, rewrite, pairs)
            for line in () if included_from else revision.last_lines:
                editor.insert_line(data.count(b"\n") + 2, line)
                revision.say("change", Source(path), f"added {line}")
            return editor.result()

        data = text(model, None, ())
        self._copies[model][data] = self._new.put(new_path, data)

    def add_unused_templates(self) -> None:
        """Write the templates that no model includes. Only old directives and file names change."""
        for path in [path for path in self._old.templates if path not in self._copies]:
            try:
                editor = Editor(path, self._old.texts.read(path))
            except SprueError as error:
                self._report.add("loss", path, f"omitted: {explained(error)}")
                continue
            revision = Revision(self._old.context.resolve(path).description, self._report)
            revision.rewrites = [d for d in revision.rewrites if not d.statement.keyword.source.included_from]
            tokens.modernise(revision, self._old.settings.flags, self._old.enums)
            for rewrite in revision.rewrites:
                rewrite.texts = [self._with_new_suffix(text) for text in rewrite.texts]
                if (included := self._included(path, rewrite)) in self._old.templates:
                    rewrite.point_at(self._plain_name(included))
                edit(editor, revision, rewrite, ())
            self._new.put(self._plain_name(path), editor.result())
            self._report.add("warning", path, "no model includes it, so what it names was not looked up")

    def _included(self, model: str, rewrite: Rewrite) -> str:
        """Return the old path of the file that a statement includes, or ""."""
        if rewrite.statement.directive.name != "Include":
            return ""
        arguments = Arguments(model, self._old.tree, self._old.settings, lambda *_: None)
        return self._old.tree.find(arguments.path(rewrite.statement.arguments[0]).text) or ""

    def _pairs(self, include: Rewrite) -> Pairs:
        """Return an `Include`'s names and values. A mesh's file name is updated here, not in the template."""
        include.texts[3::2] = map(self._with_new_suffix, include.texts[3::2])
        return list(zip(include.texts[2::2], include.texts[3::2], strict=False))

    def _with_new_suffix(self, text: str) -> str:
        return f"{posixpath.splitext(text)[0]}.fbx" if suffix(text) in self._converted else text

    def _copy(self, path: str, data: bytes, model: str) -> str:
        copies = self._copies[path]
        if data not in copies:
            name = self._plain_name(path)
            if name in copies.values():
                stem, extension = posixpath.splitext(name)
                user = safe_name(posixpath.splitext(posixpath.basename(model))[0])
                name = self._new.claim(f"{stem}_{user}", extension)
            copies[data] = self._new.put(name, data)
        if copies[data] not in (path, self._plain_names.get(path)):
            self._report.add("change", path, f"specialised as {copies[data]}", [model])
        return copies[data]

    def _plain_name(self, path: str) -> str:
        """Return a template's new path. The engine bakes any description that lacks the template prefix."""
        if path not in self._plain_names:
            name = posixpath.basename(path)
            self._plain_names[path] = path
            if path in self._old.meshes:  # it is included by mistake, and must stay a mesh
                self._plain_names[path] = self._new.claim(beside(path, TEMPLATE_PREFIX + name), SUFFIX)
            elif is_description(path) and not name.startswith(TEMPLATE_PREFIX):
                stem, extension = posixpath.splitext(beside(path, TEMPLATE_PREFIX + name.lstrip("_")))
                self._plain_names[path] = self._new.claim(stem, extension)
                self._report.add("change", path, f"as a template it is now {self._plain_names[path]}")
        return self._plain_names[path]
