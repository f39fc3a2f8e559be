"""Small pictures of mesh files and descriptions, kept in Sprue's cache by the content of their files."""

import io
import logging
import time
from typing import NamedTuple

from msgspec.structs import replace
from PIL import Image

from sprue.api.render import render
from sprue.baking.lookup import LISTING
from sprue.core.cache import Cache, FileDigests
from sprue.core.digests import digest, file_stamp
from sprue.core.errors import ContentError, SprueError
from sprue.core.tree import FolderTree, suffix
from sprue.fo3d import SUFFIX
from sprue.formats import MESH_SUFFIXES
from sprue.workspace.workspace import Workspace

SIZE = 144
"""The side of a thumbnail in pixels, which is twice what the page shows."""
_MOST_DRAWN = 48
"""After so many, a studio holds enough meshes and textures to be replaced."""


class Thumbnail(NamedTuple):
    """A picture, or why there is none."""

    png: bytes = b""
    fault: str = ""
    """What is wrong with the file."""
    note: str = ""
    """Why a sound file has nothing to draw."""

    @property
    def version(self) -> str:
        return digest(self.png, self.fault, self.note)


class Studio:
    """Draws thumbnails of a workspace's files as they are now. One thread at a time may use it."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._opened = workspace, time.time()
        self._digests = FileDigests(FolderTree(workspace.project.root))
        self._settings = digest(repr(replace(workspace.library.settings, layers={})))
        self._states: dict[str, str] = {}
        self._drawn = 0

    @property
    def is_full(self) -> bool:
        """Whether it has loaded so much that a new one should take over."""
        return self._drawn >= _MOST_DRAWN

    def thumbnail(self, path: str) -> Thumbnail:
        """Return a file's thumbnail, from the cache if nothing that it shows has changed."""
        is_hidden = any(step.startswith(".") for step in path.split("/"))
        if is_hidden or suffix(path) not in (SUFFIX, *MESH_SUFFIXES) or not self._workspace.tree.exists(path):
            return Thumbnail(fault=f"{path} is no mesh file or description of this project")
        table = Cache(("thumbnail", path, self._state(path), self._settings), Thumbnail, self._state)
        if entry := table.get(""):
            return entry.value
        try:
            made = self._draw(path)
        except ContentError as error:
            return Thumbnail(fault=error.diagnostics[0].message)
        except SprueError as error:  # it is not kept, since a failure may pass
            return Thumbnail(fault=error.message)
        except Exception as error:  # one file must not stop the others
            logging.getLogger("sprue").exception("the thumbnail of %s failed", path)
            return Thumbnail(fault=f"{path} could not be drawn: {error!r}")
        model = self._workspace.baker.resolve(path)
        table.put("", made, sorted(model.context.files_behind({path})))
        table.save()
        self._digests.save()
        return made

    def _draw(self, path: str) -> Thumbnail:
        self._drawn += 1
        mesh = self._workspace.baker.resolve(path).mesh
        if mesh and not mesh.read.drawables:
            return Thumbnail(note="It has only clips." if mesh.read.clips else "It has no faces.")
        stream = io.BytesIO()
        pixels = render(self._workspace.library.instance(path), SIZE, shadow=False).pixels
        Image.fromarray(pixels).save(stream, "png", compress_level=1)
        return Thumbnail(stream.getvalue())

    def _state(self, path: str) -> str:
        if path not in self._states:
            self._states[path] = self._content(path)
        return self._states[path]

    def _content(self, path: str) -> str:
        """Return a digest of a file, or "" if it has changed since the studio may have read it."""
        tree = self._workspace.tree
        if path == LISTING:
            return digest("\0".join(tree.paths()))
        if not tree.exists(path):
            return f"absent {tree.find(path)}"
        if path in tree.drafts:
            return digest(tree.read(path))
        found = self._digests.of(path)
        return found if file_stamp(tree.root, path, self._opened) else ""
