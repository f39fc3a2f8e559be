"""Parses Lua text with tree-sitter-lua, in such a way that a node's byte offsets are offsets in the text."""

import re
import time
from itertools import islice
from typing import Any

import tree_sitter_lua
from tree_sitter import Language, Node, Parser

from sprue.core.text import plain_spaces

_LUA = Language(tree_sitter_lua.language())
_SHEBANG = r"\A\#[^\r\n]*"
_COMMENT = r"--\[(?P<a>=*)\[.*?(?:\](?P=a)\]|\Z)|--[^\r\n]*"
_ESCAPE = r"\\(?:z\s*|\r\n|\n\r|.)"
_STRING = (
    r"\[(?P<b>=*)\[.*?(?:\](?P=b)\]|\Z)"
    rf"""|"(?:[^"\\\r\n]|{_ESCAPE})*+"?|'(?:[^'\\\r\n]|{_ESCAPE})*+'?"""
)
_PROSE = re.compile(f"{_COMMENT}|{_STRING}", re.DOTALL | re.ASCII)
_WORD = re.compile(rf"{_PROSE.pattern}|\d[\w.]*|\w+|[=~<>]=|\.+|\S", re.DOTALL | re.ASCII)

_PAGE = 4096
_SECONDS, _SECONDS_A_CHARACTER = 0.5, 1e-5
"""The processor time that a parse may take. Sound text needs a twentieth of it, but the time that tree-sitter
spends on a run of syntax errors grows with the square of its length."""


def runnable(text: str) -> str:
    """Blank a `#!` line, and make no-break spaces plain outside strings. Lines and columns stay the same."""
    return plain_spaces(re.sub(_SHEBANG, lambda line: " " * len(line[0]), text), _PROSE.pattern)


def count_tokens(text: str, most: int) -> int:
    """Count the words, symbols and comments of a text, up to `most`, without parsing it."""
    return sum(1 for _ in islice(_WORD.finditer(text), most))


def comment_spans(text: str) -> list[tuple[int, int]]:
    """Return the offsets at which each comment starts and ends. The syntax tree has no comments."""
    return [found.span() for found in _PROSE.finditer(runnable(text)) if found[0][0] == "-"]


def parse(text: str) -> Node | None:
    """Return the root of a text's syntax tree, or `None` if its syntax errors take too long to get past.

    Only the types and offsets of the nodes have meaning: take their words from `text`.
    """
    # The grammar knows the keyword `global` of Lua 5.5, which is a name like any other here.
    source = _PROSE.sub(_blanked, runnable(text)).replace("global", "______").encode("ascii", "replace")
    deadline = time.thread_time() + _SECONDS + _SECONDS_A_CHARACTER * len(source)
    try:
        tree = Parser(_LUA).parse(
            lambda offset, _: source[offset : offset + _PAGE],
            progress_callback=lambda *_: time.thread_time() > deadline,
        )
    except ValueError:
        return None
    return tree.root_node


def leaves(root: Node | None) -> tuple[list[str], list[int], list[int]]:
    """Return the type, the start and the end of each token, but for those made up to get past an error."""
    types: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    cursor: Any = root.walk() if root and root.child_count else None
    while cursor:
        while cursor.goto_first_child():
            pass
        node = cursor.node
        if (kind := node.type) == '"' and cursor.goto_parent():
            node, kind = cursor.node, "string"
        start, end = node.byte_range
        if start < end:
            types.append(kind)
            starts.append(start)
            ends.append(end)
        while cursor and not cursor.goto_next_sibling():
            cursor = cursor if cursor.goto_parent() else None
    return types, starts, ends


def _blanked(found: re.Match[str]) -> str:
    """Return the plainest string of the same length, or spaces for a comment. An open one becomes an error.

    The grammar misreads some that Lua allows: a string with `--[[` or an escaped CR LF, a zero byte, and a
    bare `--` above another comment.
    """
    prose, size = found[0], len(found[0])
    if prose[0] == "-":
        return (" " if found["a"] is None or prose.endswith(f"]{found['a']}]") else "?") * size
    is_closed = size > 1 and prose[-1] == prose[0].replace("[", "]")
    return '"' + "_" * (size - 2) + '"' if is_closed else "?" * size
