"""Draws an exported file from its own bytes, to show what a budget has done to it."""

from sprue.api.logged import collected_warnings
from sprue.api.render import render
from sprue.baking import Baker
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.core.tree import MemoryTree
from sprue.library import Library
from sprue.workbench.exporting.sheets import data_url
from sprue.workspace.workspace import Workspace

_SIZE = 240, 300


def likeness(workspace: Workspace, name: str, data: bytes) -> str | None:
    """Return a picture of a GLB or an FBX file as a data URL, or `None` if it cannot be drawn."""
    library = Library(workspace.project.root, Baker(MemoryTree({name: data}), Settings()))
    try:
        with collected_warnings():  # the export has reported what it lost
            return data_url("picture.png", render(library.instance(name), _SIZE, shadow=False).encode())
    except SprueError:
        return None
