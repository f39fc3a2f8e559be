"""The mesh files of a tree, each read once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from sprue.assets import Asset
from sprue.baking.lookup import Lookup
from sprue.baking.mesh_cache import MeshCache
from sprue.baking.source_mesh import SourceMesh
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.core.tree import RecordingTree, Tree, suffix

Loader = Callable[[Sequence[str], Tree], Mapping[str, Asset | SprueError]]
"""Reads mesh files by resource path, as `formats.parse_assets` does."""


class Unreadable(NamedTuple):
    """A mesh file that could not be read, with the paths that its reader looked for."""

    error: SprueError
    files: set[str]


class MeshStore:
    """Holds each mesh file once it has been taken from the cache or from the loader."""

    def __init__(
        self, tree: Tree, settings: Settings, lookup: Lookup, load: Loader, cache: MeshCache | None
    ) -> None:
        self._tree, self._settings, self._lookup, self._load = tree, settings, lookup, load
        self._cache = cache
        self.entries: dict[str, SourceMesh | Unreadable] = {}

    def get(self, path: str) -> SourceMesh | Unreadable:
        """Return the mesh file at a true path, reading it if need be."""
        if path not in self.entries:
            self.preload([path])
        return self.entries[path]

    def preload(self, paths: Iterable[str]) -> None:
        """Read mesh files. FBX files have no side files, so they are read together in one child process."""
        together = []
        for path in [path for path in dict.fromkeys(paths) if path not in self.entries]:
            if self._cache and (cached := self._cache.get(path)):
                self._keep(path, *cached)
            elif suffix(path) == ".fbx":
                together.append(path)
            else:
                self._parse([path])
        if together:
            self._parse(together)
        if self._cache:
            self._cache.digests.save()

    def _parse(self, paths: list[str]) -> None:
        recording = RecordingTree(self._tree)
        for path, result in self._load(paths, recording).items():
            sides = sorted(recording.sought)
            if self._cache and isinstance(result, Asset):  # a failure may pass, so it is not cached
                self._cache.put(path, result, sides, recording)
            self._keep(path, result, sides)

    def _keep(self, path: str, result: Asset | SprueError, sides: list[str]) -> None:
        if isinstance(result, SprueError):
            self.entries[path] = Unreadable(result, {path, *sides})
        else:
            self.entries[path] = SourceMesh(path, result, sides, self._settings, self._lookup)
