"""The files of the new tree, and the new paths of the old tree's files."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from sprue.baking.resolved import ResolvedDescription
from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.core.output_folder import safe_name
from sprue.core.png import encode_png
from sprue.core.tree import beside, join, suffix
from sprue.fo3d import Word, is_description
from sprue.fo3d.paths import engine_join
from sprue.formats import MESH_SUFFIXES
from sprue.formats.images import BAKED_IMAGES, decode_image, engine_image, engine_image_fault
from sprue.migrate.old_tree import OldTree
from sprue.migrate.report import Report, explained


class NewTree:
    """The files to write. It starts with a copy of each file that is neither a mesh nor a description."""

    def __init__(self, old: OldTree, report: Report) -> None:
        self._old, self._report = old, report
        self._names = Names(old.tree.paths())
        self._renamed = dict(_spelt_by_placeholders(old))
        self._textures: dict[tuple[str, str], str | None] = {}
        self.files: dict[str, Callable[[], bytes]] = {}
        """By new path, a function that makes the file's bytes. It is called when the file is written."""
        for path in old.tree.paths():
            if not is_description(path) and suffix(path) not in MESH_SUFFIXES:
                self.copy(path)
            if suffix(path) in BAKED_IMAGES:
                self._mend_image(path)
        for path, spelt in self._renamed.items():
            name = posixpath.basename(spelt)
            report.add("change", path, f"renamed to {name}, as it is spelt through a %name%")

    def place(self, path: str) -> str:
        """Return the new path of a file that keeps its format."""
        return self._renamed.get(path, path)

    def claim(self, stem: str, extension: str) -> str:
        """Reserve and return a path that no other file has, even on a disk that ignores letter case."""
        return self._names.claim(stem, extension)

    def copy(self, path: str) -> str:
        """Add a file of the old tree unchanged, and return its new path."""
        self.files[self.place(path)] = partial(self._old.tree.read, path)
        return self.place(path)

    def put(self, path: str, data: bytes) -> str:
        """Add or replace a file, and return its path."""
        self.files[path] = lambda: data
        return path

    def texture(self, key: str, folder: str | None = None) -> str | None:
        """Return a texture's new path, in a format that the engine reads, and in `folder` if given.

        Returns `None` if the texture would have to be converted, and cannot be read.
        """
        path = self.place(key)
        folder = posixpath.dirname(path) if folder is None else folder
        if path in self.files and posixpath.dirname(path) == folder and suffix(path) in BAKED_IMAGES:
            return path
        if (key, folder) not in self._textures:
            try:
                self._textures[key, folder] = self._added_texture(key, folder)
            except SprueError as error:
                self._textures[key, folder] = None
                self._report.add("loss", key, explained(error))
        return self._textures[key, folder]

    def _mend_image(self, path: str) -> None:
        """Save an image anew if the engine refuses it. The engine bakes those that no model names too."""
        with suppress(SprueError):  # a damaged image is copied, and the check of the new tree reports it
            if cause := engine_image_fault(data := self._old.tree.read(path), path):
                self.put(self.place(path), engine_image(data, path))
                self._report.add("change", path, f"saved anew for the engine, since {cause}")

    def _added_texture(self, key: str, folder: str) -> str:
        tree, data = self._old.tree, self._old.image(key)
        stem, extension = posixpath.splitext(posixpath.basename(self.place(key)))
        if embedded := not tree.exists(key):
            stem = safe_name(stem)
        if embedded or suffix(key) not in BAKED_IMAGES:
            data = encode_png(decode_image(data, key), trim_alpha=True)
            path = self.put(self.claim(posixpath.join(folder, stem), ".png"), data)
        elif (twin := tree.find(join(folder, stem + extension))) and tree.read(twin) == data:
            return self.place(twin)
        else:  # a whole folder of textures may move, so their bytes are not held
            path = self.claim(posixpath.join(folder, stem), extension)
            self.files[path] = self.files[self.place(key)]
        self._report.add("change", key, f"also saved as {path}, where and as the engine looks for it")
        return path


def spelling(written: str, folder: str, path: str) -> str:
    """Return the path from `folder` to `path`, spelt as much like `written` as the engine allows."""
    start = max(written.rfind("/"), written.rfind("\\")) + 1
    near = written[:start] + posixpath.basename(path)
    if engine_join(folder, near) == path:
        return near
    return posixpath.relpath(f"/{path}", f"/{folder}")


def _spelt_by_placeholders(old: OldTree) -> Iterator[tuple[str, str]]:
    """Yield the old and new path of each file that a `%name%` spells in another letter case.

    The file takes that case, so that the models can go on sharing their template.
    """
    spellings: dict[str, set[str]] = {}
    for model in old.models.values():
        for word, wanted in _references(model):
            if word.replaced and (path := model.find(wanted)) and not is_description(path):
                spellings.setdefault(path, set()).add(posixpath.basename(wanted))
    for path, (name, *others) in spellings.items():
        if not others and name != posixpath.basename(path):
            yield path, beside(path, name)


def _references(model: ResolvedDescription) -> Iterator[tuple[Word, str]]:
    """Yield each word that names a mesh, a texture or an effect, with the path that it stands for."""
    description = model.description
    for statement in description.statements:
        if statement.directive.action in ("model", "attach", "cut") and statement.values:
            yield statement.arguments[0], statement.values[0].text
    for line in description.anims:
        if line.file:
            yield description.statement(line.source).arguments[2], line.file.text
    for link in model.links:
        for override in link.overrides:
            if path := model.material_path(link, override):
                yield description.statement(override.source).arguments[-1], path
