"""The mesh files of a tree, each read once in a run and parsed once in the life of the disk cache."""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from sprue.assets import Asset
from sprue.baking.lookup import Lookup
from sprue.baking.source_mesh import SourceMesh
from sprue.core.arrays import aligned
from sprue.core.cache import Cache, FileDigests
from sprue.core.digests import digest
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.core.tree import RecordingTree, Tree, suffix
from sprue.formats import parse_assets
from sprue.model.recipes import Derived
from sprue.pack import pack_asset, unpack_asset
from sprue.pack.derived import pack_derived, unpack_derived

Loader = Callable[[Sequence[str], Tree], Mapping[str, Asset | SprueError]]
"""Reads mesh files by resource path, as `formats.parse_assets` does."""


def loader_for(settings: Settings) -> Loader:
    """Return the function that reads mesh files as a dialect asks."""
    return partial(parse_assets, as_engine=settings.flags.engine_import)


class Unreadable(NamedTuple):
    """A mesh file that could not be read, with the paths that its reader looked for."""

    error: SprueError
    files: set[str]


class MeshCache:
    """Keeps a pack for each path and content of a mesh file. The pack depends on the mesh's side files.

    The file as the engine reads it has a pack of its own.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.digests = FileDigests(tree)

    def get(self, path: str, as_engine: bool) -> tuple[Asset, list[str]] | None:
        """Return a mesh file's asset and the paths of its side files, if they are cached."""
        if entry := self._table(path, as_engine, self.digests.of).get(path):
            with contextlib.suppress(SprueError):
                return unpack_asset(_aligned(entry.value), path), entry.dependencies
        return None

    def put(
        self, path: str, as_engine: bool, asset: Asset, sides: list[str], recording: RecordingTree
    ) -> None:
        """Keep an asset under the bytes that were parsed, even if its files have changed since."""
        read = recording.contents
        table = self._table(
            path, as_engine, lambda file: digest(read[file]) if file in read else self.digests.of(file)
        )
        with contextlib.suppress(SprueError):
            table.put(path, memoryview(pack_asset(asset)), sides)
            table.save()

    def derived(self, key: Iterable[object], files: Iterable[str], make: Callable[[], Derived]) -> Derived:
        """Return the result that is kept under a key and some files' contents, or else make and keep it."""
        contents = [(path, self.digests.of(path)) for path in sorted(files)]
        table = Cache(("derived", *key, contents), memoryview, str)
        if entry := table.get(""):
            with contextlib.suppress(SprueError):
                return unpack_derived(_aligned(entry.value), "")
        result = make()
        with contextlib.suppress(SprueError):
            table.put("", memoryview(pack_derived(result)), [])
            table.save()
        return result

    def _table(self, path: str, as_engine: bool, digest_of: Callable[[str], str]) -> Cache[memoryview]:
        def state(side: str) -> str:
            found = self._tree.find(side) or ""
            return f"{found}:{digest_of(found)}"

        return Cache(("mesh", path, as_engine, digest_of(path)), memoryview, state)


def _aligned(data: memoryview) -> memoryview:
    """Return a read-only copy of a pack that starts on a cache line, as its arrays need."""
    pack = aligned(len(data) // 4 + 1, zeroed=False).data.cast("B")[: len(data)]
    pack[:] = data
    return pack.toreadonly()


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
            if self._cache and (cached := self._cache.get(path, self._as_engine(path))):
                self._keep(path, *cached)
            elif suffix(path) == ".fbx":
                together.append(path)
            else:
                self._parse([path])
        if together:
            self._parse(together)
        if self._cache:
            self._cache.digests.save()

    def _as_engine(self, path: str) -> bool:
        """Whether a file is read as the engine reads it. The dialects share their reading of the others."""
        return self._settings.flags.engine_import and suffix(path) in (".fbx", ".obj")

    def _parse(self, paths: list[str]) -> None:
        recording = RecordingTree(self._tree)
        for path, result in self._load(paths, recording).items():
            sides = sorted(recording.sought)
            if self._cache and isinstance(result, Asset):  # a failure may pass, so it is not cached
                self._cache.put(path, self._as_engine(path), result, sides, recording)
            self._keep(path, result, sides)

    def _keep(self, path: str, result: Asset | SprueError, sides: list[str]) -> None:
        if isinstance(result, SprueError):
            self.entries[path] = Unreadable(result, {path, *sides})
        else:
            self.entries[path] = SourceMesh(path, result, sides, self._settings, self._lookup)
