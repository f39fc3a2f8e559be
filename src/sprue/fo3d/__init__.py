"""Parses `.fo3d` text to a `Description`, and edits that text while keeping its layout and comments."""

from sprue.fo3d.description import (
    LEGACY_HINT,
    NO_LAYER,
    SUFFIX,
    AnimLine,
    Description,
    Statement,
    is_description,
)
from sprue.fo3d.directives import DIRECTIVES
from sprue.fo3d.edits import Editor
from sprue.fo3d.link_edits import link_fields, placeholder_fields, set_link_fields
from sprue.fo3d.numbers import format_float
from sprue.fo3d.parser import Parser
from sprue.fo3d.words import Word

__all__ = [
    "DIRECTIVES",
    "LEGACY_HINT",
    "NO_LAYER",
    "SUFFIX",
    "AnimLine",
    "Description",
    "Editor",
    "Parser",
    "Statement",
    "Word",
    "format_float",
    "is_description",
    "link_fields",
    "placeholder_fields",
    "set_link_fields",
]
