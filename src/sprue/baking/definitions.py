"""Builds a `Definition` from a resolved description, leaving out whatever is faulty but tolerated."""

from typing import Any, TypeVar

from msgspec.structs import replace

from sprue.baking.parents import plain_reference
from sprue.baking.resolved import ResolvedDescription, child_source
from sprue.baking.rules.animations import NO_INTERPOLATION, events_name_clips
from sprue.baking.rules.retargeting import clip_files_can_be_mapped, clips_lines_name_clips
from sprue.baking.sidecars import declared_sidecar
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Source
from sprue.core.tree import OUTSIDE_HINT
from sprue.fo3d import NO_LAYER
from sprue.fo3d.subsets import selector_name
from sprue.model import (
    Anim,
    ClipEvent,
    Cut,
    Definition,
    DisabledMesh,
    Link,
    Override,
    Tint,
    VisibilitySidecar,
)
from sprue.model.definition import Skipped

Selecting = TypeVar("Selecting", Override, Tint, DisabledMesh)


def define(model: ResolvedDescription, mesh: SourceMesh) -> Definition:
    """Build the `Definition` of a description that has no errors. `mesh` is its model file."""
    description, links = model.description, _Links(model, mesh)
    default = links.baked(description.default)
    kept = [baked for link in description.links if (baked := links.child(link))]
    declared = declared_sidecar(model)
    sidecar = declared.content if declared else None
    speeds = {pair: speed.value for pair, speed in description.speeds.items()}
    rotation_bone = description.rotation_bone.text if description.rotation_bone else ""
    fast_bones = (mesh.nodes.get(word.text) for word in description.fast_transition_bones)
    return Definition(
        model.path,
        mesh.path,
        default,
        tuple(kept),
        anims=tuple(
            Anim(pair, mapped.ref, mapped.line.source, mapped.line.reversed, speeds.get(pair, 1.0))
            for pair, mapped in model.mapped.items()
        ),
        layer_overrides=description.layer_overrides,
        state_aliases={origin: alias.to for origin, alias in description.state_aliases.items()},
        action_aliases={origin: alias.to for origin, alias in description.action_aliases.items()},
        rotation_bone=mesh.nodes.get(rotation_bone, ""),
        fast_transition_bones=tuple(dict.fromkeys(filter(None, fast_bones))),
        shadow="DisableShadow" not in description.flags,
        interpolate=NO_INTERPOLATION not in description.flags,
        backward="DisableBackwardAnim" not in description.flags,
        sidecar=sidecar if isinstance(sidecar, VisibilitySidecar) else None,
        exact_hierarchy=model.settings.flags.exact_hierarchy and bool(model.mapped),
        engine_sampling=model.settings.flags.engine_sampling and bool(model.mapped),
        skipped=(*_absent_textures(mesh), *_unplayable(model), *links.skipped),
        retargets=tuple(file.recipe for file in model.clip_files.values() if file.bones.is_usable),
        events=tuple(ClipEvent(line.clip.text, line.name, line.phase) for line in description.events),
    )


def _unplayable(model: ResolvedDescription) -> list[Skipped]:
    """Note the `Clips` and `Event` lines without clips, which only some dialects and settings let pass."""
    faults = (*clips_lines_name_clips(model), *clip_files_can_be_mapped(model), *events_name_clips(model))
    return [Skipped(0, 0, fault.source, fault.message) for fault in faults]


def _absent_textures(mesh: SourceMesh) -> list[Skipped]:
    absent = (wanted for wanted, key in mesh.textures.values() if key is None)
    messages = [f"the texture {_absence(mesh, wanted)}" for wanted in absent]
    guesses = mesh.guesses if mesh.settings.severity("texture-guessed") != "off" else []
    return [Skipped(0, 0, mesh.source, message) for message in messages + guesses]


def _absence(mesh: SourceMesh, path: str) -> str:
    tree = mesh.lookup.tree
    return f"{path} {tree.absence(path)}" + (f": {OUTSIDE_HINT}" if tree.excludes(path) else "")


class _Links:
    """Gives links true paths, and notes what it has to leave out."""

    def __init__(self, model: ResolvedDescription, mesh: SourceMesh) -> None:
        self._model, self._mesh = model, mesh
        self.skipped: list[Skipped] = []

    def child(self, link: Link) -> Link | None:
        """Return a layer's link in its baked form, or `None` if it cannot work."""
        if link.layer == NO_LAYER:
            return None
        if link.kind == "root":
            return self.baked(link, bone="")
        attaches = link.kind == "attach"
        path = self._model.find(link.child) if attaches else self._model.particles(link)
        if path is None:
            self._skip(link, child_source(link), _absence(self._mesh, link.child))
        elif link.bone and link.bone not in self._mesh.nodes:
            self._skip(
                link, link.set_by["Link"][-1], f"no bone {link.bone!r} in {self._mesh.path}, for {path}"
            )
        else:
            link = link if attaches else replace(link, overrides=(), cuts=(), tints=(), morphs=(), covers=())
            return self.baked(link, child=path, bone=self._mesh.nodes.get(link.bone, ""))
        return None

    def baked(self, link: Link, **changes: Any) -> Link:
        """Return a link with `changes` applied, and with only those of its modifiers that work."""
        if link.overrides:
            working = filter(None, (self._override(link, item) for item in self._named(link, link.overrides)))
            changes["overrides"] = tuple(working)
        if link.tints:
            named = self._named(link, link.tints)
            changes["tints"] = tuple(tint for tint in named if self._has_drawable(link, tint, "a Tint"))
        if link.disabled_meshes:
            changes["disabled_meshes"] = self._named(link, link.disabled_meshes)
        if link.cuts:
            changes["cuts"] = tuple(filter(None, (self._cut(link, cut) for cut in link.cuts)))
        return replace(link, speed=max(link.speed, 0.0), **changes)

    def _named(self, link: Link, items: tuple[Selecting, ...]) -> tuple[Selecting, ...]:
        """Replace each item that selects by number with one item for each drawable that it selects."""
        selected = self._model.selected_on
        return tuple(replace(item, mesh=name) for item in items for name in selected(link, item.mesh))

    def _has_drawable(self, link: Link, item: Override | Tint, what: str) -> bool:
        """Return whether the `Mesh` of a line selects anything, and if not, note that the line is skipped."""
        unverified = item.mesh and link.source not in self._model.settled
        target = self._model.target(link) if unverified else None
        if target and item.mesh not in target.drawables:
            self._skip(link, item.source, f"no {selector_name(item.mesh)} in {target.path}, for {what}")
            return False
        return True

    def _override(self, link: Link, override: Override) -> Override | None:
        what = "effect" if override.slot is None else "texture"
        if not self._has_drawable(link, override, f"the {what} {override.name}"):
            return None
        if not override.from_parent:
            wanted = self._model.material_path(link, override)
            if found := wanted and self._model.find(wanted):
                return replace(override, name=found)
            fault = f"the {what} {_absence(self._mesh, wanted or override.name)}"
        elif link.kind == "attach" and (name := plain_reference(self._mesh, override)):
            return replace(override, name=name)
        else:
            fault = f"{override.name} names no drawable of a parent"
        self._skip(link, override.source, fault)
        return None

    def _cut(self, link: Link, cut: Cut) -> Cut | None:
        mesh = self._model.open(cut.file)
        known = mesh.drawables if mesh else {}
        named = (name for shape in cut.shapes for name in ([shape] if shape else known))
        unskin_shape = cut.unskin_shape or None  # a shape may have no name
        shapes = tuple(name for name in dict.fromkeys(named) if name in known and name != unskin_shape)
        target = self._model.target(link) if cut.bone1 else None
        bones = [target.nodes.get(bone, "") if target else "" for bone in (cut.bone1, cut.bone2)]
        unskins = all(bones) and cut.unskin_shape in ("", *known)
        if mesh is None or not cut.layers or not (shapes or unskins):
            self._skip(link, cut.source, f"the cut with {cut.file} has no file, shapes or layers")
            return None
        if unskins:
            return replace(cut, file=mesh.path, shapes=shapes, bone1=bones[0], bone2=bones[1])
        return Cut(mesh.path, cut.layers, shapes, cut.source)

    def _skip(self, link: Link, source: Source, message: str) -> None:
        self.skipped.append(Skipped(link.layer, link.value, source, message))
