"""Finding the files that content names."""

import contextlib
import os
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from sprue.core.cache import Cache
from sprue.core.errors import LimitError, SprueError
from sprue.core.nearby_tree import EFFECTS_FOLDER, TEXTURES_FOLDER
from sprue.core.suggest import Spelling
from sprue.core.tree import FolderTree, Tree, beside, is_outside, join, suffix
from sprue.formats.images import IMAGE_SUFFIXES, check_image, engine_image_fault

LISTING = "/"
"""The dependency that stands for the names of all the source files."""

PARTICLE_SOURCES = {".spk": ".spark", ".efk": ".efkproj"}
"""The extension of each baked particle format, and that of its authoring file."""

AUTHORING_IMAGES = (".psd", ".psb", ".tif", ".tiff", ".xcf", ".kra", ".exr", ".hdr", ".iff", ".tx", ".gif")
"""Extensions of images that artists work in, and that are not read."""

OLD_EFFECTS = (".fx", ".glsl")
"""The extensions that old engines gave an effect's name, under Direct3D and under OpenGL."""

_TEXTURE_FOLDERS = ("", "textures", "texture", "tex", "maps", "materials", "images", "sourceimages")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:|file:")
_LEAST_IMAGE = 256
"""The bytes below which a faulty image is taken for a placeholder. A Git LFS pointer has about 130."""


class ImageFault(NamedTuple):
    """Why an image cannot be drawn, or else why the engine refuses it."""

    error: SprueError
    """Without a traceback, which would hold the file's bytes."""
    code: str
    """The code of the rule that reports the fault."""


class Lookup:
    """A tree's `find` and `hint` with a memory, since its models name the same files again and again."""

    def __init__(self, tree: Tree, shown: Spelling = repr) -> None:
        """Remember the answers of a tree. `shown` spells a file in a hint for a line of a description."""
        self.tree = tree
        self.find = cache(self._find)
        self.hint = cache(tree.hint)
        self.quoted_hint = cache(partial(tree.hint, shown=shown))
        self.old_texture_path = cache(self._old_texture_path)
        self._images: dict[str, ImageFault | None] = {}
        self._missed: set[str] = set()
        """The paths that named no file, with their letter case folded."""

    def image_fault(self, path: str) -> ImageFault | None:
        """Return the fault of an image file, or `None` if it has none."""
        if path not in self._images:
            self._images[path] = image_fault(lambda: self.tree.read(path), path)
        return self._images[path]

    def on_this_disk(self, name: str) -> str | None:
        """Return the resource path that an absolute path of this computer has, even outside the root."""
        if isinstance(self.tree, FolderTree) and Path(name).is_absolute():
            with contextlib.suppress(ValueError):  # it is on another drive
                return join("", os.path.relpath(name, self.tree.root))
        return None

    def old_effect_paths(self, mesh: str | None, name: str) -> list[str]:
        """Return where an old game's effect may lie, likeliest first. Its engine replaced the extension."""
        names = dict.fromkeys([name, *(posixpath.splitext(name)[0] + ending for ending in OLD_EFFECTS)])
        shared = (join(self._at_root(EFFECTS_FOLDER), other) for other in names)
        return [*shared, join("", name), *(beside(mesh, other) for other in names if mesh)]

    def likely_paths(self, mesh: str, name: str) -> Iterator[tuple[str, bool]]:
        """Yield where else than at `texture_paths` a texture may lie, each with whether that is a guess.

        Those are the end of its path under a folder above the mesh, its file name in a usual folder, and
        then all the same places with each extension that is read.
        """
        name = name.replace("\\", "/")
        steps = name.split("/")
        tops = dict.fromkeys([beside(mesh, "."), beside(mesh, ".."), beside(mesh, "../.."), "."])
        ends = ["/".join(steps[-count:]) for count in (4, 3, 2) if count <= len(steps)]
        named = [
            *texture_paths(mesh, name, strict=False),
            *filter(None, [self.on_this_disk(name)]),
            *(join(top, end) for top in tops for end in ends if ".." not in end.split("/")),
        ]
        usual = [
            f"{posixpath.splitext(mesh)[0]}.fbm/{steps[-1]}",
            *(join(top, f"{folder}/{steps[-1]}") for top in tops for folder in _TEXTURE_FOLDERS),
        ]
        reaches_out = ".." in self.tree.entries("")
        places = [path for path in dict.fromkeys(named + usual) if reaches_out or not is_outside(path)]
        if suffix(name) not in AUTHORING_IMAGES:
            yield from ((path, path not in named) for path in places)
        for stem in (posixpath.splitext(path)[0] for path in places):
            yield from ((stem + extension, True) for extension in IMAGE_SUFFIXES)

    def refresh(self, changed: set[str]) -> bool:
        """List the tree again, and return whether any of these files came or went."""
        before = all(self.tree.exists(path) and self.find(path) == path for path in changed)
        before &= self._missed.isdisjoint(map(str.casefold, changed))  # the tree may be listed anew already
        self.tree.refresh()
        for path in changed:
            self._images.pop(path, None)
        if before and all(map(self.tree.exists, changed)):
            return False
        self.find.cache_clear()
        self.hint.cache_clear()
        self.quoted_hint.cache_clear()
        self.old_texture_path.cache_clear()
        self._missed.clear()
        return True

    def _find(self, path: str) -> str | None:
        found = self.tree.find(path)
        if found is None:
            self._missed.add(path.casefold())
        return found

    def _old_texture_path(self, name: str) -> str:
        """Return where old engines sought a texture before they looked beside the mesh."""
        return join(self._at_root(TEXTURES_FOLDER), name)

    def _at_root(self, folder: str) -> str:
        """Return a folder's name as the root spells it. No content names it, so no letter case is wrong."""
        entries = self.tree.entries("")
        spelt = (name for name in entries if name.lower() == folder)
        return folder if folder in entries else min(spelt, default=folder)


def image_fault(read: Callable[[], bytes], name: str) -> ImageFault | None:
    """Return the fault of the image that `read` gives, or `None` if it has none."""
    data = b""
    try:
        check_image(data := read(), name)
    except SprueError as error:
        is_placeholder = len(data) < _LEAST_IMAGE and not isinstance(error, LimitError)
        code = "texture-unreadable" if is_placeholder else "texture-undrawable"
        return ImageFault(SprueError(error.message, error.hint), code)
    if cause := engine_image_fault(data, name):
        hint = "save it as PNG, or as TGA of 24 or 32 bits, under that extension"
        code = "texture-not-baked" if len(data) < _LEAST_IMAGE else "texture-refused"
        return ImageFault(SprueError(f"the engine's bake stops at {name}: {cause}", hint), code)
    return None


def sound_images(tree: FolderTree, digests: Mapping[str, str]) -> set[str]:
    """Return the images without a fault, among files with these digests. The disk cache keeps verdicts."""
    table, sound = Cache(("images", tree.root), bool, digests.__getitem__), set()
    for path in (path for path in digests if suffix(path) in IMAGE_SUFFIXES):
        if table.get(path):
            sound.add(path)
        elif not image_fault(partial(tree.read, path), path):
            sound.add(path)
            table.put(path, True, [path])
    table.save()
    return sound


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
