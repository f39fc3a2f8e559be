"""A snapshot of a source tree: what there is to bake, and the state of each file."""

from collections.abc import Callable
from functools import cache

from sprue.baking.lookup import LISTING, PARTICLE_SOURCES, sound_images
from sprue.core.cache import Cache, FileDigests
from sprue.core.dialects import is_template
from sprue.core.digests import digest
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.core.tree import FolderTree, join, suffix
from sprue.fo3d import is_description
from sprue.fo3d.layout import Layout
from sprue.fo3d.words import Page
from sprue.formats import MESH_SUFFIXES
from sprue.formats.images import IMAGE_SUFFIXES
from sprue.pack.container import to_json
from sprue.pack.manifest import DATA_FOLDER

PIXELS = "/pixels/"
"""Starts a dependency on what an image shows. One on its plain path asks only whether it is sound."""

_CARRIED = {*IMAGE_SUFFIXES, *PARTICLE_SOURCES, *PARTICLE_SOURCES.values(), ".fofx", ".lua", ".nnl"}
_KNOWN = {*_CARRIED, *MESH_SUFFIXES, ".fo3d", ".mtl", ".bin"}


class Sources:
    """The files of a tree, digested before any is baked, so that an edit during the bake is noticed."""

    def __init__(
        self, tree: FolderTree, settings: Settings, digests: FileDigests, page: Callable[[str], Page]
    ) -> None:
        """List and digest a tree. `page` reads a description or a template."""
        self.tree, self._page = tree, page
        self.has_read = False
        """Whether the bake has used the bytes of any source file."""
        self.paths = [path for path in tree.paths(*_KNOWN) if f"{DATA_FOLDER}/" not in path]
        to_json(self.paths)  # refuses a name that the manifest cannot hold, before any work is done
        self.descriptions = [
            path for path in self.paths if is_description(path) and not is_template(path, settings.dialect)
        ]
        self.meshes = [path for path in self.paths if suffix(path) in MESH_SUFFIXES]
        sidecars = filter(None, (tree.find(join("", entry.file)) for entry in settings.visibility.values()))
        self.carried = [*sidecars, *(path for path in self.paths if suffix(path) in _CARRIED)]
        """The files that go along even if no description names them, since the game may."""
        self._digests = digests
        self._contents = {path: self._digests.of(path) for path in self.paths}
        self._sound_images = sound_images(tree, self._contents)
        self.state = cache(self._state)
        self._digests.save()
        self._layouts = Cache(("layouts", tree.root, settings.flags), Layout, self.content)
        self.save = self._layouts.save

    def content(self, path: str) -> str:
        """Return the digest of a file, or "" if it cannot be read."""
        if path not in self._contents:
            self._contents[path] = self._digests.of(path)
        return self._contents[path]

    def layout(self, path: str) -> Layout | None:
        """Return the layout of a description or a template. Other paths and damaged files have none."""
        if not (is_description(path) and self.content(path)):
            return None
        if entry := self._layouts.get(path):
            return entry.value
        self.has_read = True
        try:
            layout = Layout.of(self._page(path))
        except SprueError:
            return None
        self._layouts.put(path, layout, [path])
        return layout

    def _state(self, path: str) -> str:
        """Return a string that changes when a path comes, goes, or holds something else that baking reads."""
        if path == LISTING:
            return digest("\0".join(self.paths))
        if path.startswith(PIXELS):
            return f"{PIXELS}{self.content(path.removeprefix(PIXELS))}"
        found = path if path in self._contents else self.tree.find(path) or ""
        if layout := self.layout(found):  # comments only move lines, which needs no new bake
            return f"{found}:{layout.code}"
        # Baking asks of an image only whether it is sound, so repainting one rebakes no model.
        return f"{found}:{'image' if found in self._sound_images else self.content(found)}"

    def edited(self) -> str | None:
        """Return a file that has changed since the snapshot, or `None`."""
        self.tree.refresh()
        return next((path for path, was in self._contents.items() if self._digests.of(path) != was), None)
