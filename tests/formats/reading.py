"""What the tests of the mesh readers share."""

import numpy as np
import pytest

from sprue import SprueError
from sprue.core.tree import MemoryTree
from sprue.formats import parse_asset

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be-unmarked": lambda text: text.encode("utf-16-be"),
    "windows-1251": lambda text: text.replace("comment", "комментарий").encode("cp1251"),
    "windows-1252": lambda text: text.replace("comment", "café").encode("cp1252"),
    "tabs": lambda text: text.replace(" ", "\t").encode(),
    "no-break-spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
}
saved_every_way = pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
HALF = 0.21404114
"""The linear light of an sRGB value of 0.5."""


def read(path, content, side_files=None):
    data = content.encode() if isinstance(content, str) else content
    return parse_asset(data, path, MemoryTree(side_files or {}))


def refusal(path, content, side_files=None):
    """The message and hint, which must name the file."""
    with pytest.raises(SprueError) as raised:
        read(path, content, side_files)
    assert path in raised.value.message
    return str(raised.value)


def notes(asset):
    return {note.code: note.message for note in asset.notes}


def corners(drawable, attribute="positions"):
    """(T, 3, width): an attribute at the corners of each triangle."""
    return getattr(drawable, attribute)[drawable.triangles]


def areas(drawable):
    """(T, 3): each triangle's normal by its winding, as long as its area."""
    a, b, c = corners(drawable).transpose(1, 0, 2)
    return np.cross(b - a, c - a) / 2


def close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=1e-5)


def map_keys(material):
    return {name: ref.key for name, ref in material.maps}
