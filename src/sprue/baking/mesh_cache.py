"""Parsed meshes in the disk cache, so that no mesh file is parsed twice."""

import contextlib
from collections.abc import Callable

from sprue.assets import Asset
from sprue.core.arrays import aligned
from sprue.core.cache import Cache, FileDigests
from sprue.core.digests import digest
from sprue.core.errors import SprueError
from sprue.core.tree import RecordingTree, Tree
from sprue.pack import pack_asset, unpack_asset


class MeshCache:
    """Keeps a pack for each path and content of a mesh file. The pack depends on the mesh's side files."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.digests = FileDigests(tree)

    def get(self, path: str) -> tuple[Asset, list[str]] | None:
        """Return a mesh file's asset and the paths of its side files, if they are cached."""
        if entry := self._table(path, self.digests.of).get(path):
            pack = aligned(len(entry.value) // 4 + 1, zeroed=False).data.cast("B")[: len(entry.value)]
            pack[:] = entry.value
            with contextlib.suppress(SprueError):
                return unpack_asset(pack.toreadonly(), path), entry.dependencies
        return None

    def put(self, path: str, asset: Asset, sides: list[str], recording: RecordingTree) -> None:
        """Keep an asset under the bytes that were parsed, even if its files have changed since."""
        read = recording.contents
        table = self._table(path, lambda file: digest(read[file]) if file in read else self.digests.of(file))
        with contextlib.suppress(SprueError):
            table.put(path, memoryview(pack_asset(asset)), sides)
            table.save()

    def _table(self, path: str, digest_of: Callable[[str], str]) -> Cache[memoryview]:
        def state(side: str) -> str:
            found = self._tree.find(side) or ""
            return f"{found}:{digest_of(found)}"

        return Cache(("mesh", path, digest_of(path)), memoryview, state)
