"""Converts mesh files to what the engine accepts."""

import posixpath
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sprue.assets import Asset, Clip, Drawable
from sprue.baking.drawables import by_depth
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.animations import NO_INTERPOLATION
from sprue.baking.rules.attachments import extent_fault
from sprue.baking.source_mesh import SourceMesh
from sprue.clipops.copied_bones import copied_bones
from sprue.clipops.engine_keys import has_one_timeline
from sprue.core.tree import suffix
from sprue.formats.fbx_writer import fbx_losses, write_fbx
from sprue.meshops.scale_helpers import fitted
from sprue.meshops.weights import wrappers
from sprue.migrate import clips, nodes
from sprue.migrate.engine_reading import differences, engine_meshes, suits_engine
from sprue.migrate.new_tree import NewTree
from sprue.migrate.old_tree import OldTree
from sprue.migrate.parts import Parts, as_shape, separated
from sprue.migrate.report import Kind, Report
from sprue.migrate.shared_helpers import assets_with_helpers
from sprue.migrate.uses import uses_of
from sprue.model.rig import RigBuilder

_LOSING = ("-dropped", "-missing", "-garbled", "-unreadable", "-lines", "-extra", "-quaternion")
"""The endings of the codes by which a reader notes that it left something out."""


class NewMesh(NamedTuple):
    """A mesh file of the new tree."""

    path: str
    asset: Asset
    parts: Parts
    rewritten: bool

    @property
    def first_drawable(self) -> str:
        """The name of the drawable that a bare `Parent` means."""
        return by_depth(sorted(self.asset.drawables, key=lambda d: d.joint), self.asset.skeleton)[0].name


class NewMeshes:
    """Adds every mesh to the new tree: unchanged if the engine accepts it, and otherwise as FBX."""

    def __init__(self, old: OldTree, new: NewTree, report: Report) -> None:
        self._new, self._report, self._settings = new, report, old.settings
        self._uses = uses_of(old)
        self._assets = assets_with_helpers(old)
        self._fitted: dict[tuple[str, str, bool], NewMesh] = {}
        self._shapes: dict[str, NewMesh] = {}
        self._wrappers: dict[str, str] = {}
        found = engine_meshes(old)
        self.of = {path: self._carried(mesh, found[path]) for path, mesh in old.meshes.items()}
        """Each new mesh, by its old path."""

    def attachable(self, mesh: SourceMesh) -> str:
        """Return the path to attach: the mesh's own, or a new description's if the engine needs one."""
        new = self.of[mesh.path]
        if mesh.path not in self._wrappers:
            self._wrappers[mesh.path] = new.path
            if reason := "it has clips" if new.asset.clips else extent_fault(mesh, self._settings.engine):
                path = self._new.claim(f"{_stem(new.path)}_attached", ".fo3d")
                line = f"Model {posixpath.basename(new.path)}\n"
                self._wrappers[mesh.path] = self._new.put(path, line.encode())
                self._report.add("change", mesh.path, f"attached through {path}, since {reason}")
        return self._wrappers[mesh.path]

    def clip_file(self, model: ResolvedDescription, body: SourceMesh, source: SourceMesh) -> NewMesh:
        """Return the file from which a model is to take the clips that it took from `source`."""
        new, stepped = self.of[source.path], NO_INTERPOLATION in model.description.flags
        chosen = [new.asset.clips[clip.name] for _, mesh, clip in model.selected if mesh is source]
        fits = source is body or (
            not copied_bones(body.asset.skeleton)  # the engine would not give the copies any keys
            and _plays_as_it_is(chosen, new.asset, self.of[body.path].asset)
        )
        if fits and not (stepped and (new.rewritten or not all(map(has_one_timeline, chosen)))):
            return new
        key = body.path, source.path, stepped
        if key not in self._fitted:
            self._fitted[key] = self._fit(body, source, stepped)
        return self._fitted[key]

    def shape_file(self, mesh: SourceMesh) -> NewMesh:
        """Return the file from which a `Cut` is to take the shapes of `mesh`, each of them in one piece."""
        new = self.of[mesh.path]
        if len(new.asset.drawables) == len(mesh.asset.drawables):
            return new
        if mesh.path not in self._shapes:
            shapes = replace(mesh.asset, drawables=tuple(map(as_shape, mesh.asset.drawables)), clips={})
            asset, parts = self._repaired(shapes, mesh, _unsaid)
            path = self._new.claim(f"{_stem(new.path)}_shapes", ".fbx")
            self._new.files[path] = partial(write_fbx, asset)
            self._report.add("change", mesh.path, f"its shapes are also in {path}, unsplit, for Cut")
            self._shapes[mesh.path] = NewMesh(path, asset, parts, rewritten=True)
        return self._shapes[mesh.path]

    def _carried(self, mesh: SourceMesh, found: SourceMesh) -> NewMesh:
        """Add a mesh to the new tree. `found` is the same file, as the engine would read it."""
        asset, changes = self._assets[mesh.path], [*differences(mesh.read, found.read)]
        if gained := [name for name in asset.skeleton.index if name not in mesh.asset.skeleton.index]:
            changes.append(f"it gained {', '.join(map(repr, gained))}, as other files of its rig have")
        use = self._uses[mesh.path]
        if not changes and all(suits_engine(read, use, self._new) for read in dict.fromkeys((mesh, found))):
            parts = {name: [name] for name in mesh.drawables}
            return NewMesh(self._new.copy(mesh.path), asset, parts, rewritten=False)
        path = self._new.place(mesh.path)
        path = path if suffix(path) == ".fbx" else self._new.claim(_stem(path), ".fbx")
        say = partial(self._report.add, "change", mesh.path)
        say(f"written as binary FBX, to {path}")
        for change in changes:
            say(change)
        self._report_reading(mesh)
        asset = replace(asset, clips=clips.accepted(asset.clips, use.clips, say))
        asset, parts = self._repaired(asset, mesh, say)
        asset = replace(asset, drawables=tuple(self._textured(d, path) for d in asset.drawables))
        self._new.files[path] = partial(write_fbx, asset, for_engine=True)
        return NewMesh(path, asset, parts, rewritten=True)

    def _repaired(self, asset: Asset, mesh: SourceMesh, say: nodes.Say) -> tuple[Asset, Parts]:
        plain = {name: replace(clip, visibility={}) for name, clip in asset.clips.items()}
        asset = replace(asset, clips=plain, images={}, visible={}, mesh_groups={})
        asset = nodes.plain_nodes(asset, _stem(posixpath.basename(mesh.path)).replace("-", "_"), say)
        asset, parts = separated(asset, self._uses[mesh.path], self._settings.limits.bones, say)
        return nodes.unmirrored(asset, say, meets_cut=self._uses[mesh.path].meets_cut), parts

    def _fit(self, body: SourceMesh, source: SourceMesh, stepped: bool) -> NewMesh:
        """Add a file that holds only the clips of `source`, on the nodes of `body`."""
        file, asset = self._assets[source.path], self._assets[body.path]
        rig, above = RigBuilder(asset.skeleton), wrappers(asset)
        taken = clips.accepted(file.clips, self._uses[source.path].clips, _unsaid)
        if source is not body:
            skeletons = file.skeleton, asset.skeleton, above
            taken = {name: rig.adopt(*fitted(clip, *skeletons)) for name, clip in taken.items()}
        asset = replace(asset, skeleton=rig.build(), clips=taken)
        if stepped:
            asset = replace(
                asset, clips={n: clips.on_one_timeline(c, asset.skeleton) for n, c in taken.items()}
            )
        asset = replace(self._repaired(asset, body, _unsaid)[0], drawables=())
        wearer = "" if source is body else f"_{_stem(posixpath.basename(body.path))}"
        path = self._new.claim(f"{_stem(self.of[source.path].path)}{wearer}_clips", ".fbx")
        self._new.files[path] = partial(write_fbx, asset, interpolated=not stepped, for_engine=True)
        how = "with one timeline for all keys" if stepped else "on its hierarchy"
        self._report.add("change", source.path, f"its clips are also in {path}, for {body.path} and {how}")
        return NewMesh(path, asset, {}, rewritten=True)

    def _textured(self, drawable: Drawable, mesh: str) -> Drawable:
        def beside_mesh(key: str) -> str | None:
            path = self._new.texture(key, posixpath.dirname(mesh))
            return path and posixpath.basename(path)

        return replace(drawable, materials=tuple(m.with_keys(beside_mesh) for m in drawable.materials))

    def _report_reading(self, mesh: SourceMesh) -> None:
        def add(kind: Kind, message: str) -> None:
            self._report.add(kind, mesh.path, message)

        folder = posixpath.dirname(mesh.path)
        for note in mesh.read.notes:
            add("loss" if note.code.endswith(_LOSING) else "change", note.message)
        for name, (wanted, key) in mesh.textures.items():
            if key is None:
                add("loss", f"its texture {wanted} does not exist, so it is no longer named")
            elif (path := self._new.texture(key, folder)) and path != posixpath.join(folder, name):
                add("change", f"its texture {name} is now named {posixpath.basename(path)}")
        most = self._settings.limits.bones_per_vertex
        if any(drawable.weights[:, most:].any() for drawable in mesh.read.drawables):
            add("loss", f"each vertex keeps only its {most} heaviest weights, as it would in the engine")
        for loss in fbx_losses(mesh.read.drawables):
            add("loss", loss)
        if mesh.read.visible or any(clip.visibility for clip in mesh.read.clips.values()):
            add("loss", "the engine has no node visibility, so every node now shows")


def _unsaid(_: str) -> None:
    """Ignore a change that has been reported already."""


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0]


def _plays_as_it_is(chosen: list[Clip], file: Asset, body: Asset) -> bool:
    """Return whether the engine, which fits no clip to a model, plays these clips of a file as Sprue does."""
    rig, above = RigBuilder(body.skeleton), wrappers(body)
    for clip in chosen:
        rig.match(clip, file.skeleton)
    return not rig.conflicts and all(fitted(c, file.skeleton, body.skeleton, above)[0] is c for c in chosen)
