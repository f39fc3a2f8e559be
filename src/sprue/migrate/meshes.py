"""Converts mesh files to what the engine accepts."""

import posixpath
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from sprue.assets import Asset, Clip, Drawable, Material
from sprue.baking.drawables import by_depth
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.animations import NO_INTERPOLATION
from sprue.baking.rules.attachments import extent_fault
from sprue.baking.rules.registry import MESH_RULES
from sprue.baking.source_mesh import SourceMesh
from sprue.clipops.copied_bones import copied_bones
from sprue.clipops.engine_keys import has_one_timeline
from sprue.clipops.rewrap import rewrapped
from sprue.core.rules import RULES
from sprue.core.tree import suffix
from sprue.formats.fbx_writer import fbx_losses, write_fbx
from sprue.meshops.rest_limits import is_refused
from sprue.meshops.weights import wrappers
from sprue.migrate import clips, nodes
from sprue.migrate.engine_reading import differences, engine_meshes, idle_scales
from sprue.migrate.new_tree import NewTree
from sprue.migrate.old_tree import OldTree
from sprue.migrate.parts import Parts, separated
from sprue.migrate.report import Kind, Report
from sprue.migrate.uses import uses_of
from sprue.model.rig import RigBuilder

_LOSING = ("-dropped", "-missing", "-garbled", "-unreadable", "-lines", "-extra", "-quaternion")
"""The endings of the codes by which a reader notes that it left something out."""
_SHOWN_OTHERWISE = ("mesh-groups-merged", "mesh-name-garbled", "skin-bone-missing", "texture-not-imported")
"""The codes of what the engine bakes, but with other names, weights or textures."""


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
        self._drawn = {p for d in old.definitions.values() for p in (d.mesh, *(k.child for k in d.links))}
        self._fitted: dict[tuple[str, str, bool], NewMesh] = {}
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
        for joint in idle_scales(chosen, new.asset.skeleton, self.of[body.path].asset.skeleton):
            message = (
                f"its clips scale {joint!r}, which moves that joint's children but no face of {body.path}"
            )
            self._report.add("warning", source.path, f"{message}; key that scale in the model's own file too")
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

    def _carried(self, mesh: SourceMesh, found: SourceMesh) -> NewMesh:
        """Add a mesh to the new tree. `found` is the same file, as the engine would read it."""
        changes = [*differences(mesh.read, found.read)]
        if not changes and all(map(self._suits_engine, dict.fromkeys((mesh, found)))):
            parts = {name: [name] for name in mesh.drawables}
            return NewMesh(self._new.copy(mesh.path), mesh.asset, parts, rewritten=False)
        path = self._new.place(mesh.path)
        path = path if suffix(path) == ".fbx" else self._new.claim(_stem(path), ".fbx")
        say = partial(self._report.add, "change", mesh.path)
        say(f"written as binary FBX, to {path}")
        for change in changes:
            say(change)
        self._report_reading(mesh)
        asset = replace(
            mesh.asset, clips=clips.with_length(mesh.asset.clips, self._uses[mesh.path].clips, say)
        )
        asset, parts = self._repaired(asset, mesh, say)
        asset = replace(asset, drawables=tuple(self._textured(d, path) for d in asset.drawables))
        self._new.files[path] = partial(write_fbx, asset, for_engine=True)
        return NewMesh(path, asset, parts, rewritten=True)

    def _repaired(self, asset: Asset, mesh: SourceMesh, say: nodes.Say) -> tuple[Asset, Parts]:
        plain = {name: replace(clip, visibility={}) for name, clip in asset.clips.items()}
        asset = replace(asset, clips=plain, images={}, visible={}, mesh_groups={})
        if self._uses[mesh.path].cuts and mesh.path not in self._drawn:
            asset = replace(asset, drawables=tuple(map(_as_cut_shape, asset.drawables)))
        asset = nodes.plain_nodes(asset, _stem(posixpath.basename(mesh.path)).replace("-", "_"), say)
        asset, parts = separated(asset, self._uses[mesh.path], self._settings.limits.bones, say)
        return nodes.unmirrored(asset, say), parts

    def _fit(self, body: SourceMesh, source: SourceMesh, stepped: bool) -> NewMesh:
        """Add a file that holds only the clips of `source`, on the nodes of `body`."""
        rig = RigBuilder(body.asset.skeleton)
        taken = clips.with_length(source.asset.clips, self._uses[source.path].clips, _unsaid)
        if source is not body:
            skeletons = source.asset.skeleton, body.asset.skeleton, body.rigging.wrappers
            taken = {name: rig.adopt(*rewrapped(clip, *skeletons)) for name, clip in taken.items()}
        asset = replace(body.asset, skeleton=rig.build(), clips=taken)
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

    def _suits_engine(self, mesh: SourceMesh) -> bool:
        read, folder = mesh.read, posixpath.dirname(mesh.path)
        checks = [check for role in ("file", "skeleton", "clips") for check in MESH_RULES[role]]
        codes = [note.code for note in read.notes] + [code for code, check in checks if any(check(mesh))]
        if any(RULES[code].fonline == "error" or code in _SHOWN_OTHERWISE for code in codes):
            return False
        materials = {material for drawable in read.drawables for material in drawable.materials}
        if suffix(mesh.path) == ".obj" and any(m.texture or m.color != Material().color for m in materials):
            return False  # the engine reads no .mtl
        return not (
            any(drawable.triangle_materials.any() for drawable in read.drawables)
            or self._uses[mesh.path].hyphenated
            or not all(clips.suits_engine(read.clips[name]) for name in self._uses[mesh.path].clips)
            or is_refused(read.skeleton).any()
            or (mesh.asset.skeleton, mesh.asset.clips) != (read.skeleton, read.clips)  # by [convert]
            or any(
                key is None or self._new.texture(key, folder) != posixpath.join(folder, _last_step(name))
                for name, (_, key) in mesh.textures.items()
            )
        )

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


def _as_cut_shape(drawable: Drawable) -> Drawable:
    """Drop a geometric transform, which a `Cut` ignores, so that it is not worked into the vertices."""
    return replace(drawable, offsets=np.eye(4)[None]) if drawable.is_rigid else drawable


def _unsaid(_: str) -> None:
    """Ignore a change that has been reported already."""


def _stem(path: str) -> str:
    return posixpath.splitext(path)[0]


def _last_step(name: str) -> str:
    return name.replace("\\", "/").rpartition("/")[2]


def _plays_as_it_is(chosen: list[Clip], file: Asset, body: Asset) -> bool:
    """Return whether the engine, which fits no clip to a model, plays these clips of a file as Sprue does."""
    rig, above = RigBuilder(body.skeleton), wrappers(body)
    for clip in chosen:
        rig.match(clip, file.skeleton)
    return not rig.conflicts and all(
        rewrapped(c, file.skeleton, body.skeleton, above)[0] is c for c in chosen
    )
