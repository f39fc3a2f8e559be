"""Converts mesh files to what the engine accepts."""

import posixpath
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from sprue.assets import Asset, Clip
from sprue.baking.clip_files import ClipFile
from sprue.baking.drawables import by_depth
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.animations import NO_INTERPOLATION
from sprue.baking.rules.attachments import extent_fault
from sprue.baking.source_mesh import SourceMesh
from sprue.clipops.copied_bones import copied_bones
from sprue.clipops.engine_keys import has_one_timeline
from sprue.core.rules.meshes import is_loss
from sprue.core.tree import suffix
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.fbx_writer.losses import listed
from sprue.meshops.scale_helpers import fitted
from sprue.meshops.weights import wrappers
from sprue.migrate import clips, nodes
from sprue.migrate.engine_reading import differences, engine_meshes, suits_engine
from sprue.migrate.morphs import morph_losses, shape_label, without_morphs
from sprue.migrate.new_tree import NewTree
from sprue.migrate.old_tree import OldTree
from sprue.migrate.parts import Parts, as_shape, separated
from sprue.migrate.report import Kind, Report
from sprue.migrate.shared_helpers import assets_with_helpers
from sprue.migrate.textures import NewTextures, surface_changes, surface_losses
from sprue.migrate.uses import uses_of
from sprue.model.rig import RigBuilder
from sprue.retargeting import retargeted


class NewMesh(NamedTuple):
    """A mesh file of the new tree."""

    path: str
    asset: Asset
    """What the file holds, but still with the old tree's materials and morph targets."""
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
        self._uses, self._renamed = uses_of(old), old.renaming.changed_meshes
        self._assets = assets_with_helpers(old)
        self._fitted: dict[tuple[str, str, bool, bool], NewMesh] = {}
        self._shapes: dict[str, NewMesh] = {}
        self._morphed: dict[object, NewMesh] = {}
        self.textures = NewTextures(old, new, report)
        self._wrappers: dict[str, str] = {}
        found = engine_meshes(old)
        self.of = {path: self._carried(mesh, found[path]) for path, mesh in old.meshes.items()}
        """Each new mesh, by its old path."""

    def morphed(self, mesh: SourceMesh, weights: Mapping[str, float]) -> NewMesh:
        """Return the file that has a mesh with some morph weights in place of its defaults."""
        new, key = self.of[mesh.path], (mesh.path, frozenset(weights.items()))
        if weights and key not in self._morphed:
            path = self._new.claim(f"{_stem(new.path)}_{shape_label(weights)}", ".fbx")
            shape = ", ".join(f"{name!r} at {weight:g}" for name, weight in weights.items())
            self._report.add("change", mesh.path, f"also saved as {path}, with {shape} in its vertices")
            self._write(path, new.asset, weights)
            self._morphed[key] = new._replace(path=path)
        return self._morphed.get(key, new)

    def attachable(self, mesh: SourceMesh, weights: Mapping[str, float]) -> str:
        """Return the path to attach: the mesh's own, or a new description's if the engine needs one."""
        new = self.morphed(mesh, weights)
        if new.path not in self._wrappers:
            self._wrappers[new.path] = new.path
            if reason := "it has clips" if new.asset.clips else extent_fault(mesh, self._settings.engine):
                path = self._new.claim(f"{_stem(new.path)}_attached", ".fo3d")
                line = f"Model {posixpath.basename(new.path)}\n"
                self._wrappers[new.path] = self._new.put(path, line.encode())
                self._report.add("change", mesh.path, f"attached through {path}, since {reason}")
        return self._wrappers[new.path]

    def clip_file(self, model: ResolvedDescription, body: SourceMesh, source: SourceMesh) -> NewMesh:
        """Return the file from which a model is to take the clips that it took from `source`."""
        new, stepped = self.of[source.path], NO_INTERPOLATION in model.description.flags
        retargeting = model.clip_files[source.path] if model.is_retargeted(source) else None
        chosen = [new.asset.clips[clip.name] for _, mesh, clip in model.selected if mesh is source]
        fits = source is body or (
            not copied_bones(body.asset.skeleton)  # the engine would not give the copies any keys
            and _plays_as_it_is(chosen, new.asset, self.of[body.path].asset)
        )
        if (
            fits
            and not retargeting
            and not (stepped and (new.rewritten or not all(map(has_one_timeline, chosen))))
        ):
            return new
        key = body.path, source.path, stepped, bool(retargeting)
        if key not in self._fitted:
            file = _retargeted(retargeting) if retargeting else self._assets[source.path]
            self._fitted[key] = self._fit(body, source, file, stepped)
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
            self._new.files[path] = partial(write_fbx, without_morphs(asset, {}))
            self._report.add("change", mesh.path, f"its shapes are also in {path}, unsplit, for Cut")
            self._shapes[mesh.path] = NewMesh(path, asset, parts, rewritten=True)
        return self._shapes[mesh.path]

    def _carried(self, mesh: SourceMesh, found: SourceMesh) -> NewMesh:
        """Add a mesh to the new tree. `found` is the same file, as the engine would read it."""
        asset, changes = self._assets[mesh.path], [*differences(mesh.read, found.read)]
        if gained := [name for name in asset.skeleton.index if name not in mesh.asset.skeleton.index]:
            changes.append(f"it gained {', '.join(map(repr, gained))}, as other files of its rig have")
        changes += ["it holds names that were quoted, and have changed"] * (mesh.path in self._renamed)
        changes += surface_changes(mesh.asset)
        if shaped := [t.name for drawable in asset.drawables for t in drawable.morphs if t.weight]:
            changes.append(f"its vertices now have the default weights of {listed(map(repr, shaped))}")
        for loss in (*surface_losses(mesh.asset), *morph_losses(mesh.read)):
            self._report.add("loss", mesh.path, loss)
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
        asset = replace(asset, clips=clips.accepted(asset.clips, use.clips, say))
        asset, parts = self._repaired(asset, mesh, say)
        self._write(path, asset, {})
        self._report_reading(mesh)
        return NewMesh(path, asset, parts, rewritten=True)

    def _write(self, path: str, asset: Asset, weights: Mapping[str, float]) -> None:
        asset = self.textures.textured(without_morphs(asset, weights), posixpath.dirname(path))
        self._new.files[path] = partial(write_fbx, asset, for_engine=True)

    def _repaired(self, asset: Asset, mesh: SourceMesh, say: nodes.Say) -> tuple[Asset, Parts]:
        plain = {name: replace(clip, visibility={}) for name, clip in asset.clips.items()}
        asset = replace(asset, clips=plain, images={}, visible={}, mesh_groups={})
        asset = nodes.plain_nodes(asset, _stem(posixpath.basename(mesh.path)).replace("-", "_"), say)
        asset, parts = separated(asset, self._uses[mesh.path], self._settings.limits.bones, say)
        return nodes.unmirrored(asset, say, meets_cut=self._uses[mesh.path].meets_cut), parts

    def _fit(self, body: SourceMesh, source: SourceMesh, file: Asset, stepped: bool) -> NewMesh:
        """Add a file that holds only the clips of `source`, which `file` has, on the nodes of `body`."""
        asset = self._assets[body.path]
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

    def _report_reading(self, mesh: SourceMesh) -> None:
        def add(kind: Kind, message: str) -> None:
            self._report.add(kind, mesh.path, message)

        folder = posixpath.dirname(mesh.path)
        for note in mesh.read.notes:
            add("loss" if is_loss(note.code) else "change", note.message)
        for name, (wanted, key) in mesh.textures.items():
            if key is None:
                add("loss", f"its texture {wanted} does not exist, so it is no longer named")
            elif (path := self.textures.copies.get((key, folder))) and path != posixpath.join(folder, name):
                add("change", f"its texture {name} is now named {posixpath.basename(path)}")
        most = self._settings.limits.bones_per_vertex
        if any(drawable.weights[:, most:].any() for drawable in mesh.read.drawables):
            add("loss", f"each vertex keeps only its {most} heaviest weights, as it would in the engine")
        if mesh.read.visible or any(clip.visibility for clip in mesh.read.clips.values()):
            add("loss", "the engine has no node visibility, so every node now shows")


def _unsaid(_: str) -> None:
    """Ignore a change that has been reported already."""


def _retargeted(file: ClipFile) -> Asset:
    """Return a file's clips on the model's skeleton, under the names that they have in the file."""
    made = retargeted(file.bones, file.mesh.path)
    return replace(
        made, clips={name: replace(clip, name=name, curves=()) for name, clip in made.clips.items()}
    )


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0]


def _plays_as_it_is(chosen: list[Clip], file: Asset, body: Asset) -> bool:
    """Return whether the engine, which fits no clip to a model, plays these clips of a file as Sprue does."""
    rig, above = RigBuilder(body.skeleton), wrappers(body)
    for clip in chosen:
        rig.match(clip, file.skeleton)
    return not rig.conflicts and all(fitted(c, file.skeleton, body.skeleton, above)[0] is c for c in chosen)
