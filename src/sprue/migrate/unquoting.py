"""Renames whatever a description can name only in quotes, since the engine knows none.

The rest of a migration sees a tree that never had such names: in its paths, its meshes and its texts.
"""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count

import msgspec

from sprue.assets import Asset, Skeleton
from sprue.baking.mesh_store import Loader
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.core.text import ODD_SPACES
from sprue.core.tree import Tree
from sprue.fo3d import SUFFIX, Editor, Parser
from sprue.fo3d.quoting import needs_quotes, unshielded
from sprue.fo3d.words import Page, items
from sprue.formats import MESH_SUFFIXES, parse_assets
from sprue.migrate.report import Report

_SPLITTERS = re.compile(rf'[\s{ODD_SPACES}#;"]')
_PREFIX = re.compile("^(?:~|Parent_)?")
_STEP = re.compile(r"[^/\\]+")


class Renaming:
    """The new spelling of each name that some description quotes, and cannot do without."""

    def __init__(self, tree: Tree, texts: Tree, settings: Settings, report: Report) -> None:
        """Find the quoted names. `texts` is the view of `tree` from which descriptions are read."""
        self._quoted, self._listed = _quoted_names(texts, settings)
        self._assets = parse_assets(tree.paths(*MESH_SUFFIXES), tree) if self._quoted else {}
        known = {step: path for path in reversed(tree.paths()) for step in path.split("/")}
        for path, asset in self._assets.items():
            known |= dict.fromkeys(_names(asset) - known.keys() if isinstance(asset, Asset) else (), path)
        folded, fillers = {name.casefold() for name in known}, ("_" * length for length in count(1))
        self._filler = next(
            f for f in fillers if folded.isdisjoint(self._filled(name, f) for name in self._quoted)
        )
        for name in sorted(name for name in known if self.of(name) != name):
            report.add(
                "change", known[name], f"{name!r} is now {self.of(name)!r}, since the engine knows no quotes"
            )

    def of(self, name: str) -> str:
        """Return a name or a path as the new tree has it."""
        if name.casefold() in self._quoted:
            return self._filled(name, self._filler)
        return (
            _STEP.sub(lambda step: self.of(step[0]), name)
            if self._quoted and re.search(r"[/\\]", name)
            else name
        )

    def of_text(self, path: str, data: bytes) -> bytes:
        """Return a description's text without its quotes. Every word stays on its line."""
        if b'"' not in data and not self._listed:
            return data
        editor = Editor(path, data)
        for word in Page(path, data, strict=False).words():
            prefix = _PREFIX.findall(word.text)[0]
            if word.as_list:
                parts = map(unshielded, word.as_list[len(prefix) :].split("-"))
                editor.replace(
                    word.source, prefix + _SPLITTERS.sub(self._filler, "-".join(map(self.of, parts)))
                )
            elif word.text[len(prefix) :].casefold() in self._listed:
                editor.replace(word.source, prefix + self.of(word.text[len(prefix) :]))
        return editor.result()

    def of_settings(self, settings: Settings) -> Settings:
        """Return settings whose bone maps have the new names."""
        tables = {
            self.of(p): {self.of(k): self.of(n) for k, n in t.items()} for p, t in settings.retarget.items()
        }
        return msgspec.structs.replace(settings, retarget=tables)

    def loader(self, load: Loader) -> Loader:
        """Return a loader whose assets have the new names."""
        read = {self.of(path): asset for path, asset in self._assets.items()}

        def renaming(paths: Sequence[str], tree: Tree) -> dict[str, Asset | SprueError]:
            found = {
                **load([path for path in paths if path not in read], tree),
                **{p: read[p] for p in paths if p in read},
            }
            return {
                path: self._of_asset(each) if isinstance(each, Asset) else each
                for path, each in found.items()
            }

        return renaming if read else load

    @cached_property
    def changed_meshes(self) -> set[str]:
        """The new paths of the mesh files that have new names inside, and so cannot be copied."""
        assets = ((path, asset) for path, asset in self._assets.items() if isinstance(asset, Asset))
        return {
            self.of(path) for path, asset in assets if any(self.of(name) != name for name in _names(asset))
        }

    def _filled(self, name: str, filler: str) -> str:
        filled = _SPLITTERS.sub(filler, name)
        return filled.replace("-", filler) if name.casefold() in self._listed else filled

    def _of_asset(self, asset: Asset) -> Asset:
        old, new = asset.skeleton, self.of
        drawables = tuple(
            replace(
                mesh,
                name=new(mesh.name),
                materials=tuple(material.with_keys(new) for material in mesh.materials),
                vertices=mesh.vertices.with_morphs([replace(t, name=new(t.name)) for t in mesh.morphs]),
            )
            for mesh in asset.drawables
        )
        clips = {
            new(name): replace(
                clip, name=new(name), curves=tuple(replace(c, name=new(c.name)) for c in clip.curves)
            )
            for name, clip in asset.clips.items()
        }
        skeleton = Skeleton(tuple(map(new, old.names)), old.parents, old.rest, old.trs)
        images = {new(name): image for name, image in asset.images.items()}
        return replace(asset, skeleton=skeleton, drawables=drawables, clips=clips, images=images)


class RenamedTree(Tree):
    """A view of a tree whose files have their new paths, and whose descriptions have no quotes."""

    def __init__(self, tree: Tree, renaming: Renaming, *, has_texts: bool) -> None:
        """With `has_texts`, every file that is read is taken for a description."""
        super().__init__()
        self._tree, self._renaming, self._has_texts = tree, renaming, has_texts
        self._old_paths = {"": ""}
        self._entries: dict[str, dict[str, bool]] = {}

    def entries(self, folder: str) -> Mapping[str, bool]:
        if folder not in self._entries:
            if folder not in self._old_paths:
                self.entries(posixpath.dirname(folder) if posixpath.basename(folder) else "")
            old, self._entries[folder] = self._old_paths.get(folder), {}
            for name, is_folder in self._tree.entries(old).items() if old is not None else ():
                self._entries[folder][new := self._renaming.of(name)] = is_folder
                self._old_paths[posixpath.join(folder, new)] = posixpath.join(old or "", name)
        return self._entries[folder]

    def excludes(self, path: str) -> bool:
        return self._tree.excludes(path)

    def _read(self, path: str) -> bytes:
        data = self._tree.read(self._old_paths[path])
        return self._renaming.of_text(path, data) if self._has_texts else data


def _quoted_names(texts: Tree, settings: Settings) -> tuple[set[str], set[str]]:
    """Return the folded names and steps of paths that need quotes, and those that need them in lists."""
    parser, quoted, listed = Parser(texts, settings), set[str](), set[str]()
    for statement in (s for path in texts.paths(SUFFIX) for s in parser.parse(path).statements):
        for word, (_, kind) in zip(statement.arguments, statement.directive.arguments, strict=False):
            if word.as_list and kind == "list":
                listed.update(item.text.casefold() for item in items(word) if "-" in item.text)
                quoted.update(
                    item.text.casefold() for item in items(word) if needs_quotes(item.text, in_list=True)
                )
            elif word.as_list:
                name = _PREFIX.sub("", word.text).casefold()
                quoted.update(filter(needs_quotes, _STEP.findall(name)))
    return quoted, listed


def _names(asset: Asset) -> set[str]:
    """Return every name in an asset that a description could give, and those of its textures."""
    names = {*asset.skeleton.names, *asset.clips, *(mesh.name for mesh in asset.drawables)}
    names.update(target.name for mesh in asset.drawables for target in mesh.morphs)
    return names | {key for mesh in asset.drawables for m in mesh.materials for key in m.texture_keys()}
