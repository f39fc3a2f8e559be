"""Finding the files that content names."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache

from sprue.core.errors import SprueError
from sprue.core.tree import Tree, beside, suffix
from sprue.formats.images import decode_image

PARTICLE_SOURCES = {".spk": ".spark", ".efk": ".efkproj"}
"""The extension of each baked particle format, and that of its authoring file."""

SMALL_IMAGE = 256
"""The size in bytes below which a check opens an image. A Git LFS pointer has about 130."""
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:|file:")


class Lookup:
    """A tree's `find` and `hint` with a memory, since its models name the same files again and again."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.find = cache(tree.find)
        self.hint = cache(tree.hint)
        self._images: dict[str, SprueError | None] = {}

    def image_fault(self, path: str) -> SprueError | None:
        """Return the error of a texture that is suspiciously small. Others are opened only when drawn."""
        if path not in self._images:
            self._images[path] = None
            try:
                if self._tree.size(path) < SMALL_IMAGE:
                    decode_image(self._tree.read(path), path)
            except SprueError as error:
                self._images[path] = SprueError(error.message, error.hint)
        return self._images[path]

    def refresh(self, changed: set[str]) -> bool:
        """List the tree again, and return whether any of these files came or went."""
        before = all(self._tree.exists(path) and self.find(path) == path for path in changed)
        self._tree.refresh()
        for path in changed:
            self._images.pop(path, None)
        if before and all(map(self._tree.exists, changed)):
            return False
        self.find.cache_clear()
        self.hint.cache_clear()
        return True


def particle_paths(path: str) -> list[str]:
    """Return the path of a baked particle file, and that of its authoring file."""
    source = PARTICLE_SOURCES.get(suffix(path))
    return [path, posixpath.splitext(path)[0] + source] if source else [path]


def particle_source(tree: Tree, path: str) -> str | None:
    """Return the file of the tree that holds a link's particle system, or `None`."""
    return next(filter(None, map(tree.find, particle_paths(path))), None)


def is_absolute(name: str) -> bool:
    """Return whether a path starts at a drive or at the top of a disk, as on an artist's computer."""
    return bool(_ABSOLUTE.match(name))


def texture_paths(mesh: str, name: str, *, strict: bool) -> Iterator[str]:
    """Yield the paths where a texture that a mesh file names may lie, likeliest first.

    The engine looks only beside the mesh. Unless `strict`, the relative path is tried as it is written, and
    then ever longer ends of it, which finds the file that an artist's absolute path once meant.
    """
    name = name.replace("\\", "/")
    steps = name.split("/")
    if not strict and not is_absolute(name):
        yield beside(mesh, name)
    for count in range(1, 2 if strict else min(len(steps), 4) + 1):
        yield beside(mesh, "/".join(steps[-count:]))
