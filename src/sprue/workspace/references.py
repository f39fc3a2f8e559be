"""The paths in the lines of descriptions: what each names, and how it must be spelt once a file has moved."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sprue.baking import Baker
from sprue.core.diagnostics import Source
from sprue.core.tree import beside, relative
from sprue.fo3d import SUFFIX, Description, Word
from sprue.fo3d.arguments import Arguments
from sprue.fo3d.builder import MODEL_FILE
from sprue.fo3d.words import PLACEHOLDER

_WITH_CLIP_FILES = ("Anim", "AnimExt", "AllowAnimationGeometry")


class Reference(NamedTuple):
    """A path in a line that one description reads, be that its own line or a template's."""

    description: Description
    directive: str
    word: Word
    anchor: str
    """The file at whose folder the path starts, or "" for the root."""
    target: str
    """The file that it names, by its true path if it exists."""

    def __str__(self) -> str:
        source = self.word.source
        return f"{source.file}:{source.line}: {self.directive} {self.word.written}"

    def spelling_after(self, old: str, new: str) -> str:
        """Return the text that names the same file once `old` has become `new`."""
        anchor, target = (new if path == old else path for path in (self.anchor, self.target))
        is_unchanged = target == self.target and posixpath.dirname(anchor) == posixpath.dirname(self.anchor)
        return self.word.text if is_unchanged else relative(target, anchor)


class Respelling(NamedTuple):
    """What a move asks of the lines of descriptions."""

    words: dict[Source, str]
    """The new text of each word that must change."""
    stuck: list[Reference]
    """The paths that must change too, but are pieced together, or are shared with a line that must not."""


def all_references(baker: Baker) -> list[Reference]:
    """Return the references of every description, and of each template that none of them includes."""
    descriptions = [baker.description(path) for path in baker.descriptions()]
    read = {file for description in descriptions for file in description.files}
    descriptions += (baker.description(path) for path in baker.tree.paths(SUFFIX) if path not in read)
    return [found for description in descriptions for found in references(baker, description)]


def references(baker: Baker, description: Description) -> Iterator[Reference]:
    """Yield each path that depends on where the description is, or that can name a description."""
    arguments = Arguments(description.path, baker.tree, baker.settings, lambda *_: None)
    for statement in description.statements:
        directive = statement.directive
        for (name, kind), word in zip(directive.arguments, statement.arguments, strict=False):
            if kind == "path":
                target, anchors = arguments.path(word).text, [word.source.file, description.path, ""]
            elif name == "file" and directive.name in _WITH_CLIP_FILES:
                if arguments.is_keyword(word, MODEL_FILE):
                    continue
                target, anchors = arguments.clip_path(word).text, [description.path, ""]
            else:
                continue
            anchor = next((anchor for anchor in anchors if beside(anchor, word.text) == target), anchors[0])
            yield Reference(description, directive.name, word, anchor, baker.tree.find(target) or target)


def respelling(found: Iterable[Reference], old: str, new: str, *, is_copy: bool = False) -> Respelling:
    """Work out the edits that keep references true when `old` becomes `new`. A copy changes no other file."""
    found = list(found)
    paths = {(each.description, each.word.source) for each in found if each.word.replaced}
    wishes: dict[tuple[str, int], set[str]] = defaultdict(set)
    changing = []
    for each in found:
        text, origin = each.spelling_after(old, new), _origin(each, paths)
        if origin:
            wishes[origin.file, origin.start].add(text)
        if text != each.word.text:
            changing.append((each, origin, text))
    result = Respelling({}, [])
    for each, origin, text in changing:
        if origin and len(wishes[origin.file, origin.start]) == 1 and (origin.file == old or not is_copy):
            result.words[origin] = text
        else:
            result.stuck.append(each)
    return result


def _origin(reference: Reference, paths: set[tuple[Description, Source]]) -> Source | None:
    """Return the one word that spells a path: its own, or the value that an `Include` gives for it alone."""
    word, description = reference.word, reference.description
    if not word.replaced:
        return word.source
    if not (PLACEHOLDER.fullmatch(word.written) and (include := word.source.included_from)):
        return None
    uses = (
        other
        for statement in description.statements
        if statement.keyword.source.included_from == include
        for other in statement.words
        if word.written in other.written
    )
    if any(other.written != word.written or (description, other.source) not in paths for other in uses):
        return None
    _, *pairs = description.statement(include).arguments
    given = (
        value for name, value in zip(pairs[::2], pairs[1::2], strict=False) if name.text == word.written[1:-1]
    )
    value = next(given)
    return None if value.replaced or value.text != word.text else value.source
