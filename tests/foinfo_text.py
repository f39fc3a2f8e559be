"""Compares `ModelAnimationInfo.foinfo` text with the engine's own."""

import configparser
import re

import numpy as np

BOX_ROW = re.compile(r"(\w*Bounds)(Min|Max)[XYZ]")


def sections(text):
    """Return each description's rows, in order, by its path."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.optionxform = str
    parser.read_string(text)
    return {path: dict(parser[path]) for path in parser.sections()}


def assert_same_section(ours, engines, tolerance=1e-3):
    """Require the same rows in the same order, and each box within a share of its diagonal."""
    assert list(ours) == list(engines)
    for row, values in engines.items():
        assert BOX_ROW.fullmatch(row) or ours[row] == values, row
    for kind in {found[1] for found in map(BOX_ROW.fullmatch, engines) if found}:
        got, wanted = _boxes(ours, kind), _boxes(engines, kind)
        diagonals = np.linalg.norm(wanted[1] - wanted[0], axis=0)
        assert (np.abs(got - wanted) <= tolerance * diagonals).all(), (kind, got, wanted)


def _boxes(rows, kind):
    """Return the (2, 3, n) corners of a section's boxes of one kind."""
    return np.array([[rows[kind + side + axis].split() for axis in "XYZ"] for side in ("Min", "Max")], float)
