"""Copies an Object's text into a file of its own. Later edits to the template do not affect the fork."""

from sprue.core.errors import SprueError
from sprue.entities.lua.edits import newline_of
from sprue.entities.lua.syntax import Outline
from sprue.entities.writer import LuaFile

Span = tuple[int, int]


def fork(template_file: LuaFile, template: str, name: str, path: str) -> LuaFile:
    """Return a new file at `path` that declares Object `name`, with the helpers that the template uses."""
    if name == template:
        raise SprueError(f"a fork of {template!r} needs a name of its own")
    outline = template_file.outline
    written, table = template_file.written("Object", template), template_file.body("Object", template)
    statements = list(outline.statements())
    own = next((span for span in statements if span[0] == written.first), None)
    if own is None:
        raise SprueError(
            f"Object {template!r} is made inside other code in {template_file.path}", "copy it by hand"
        )
    line = newline_of(outline.text)
    helpers = _helpers(outline, statements, own)
    head = LuaFile(path).declare("Object", name).outline.between(0, 1)
    blocks = [
        *(outline.between(*span) for span in helpers if span < own),
        f"{head} {outline.between(table, outline.closer(table))}",
        *(outline.between(*span) for span in helpers if span > own),
    ]
    copy = LuaFile(path, ((line * 2).join(blocks) + line).encode())
    return copy.set("Object", name, ["forked_from"], template)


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
