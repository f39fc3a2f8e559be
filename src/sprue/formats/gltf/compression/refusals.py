"""The wording that the refusals of Draco and meshopt data share."""

import posixpath
import re

from sprue.core.damage import MalformedError
from sprue.core.tree import file_name, suffix

_PLAIN_NAME = re.compile(r"\w[\w.+ -]*")
"""A name that means the same to every shell, within double quotes."""


def damaged(what: str, cause: str) -> MalformedError:
    """Return the error for the damaged compressed data that `what` names."""
    return MalformedError(f"{what} is damaged: {cause}", "download or export the file again")


def conversion(command: str, path: str) -> str:
    """Return advice to run a command, with a mesh file's name and a new name in place of its two `{}`."""
    name = file_name(path) if _PLAIN_NAME.fullmatch(file_name(path)) else f"FILE{suffix(path)}"
    names = name, f"{posixpath.splitext(name)[0]}.plain.glb"
    return "decompress the file: " + command.format(*(f'"{each}"' if " " in each else each for each in names))
