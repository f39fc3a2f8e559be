"""Edits of a description that are proved before they are used.

What a word means depends on the words before it: `Layer`, `Value`, `Mesh` and the current link all carry
on, across lines and includes. So an edit says what the links should be afterwards, and offers some ways to
write that, the tidiest first. Each way is parsed, and the first that means just that is taken.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sprue.core.diagnostics import Source
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.core.tree import Tree, relative
from sprue.fo3d.description import Description, Statement
from sprue.fo3d.directives import DIRECTIVES
from sprue.fo3d.edits import Editor
from sprue.fo3d.link_edits import link_fields
from sprue.fo3d.parser import Parser
from sprue.fo3d.quoting import checked_spelling, spelt
from sprue.fo3d.words import Word, items
from sprue.model import Link

Files = dict[str, bytes]
"""The new bytes of each file that an edit changes."""

Meaning = dict[str, Any]
"""What a link says, without where it says it. An expected one may leave out what does not matter."""

_STRUCTURE = ("Layer", "Value", "Root", "Attach", "AttachParticles", "Include", "AnimLayerValue")


def meaning(link: Link, ignored_layer: int | None = None) -> Meaning:
    """Return what a link says. Its lists of layers leave out `ignored_layer`."""

    def layers(numbers: Iterable[int]) -> list[int]:
        return sorted({*numbers} - {ignored_layer})

    cuts = ((c.file, layers(c.layers), c.shapes, c.bone1, c.bone2, c.unskin_shape) for c in link.cuts)
    return {
        **{name: getattr(link, name) for name in ("kind", "layer", "value", "child")},
        **link_fields(link),
        "DisableLayer": layers(item.layer for item in link.disabled_layers),
        "Cover": layers(item.layer for item in link.covers),
        "Cut": [cut for cut in cuts if cut[1]],
        "DisableMesh": {item.mesh for item in link.disabled_meshes},
        "EnableMesh": {item.mesh for item in link.enabled_meshes},
        "Texture": [(item.mesh, item.slot, item.name) for item in link.overrides],
        "Tint": {tint.mesh: rounded(tint.color) for tint in link.tints},
        "Morph": {morph.name: rounded([morph.weight]) for morph in link.morphs},
    }


def rounded(numbers: Iterable[float]) -> tuple[float, ...]:
    """Round the channels of a tint, or a morph's weight, to the decimals that are written."""
    return tuple(round(number, 3) + 0.0 for number in numbers)


def why_lacking(directive: str, settings: Settings) -> str:
    """Return why a directive cannot be written under some settings, or "" if it can."""
    if DIRECTIVES[directive].is_own and settings.severity("directive-not-in-engine") != "off":
        return f"{directive} is Sprue's own, and the {settings.dialect} dialect lacks it"
    return ""


class Editors:
    """An `Editor` for each file of a description, made when a word of that file is first touched."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._editors: dict[str, Editor] = {}

    def __getitem__(self, path: str) -> Editor:
        if path not in self._editors:
            self._editors[path] = Editor(path, self._tree.read(path))
        return self._editors[path]

    def of(self, statement: Statement) -> Editor:
        return self[statement.keyword.source.file]

    def delete(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            self.of(statement).delete(statement)

    def replace(self, word: Word, text: str) -> None:
        """Replace an argument, unless it comes from an `Include`."""
        if word.replaced:
            message = f"{word.written} at {word.source} comes from a %name%"
            raise SprueError(message, "change it in the text, or in the Include that sets it")
        self[word.source.file].replace(word.source, text)

    def relist(
        self, statement: Statement, argument: int, keeps: Callable[[int], bool], more: Sequence[str] = ()
    ) -> None:
        """Keep some items of a list by their positions, and add `more`. If none is left, delete it all."""
        word = statement.arguments[argument]
        old = [item.text for item in items(word)]
        new = [*(text for position, text in enumerate(old) if keeps(position)), *more]
        if not new:
            self.delete([statement])
        elif new != old:
            self.replace(word, "-".join(spelt(text, in_list=True) for text in new))

    def files(self) -> Files:
        results = {path: editor.result() for path, editor in self._editors.items()}
        return {path: data for path, data in results.items() if data != self._tree.read(path)}


Way = Callable[[Editors], object]
"""One way to write an edit."""


class Rewriter:
    """A description, with what it takes to parse it again."""

    def __init__(
        self, tree: Tree, settings: Settings, description: Description, others: Sequence[Description] = ()
    ) -> None:
        """`others` are descriptions that may share its files. An edit must not break their other values."""
        self.tree, self.settings, self.description, self.others = tree, settings, description, others
        self.links = (description.default, *description.links)

    def after(self, files: Files) -> "Rewriter":
        """Return the description as it is with some new files, for a further edit."""
        tree = EditedTree(self.tree, dict(files))
        return Rewriter(tree, self.settings, Parser(tree, self.settings).parse(self.description.path))

    def statements_of(self, link: Link) -> list[Statement]:
        """Return the statements that start and modify a link."""
        return [statement for statement in self.description.statements if statement.link == link.source]

    def meanings(self, ignored_layer: int | None = None) -> dict[Source, Meaning]:
        """Return what each link says now, by its source, for an edit to amend."""
        return {link.source: meaning(link, ignored_layer) for link in self.links}

    def path_word(self, path: str, file: str) -> str:
        """Return how a line of `file` names a resource."""
        return checked_spelling(relative(path, file), self.settings.flags)

    def require(self, directive: str) -> None:
        """Refuse a directive that the dialect lacks."""
        if reason := why_lacking(directive, self.settings):
            raise SprueError(reason, "work under the standard dialect, and finish with `sprue migrate`")

    def proved(
        self, ways: Iterable[Way], expected: Iterable[Meaning], ignored_layer: int | None = None
    ) -> Files:
        """Return the files of the first way that gives these links, and changes nothing else."""
        wanted, errors = sorted(expected, key=_key), []
        for way in ways:
            editors = Editors(self.tree)
            try:
                way(editors)
                files = editors.files()
                self._check(files, wanted, ignored_layer)
            except SprueError as error:
                errors.append(error)
            else:
                return files
        raise errors[0]

    def _check(self, files: Files, wanted: list[Meaning], ignored_layer: int | None) -> None:
        parser = Parser(EditedTree(self.tree, files), self.settings)
        before, after = self.description, parser.parse(self.description.path)
        for code in Counter(code for code, _ in after.faults) - Counter(code for code, _ in before.faults):
            known = {finding.message for _, finding in before.faults}
            fault = min((f for own, f in after.faults if own == code), key=lambda f: f.message in known)
            raise SprueError(f"that cannot be written: {fault.message}", fault.hint)
        found = _meanings(after, ignored_layer)
        is_as_wanted = len(found) == len(wanted) and all(
            ours.items() <= theirs.items() for ours, theirs in zip(wanted, found, strict=True)
        )
        if not is_as_wanted or _other_words(before) != _other_words(after):
            message = f"that cannot be written into {', '.join(files) or before.path} without changing more"
            raise SprueError(message, "its lines may serve several values at once; edit the text instead")
        was, now = _by_value(_meanings(before, ignored_layer)), _by_value(found)
        touched = {key for key in (*was, *now) if was.get(key) != now.get(key)}
        for other in (o for o in self.others if o.path != before.path and not o.files.isdisjoint(files)):
            was, now = (_by_value(_meanings(d, ignored_layer)) for d in (other, parser.parse(other.path)))
            if any(was.get(key) != now.get(key) for key in {*was, *now} - touched):
                message = f"that would also change other values of {other.path}, which shares the lines"
                raise SprueError(message, "edit the text instead")


class EditedTree(Tree):
    """A view of a tree in which some of its files hold other bytes."""

    def __init__(self, tree: Tree, files: Mapping[str, bytes]) -> None:
        super().__init__()
        self._tree, self._files = tree, files

    def entries(self, folder: str) -> Mapping[str, bool]:
        return self._tree.entries(folder)

    def excludes(self, path: str) -> bool:
        return self._tree.excludes(path)

    def _read(self, path: str) -> bytes:
        return self._files[path] if path in self._files else self._tree.read(path)


def _key(link: Meaning) -> tuple[int, int]:
    return link["layer"], link["value"]


def _meanings(description: Description, ignored_layer: int | None) -> list[Meaning]:
    links = (description.default, *description.links)
    return sorted((meaning(link, ignored_layer) for link in links), key=_key)


def _by_value(links: list[Meaning]) -> dict[tuple[int, int], list[Meaning]]:
    found: dict[tuple[int, int], list[Meaning]] = {}
    for link in links:
        found.setdefault(_key(link), []).append(link)
    return found


def _other_words(description: Description) -> list[str]:
    """Return the words of the statements that have nothing to do with layers and links."""
    others = (s for s in description.statements if not (s.directive.modifies_link or s.link))
    return [word.text for s in others if s.directive.name not in _STRUCTURE for word in s.words]
