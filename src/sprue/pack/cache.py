"""Parsed meshes on disk, named by content, so that no mesh is parsed twice. Any of it may be lost."""

import contextlib
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import msgspec

from sprue.assets import Asset
from sprue.core.errors import SprueError
from sprue.core.files import cache_dir, write_file
from sprue.core.tree import Tree, suffix
from sprue.formats import parse_assets
from sprue.pack.assets import pack_asset, unpack_asset
from sprue.pack.container import load
from sprue.pack.digests import FileDigests, code_digest, digest

MOST_BYTES = 1 << 30

Parsed = dict[str, Asset | SprueError]
Parser = Callable[[Iterable[str], Tree], Parsed]


class MeshCache:
    """Stands in front of `formats.parse_assets`, for one tree.

    A pack's name covers the readers' code, the mesh's path and bytes, and the side files that it asks for.
    Which those are is known only once it has been parsed, so a small list beside the pack remembers them.
    """

    def __init__(self, tree: Tree, parse: Parser = parse_assets, most_bytes: int = MOST_BYTES) -> None:
        self._digests = FileDigests(tree)
        self._parse = parse
        self._folder = cache_dir() / "content"
        self._most_bytes = most_bytes
        self._room = 0
        """How many more bytes may be written before the folder is measured again."""

    def __call__(self, paths: Iterable[str], tree: Tree) -> Parsed:
        """Each file's asset, or what is wrong with it. Failures are not kept, since some pass."""
        contents = {path: self._digests.of(path) for path in paths}
        found: Parsed = {}
        for path, content in contents.items():
            with contextlib.suppress(SprueError, OSError, ValueError):
                found[path] = self._fetch(path, content, tree)
        missing = [path for path in contents if path not in found]
        # FBX files have no side files, and share a child process.
        together = [path for path in missing if suffix(path) == ".fbx"]
        for batch in filter(None, [together, *([path] for path in missing if suffix(path) != ".fbx")]):
            witness = _Witness(tree)
            for path, result in self._parse(batch, witness).items():
                found[path] = result
                if isinstance(result, Asset):
                    with contextlib.suppress(SprueError, OSError, ValueError):
                        self._keep(path, result, witness)
        self._digests.save()
        return {path: found[path] for path in contents}

    def _fetch(self, path: str, content: str, tree: Tree) -> Asset:
        sought: list[str] = []
        if (listing := self._place(path, content, ".sides")).exists():
            sought = msgspec.json.decode(listing.read_bytes(), type=list[str])
            os.utime(listing)
        sides = {name: tree.find(name) or "" for name in sought}
        pack = self._place(path, _with_sides(content, sides, self._digests.of), ".pack")
        asset = unpack_asset(load(pack), path)
        with contextlib.suppress(OSError):
            os.utime(pack)
        return asset

    def _keep(self, path: str, asset: Asset, witness: "_Witness") -> None:
        """It is named after the bytes that were parsed, even if the file has changed since."""
        content, sides = witness.digests[path], witness.sought
        data = pack_asset(asset)
        self._make_room(len(data))
        if sides:
            write_file(self._place(path, content, ".sides"), msgspec.json.encode(list(sides)))
        full = _with_sides(content, sides, lambda side: witness.digests.get(side) or self._digests.of(side))
        write_file(self._place(path, full, ".pack"), data)

    def _place(self, path: str, content: str, extension: str) -> Path:
        return self._folder / (digest(code_digest(), path, content) + extension)

    def _make_room(self, size: int) -> None:
        """Remove the least recently used files, until the folder is a tenth below its limit."""
        self._room -= size
        if self._room >= 0:
            return
        self._folder.mkdir(parents=True, exist_ok=True)
        files = []
        for file in self._folder.iterdir():
            with contextlib.suppress(OSError):
                status = file.stat()
                files.append((status.st_mtime_ns, status.st_size, file))
        self._room = self._most_bytes // 10
        excess = sum(length for _, length, _ in files) + size + self._room - self._most_bytes
        for _, length, file in sorted(files):
            if excess <= 0:
                break
            with contextlib.suppress(OSError):
                file.unlink()
                excess -= length


class _Witness(Tree):
    """A tree that notes which side files a reader looks for, and what it reads."""

    def __init__(self, tree: Tree) -> None:
        super().__init__()
        self._tree = tree
        self.sought: dict[str, str] = {}
        self.digests: dict[str, str] = {}

    def entries(self, folder: str) -> Mapping[str, bool]:
        return self._tree.entries(folder)

    def find(self, path: str) -> str | None:
        self.sought[path] = self._tree.find(path) or ""
        return self.sought[path] or None

    def _read(self, path: str) -> bytes:
        data = self._tree.read(path)
        self.digests[path] = digest(data)
        return data


def _with_sides(content: str, sides: Mapping[str, str], digest_of: Callable[[str], str]) -> str:
    """`sides` gives the true path of each name that was sought, or "" if there was no such file."""
    return digest(
        content, *(part for name, found in sides.items() for part in (name, found, digest_of(found)))
    )
