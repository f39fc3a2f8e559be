"""The mesh files of a tree, each read once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from sprue.assets import Asset
from sprue.baking.lookup import Lookup
from sprue.baking.source_mesh import SourceMesh
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.core.tree import Tree, suffix

Loader = Callable[[Sequence[str], Tree], Mapping[str, Asset | SprueError]]
"""Reads mesh files by resource path, as `formats.parse_assets` does."""

_SELF_CONTAINED = (".fbx", ".x")


class Unreadable(NamedTuple):
    """A mesh file that could not be read."""

    error: SprueError
    files: set[str]


class MeshStore:
    """Every parsed mesh comes through one loader, behind which a cache may stand."""

    def __init__(self, tree: Tree, settings: Settings, lookup: Lookup, load: Loader) -> None:
        self._tree, self._settings, self._lookup, self._load = tree, settings, lookup, load
        self.entries: dict[str, SourceMesh | Unreadable] = {}

    def get(self, path: str) -> SourceMesh | Unreadable:
        """By its true path."""
        if path not in self.entries:
            self.preload([path])
        return self.entries[path]

    def preload(self, paths: Iterable[str]) -> None:
        """Read many at once, which lets FBX files share a child process."""
        wanted = [path for path in dict.fromkeys(paths) if path not in self.entries]
        if together := [path for path in wanted if suffix(path) in _SELF_CONTAINED]:
            for path, result in self._load(together, self._tree).items():
                self._keep(path, result, set())
        for path in wanted:
            if path not in self.entries:
                watched = _WatchedTree(self._tree)
                self._keep(path, self._load([path], watched)[path], watched.sought)

    def _keep(self, path: str, result: Asset | SprueError, files: set[str]) -> None:
        if isinstance(result, SprueError):
            self.entries[path] = Unreadable(result, {path, *files})
        else:
            self.entries[path] = SourceMesh(path, result, files, self._settings, self._lookup)


class _WatchedTree(Tree):
    """Notes which side files a reader looks for."""

    def __init__(self, tree: Tree) -> None:
        super().__init__()
        self._tree = tree
        self.sought: set[str] = set()

    def entries(self, folder: str) -> Mapping[str, bool]:
        return self._tree.entries(folder)

    def exists(self, path: str) -> bool:
        self.sought.add(path)
        return self._tree.exists(path)

    def find(self, path: str) -> str | None:
        found = self._tree.find(path)
        self.sought |= {path, found or path}
        return found

    def _read(self, path: str) -> bytes:
        return self._tree.read(path)
