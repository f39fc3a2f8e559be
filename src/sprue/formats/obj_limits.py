"""Holds an OBJ file to the limits before it is parsed, by counting its statements and their words in bulk."""

import re

import numpy as np

from sprue.core import limits
from sprue.core.arrays import Array
from sprue.formats.mtl import library_names
from sprue.formats.text import WIDE_SPACES, blocks

_VERTEX, _FACE, _OBJECT, _GROUP = b"vfog"
_LIBRARIES = re.compile(r"\n[^\S\n]*+mtllib[^\S\n](.*)")


def check_limits(text: str, path: str) -> None:
    """Refuse a text with too many lines, vertices, triangles, nodes or libraries, or too long a statement."""
    vertices = triangles = 0
    libraries: set[str] = set()
    outline = []
    for block in blocks(text, path):
        keywords, arguments = _statements(block)
        faces = (keywords == _FACE) & (arguments >= 3)
        vertices += int(np.count_nonzero(keywords == _VERTEX))
        triangles += int((arguments[faces] - 2).sum())
        kept = faces | (keywords == _OBJECT) | (keywords == _GROUP)
        kept[1:] &= ~(faces[1:] & faces[:-1])  # only the first face of a run can start a node
        outline.append((keywords[kept], arguments[kept] > 0))
        if "b" in block:  # no number has one, and a single letter is found much faster than a word
            libraries.update(*map(library_names, _LIBRARIES.findall(f"\n{block}")))
            limits.OBJ_LIBRARIES.check(len(libraries), path)
    limits.TRIANGLES.check(triangles, path)
    limits.VERTICES.check(vertices, path)
    limits.NODES.check(_count_nodes(*map(np.concatenate, zip(*outline, strict=True))), path)


def _statements(block: str) -> tuple[Array, Array]:
    """Return each statement's keyword, as a byte or as 0 if it is longer, and its number of arguments."""
    for space in "" if block.isascii() else WIDE_SPACES:
        block = block.replace(space, " ")
    letters = np.frombuffer(f"\n{block}\n".encode(), np.uint8)
    blank = letters <= ord(" ")
    marked = letters == ord("\n")
    marked[1:] |= blank[:-1] > blank[1:]
    marks = np.flatnonzero(marked)  # the line ends, and the first letters of words
    ends = np.flatnonzero(letters.take(marks) == ord("\n"))
    words = np.diff(ends) - 1
    starts = marks[ends[:-1][words > 0] + 1]
    return letters[starts] * blank[starts + 1], words[words > 0] - 1


def _count_nodes(keywords: Array, named: Array) -> int:
    """Count the nodes that a sequence of `o`, `g` and `f` makes. `named` marks those with an argument."""
    objects = keywords == _OBJECT
    in_object = np.append(False, named[objects])[objects.cumsum()]
    faces = keywords[(keywords != _GROUP) | ~in_object] == _FACE
    return int(np.count_nonzero(faces > np.append(False, faces)[:-1]))
