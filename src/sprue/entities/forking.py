"""Copies an Object's text into a file of its own. Later edits to the template do not affect the fork."""

from sprue.core.errors import SprueError
from sprue.entities.lua.edits import newline_of, with_comments
from sprue.entities.lua.syntax import Outline, Span
from sprue.entities.writer import LuaFile


def fork(template_file: LuaFile, template: str, name: str, path: str) -> LuaFile:
    """Return a new file at `path` that declares Object `name`, with the helpers that the template uses.

    Every comment is copied, except those right above, inside or behind a statement that is left out.
    """
    if name == template:
        raise SprueError(f"a fork of {template!r} needs a name of its own")
    own, outline = template_file.statement("Object", template), template_file.outline
    statements = outline.statements()
    kept = {own, *_helpers(outline, statements, own)}
    text = _without(outline, [span for span in statements if span not in kept])
    copy = LuaFile(path, text.encode()).rename("Object", template, name)
    return copy.set("Object", name, ["forked_from"], template)


def _without(outline: Outline, dropped: list[Span]) -> str:
    """Return the text less some statements, each with its own comments. A blank line stands for each gap."""
    offsets = [
        0,
        *(offset for span in dropped for offset in with_comments(outline, *span)),
        len(outline.text),
    ]
    pieces = (outline.text[start:end].strip() for start, end in zip(offsets[::2], offsets[1::2], strict=True))
    line = newline_of(outline.text)
    return (line * 2).join(filter(None, pieces)) + line


def _helpers(outline: Outline, statements: list[Span], own: Span) -> list[Span]:
    """Return the statements that define or change the names that `own` uses, directly or through others."""
    declarations = [written.first for written in outline.declarations]
    plain = [span for span in statements if not any(span[0] <= first <= span[1] for first in declarations)]
    plain = [span for span in plain if outline.word(span[0]) != "return"]
    defined = {name for span in plain for name in _defined(outline, span)}
    needed: set[Span] = set()
    names = _mentioned(outline, own) & defined
    while more := [span for span in plain if span not in needed and _touched(outline, span) & names]:
        needed.update(more)
        names = names.union(*(_mentioned(outline, span) for span in more)) & defined
    return sorted(needed)


def _touched(outline: Outline, span: Span) -> set[str]:
    return _defined(outline, span) or _mentioned(outline, span)


def _defined(outline: Outline, span: Span) -> set[str]:
    """Return the variables that `local a, b = …`, `a.b = …` or `function a.b()` defines."""
    index, names = span[0], set()
    while index <= span[1] and outline.word(index) not in ("=", "(", "for", "while", "do", "if", "repeat"):
        names |= _mentioned(outline, (index, index))
        index = outline.closer(index) + 1 if outline.word(index) == "[" else index + 1
    assigns = outline.word(index) == "=" or outline.word(span[0]) in ("local", "function")
    return names if assigns else set()


def _mentioned(outline: Outline, span: Span) -> set[str]:
    tokens = range(span[0], span[1] + 1)
    return {
        outline.word(i)
        for i in tokens
        if outline.tokens[i].kind == "name" and outline.word(i - 1) not in (".", ":")
    }
