"""The files of the new tree, and where those of the old one go."""

import posixpath
from collections.abc import Callable, Iterator
from functools import partial

from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.files import ENGINE_TEXTURES
from sprue.core.errors import SprueError
from sprue.core.names import Names
from sprue.core.output_folder import safe_name
from sprue.core.png import encode_png
from sprue.core.tree import beside, suffix
from sprue.fo3d import Word, is_description
from sprue.formats import MESH_SUFFIXES
from sprue.formats.images import decode_image
from sprue.migrate.old_tree import OldTree
from sprue.migrate.report import Report, explained


class NewTree:
    """Starts with copies of all but meshes and descriptions. No file is made until it is written."""

    def __init__(self, old: OldTree, report: Report) -> None:
        self._old, self._report = old, report
        self._names = Names(old.tree.paths())
        self._renamed = dict(_spelt_by_placeholders(old))
        self._textures: dict[tuple[str, str], str | None] = {}
        self.files: dict[str, Callable[[], bytes]] = {}
        """What makes each file, by its new path."""
        for path in old.tree.paths():
            if not is_description(path) and suffix(path) not in MESH_SUFFIXES:
                self.copy(path)
        for path, spelt in self._renamed.items():
            report.add("change", path, f"renamed to {_name(spelt)}, as it is spelt through a %name%")

    def place(self, path: str) -> str:
        """The new path of a file that keeps its format."""
        return self._renamed.get(path, path)

    def claim(self, stem: str, extension: str) -> str:
        """A path that no other file has, on any disk."""
        return self._names.claim(stem, extension)

    def copy(self, path: str) -> str:
        """Carry a file over as it is."""
        self.files[self.place(path)] = partial(self._old.tree.read, path)
        return self.place(path)

    def put(self, path: str, data: bytes) -> str:
        """Add a file, or replace one."""
        self.files[path] = lambda: data
        return path

    def texture(self, key: str, folder: str | None = None) -> str | None:
        """The new path of a texture in a format that the engine reads, and in `folder` if that is given.

        `None` if it would have to be converted, and cannot be read.
        """
        path = self.place(key)
        folder = posixpath.dirname(path) if folder is None else folder
        if path in self.files and posixpath.dirname(path) == folder and suffix(path) in ENGINE_TEXTURES:
            return path
        if (key, folder) not in self._textures:
            try:
                self._textures[key, folder] = self._added_texture(key, folder)
            except SprueError as error:
                self._textures[key, folder] = None
                self._report.add("loss", key, explained(error.message, error.hint))
        return self._textures[key, folder]

    def _added_texture(self, key: str, folder: str) -> str:
        stem, extension = posixpath.splitext(_name(key))
        if embedded := not self._old.tree.exists(key):
            mesh = next(mesh for path, mesh in self._old.meshes.items() if key.startswith(f"{path}#"))
            data, stem = mesh.read.images[key[len(mesh.path) + 1 :]], safe_name(stem)
        else:
            data = self._old.tree.read(key)
        if embedded or suffix(key) not in ENGINE_TEXTURES:
            data, extension = encode_png(decode_image(data, key), trim_alpha=True), ".png"
        path = self.put(self.claim(posixpath.join(folder, stem), extension), data)
        self._report.add("change", key, f"also saved as {path}, where and as the engine looks for it")
        return path


def spelling(written: str, folder: str, path: str) -> str:
    """How to name `path` from `folder`, as near as can be to how it was written."""
    start = max(written.rfind("/"), written.rfind("\\")) + 1
    near = written[:start] + _name(path)
    if beside(f"{folder}/.", near) == path:
        return near
    return posixpath.relpath(f"/{path}", f"/{folder}")


def _name(path: str) -> str:
    return posixpath.basename(path)


def _spelt_by_placeholders(old: OldTree) -> Iterator[tuple[str, str]]:
    """A file that a template names in another letter case takes that case, so the template stays shared."""
    spellings: dict[str, set[str]] = {}
    for model in old.models.values():
        for word, wanted in _references(model):
            if word.replaced and (path := model.find(wanted)) and not is_description(path):
                spellings.setdefault(path, set()).add(_name(wanted))
    for path, (name, *others) in spellings.items():
        if not others and name != _name(path):
            yield path, beside(path, name)


def _references(model: ResolvedDescription) -> Iterator[tuple[Word, str]]:
    """Each word that names a mesh, a texture or an effect, with the path that it stands for."""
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
