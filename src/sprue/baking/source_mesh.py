"""A mesh file, as it was read and as it is baked."""

import os
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from string import whitespace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sprue.assets import Asset, Clip, Drawable, Material, Note
from sprue.baking import drawables
from sprue.baking.lookup import AUTHORING_IMAGES, ImageFault, Lookup, image_fault, texture_paths
from sprue.baking.rigging import Rigging
from sprue.clipops.retime import trimmed
from sprue.core.arrays import Doubles
from sprue.core.diagnostics import Source
from sprue.core.settings import Settings
from sprue.core.tree import suffix
from sprue.fo3d.quoting import needs_quotes
from sprue.fo3d.subsets import Subset
from sprue.fo3d.words import CodedFinding, ascii_lower
from sprue.meshops.convert import convert
from sprue.meshops.select import with_heaviest_weights, with_material
from sprue.meshops.unscale import without_scale
from sprue.retargeting import BoneMap

BASE_CLIP = "Base"


class Texture(NamedTuple):
    """Where a texture that a mesh file names was found."""

    wanted: str
    """The path that the texture's name stands for."""
    key: str | None
    """The true path, `mesh#name` for an embedded image, or `None` if it is missing."""


class SourceMesh:
    """A mesh file with what the rules ask about it. Each answer is worked out once, on first use."""

    def __init__(
        self, path: str, read: Asset, files: Iterable[str], settings: Settings, lookup: Lookup
    ) -> None:
        if suffix(path) == ".vrm":  # version 0.x faces -Z, and every model faces +Z
            read = convert(read, y_up=True)
        self.path, self.read, self.settings, self.lookup = path, read, settings, lookup
        self.source = Source(path)
        self.sources = frozenset([path, *files])
        """The file and its side files, such as buffers."""
        self.files = set(self.sources)
        """The `sources`, and every place where one of the file's textures was sought."""
        self.guesses: list[str] = []
        """A message for each texture whose file was guessed, from another folder or extension."""
        shown = [material for drawable in read.drawables for material in self._shown(drawable)]
        names = dict.fromkeys(key for material in shown for key in material.texture_keys())
        self.textures = {name: self._find_texture(name) for name in names}
        """The textures of the materials that show, by their names in the file."""
        colors = {material.texture for material in shown}
        self.color_maps = {name: texture for name, texture in self.textures.items() if name in colors}
        """Those of the `textures` that give a base colour. A fault of any other is only a warning."""
        self.faults: dict[str, list[CodedFinding]] = {}
        """What the rules about meshes have found, by code."""
        self.bone_maps: WeakKeyDictionary[SourceMesh, BoneMap] = WeakKeyDictionary()
        """How the joints of each file of clips pair with this mesh's."""
        self.skin_showing: WeakKeyDictionary[SourceMesh, dict[Hashable, float]] = WeakKeyDictionary()
        """The area of this mesh that sticks out of each garment, by the drawables of both that show."""

    @cached_property
    def asset(self) -> Asset:
        """The baked asset, as `Resources.asset` promises it."""
        wanted = self.settings.convert
        asset = convert(self.read, metres=wanted.metres, y_up=wanted.y_up)
        if wanted.metres:
            asset = without_scale(asset)
        if wanted.trim_clips:
            asset = replace(asset, clips={name: trimmed(clip) for name, clip in asset.clips.items()})
        parts = [self._baked(drawable) for drawable in asset.drawables]
        if self._has_material_parts:
            parts = [part for drawable in parts for part in drawables.material_parts(drawable)]
        notes = (
            *asset.notes,
            *drawables.lost_weights(asset.drawables, self.settings.limits.bones_per_vertex),
            *self._missing_textures(),
        )
        return replace(asset, drawables=tuple(drawables.by_depth(parts, asset.skeleton)), notes=notes)

    @cached_property
    def drawables(self) -> dict[str, Drawable]:
        """The first baked drawable of each name, in order."""
        found: dict[str, Drawable] = {}
        for drawable in self.asset.drawables:
            found.setdefault(drawable.name, drawable)
        return found

    @cached_property
    def nodes(self) -> dict[str, str]:
        """The joint's own name for each name that a description may give a node or a material part."""
        names = self.read.skeleton.names
        parts = {name: names[drawable.joint] for name, drawable in self.drawables.items()}
        return {name: joint for name, joint in parts.items() if joint} | {
            name: name for name in names if name
        }

    @cached_property
    def splittable_nodes(self) -> frozenset[str]:
        """The names of those nodes and drawables that a list must quote."""
        return frozenset(name for name in (*self.nodes, *self.drawables) if needs_quotes(name, in_list=True))

    @cached_property
    def splittable_clips(self) -> frozenset[str]:
        """The names, in lower case, of those clips that a description must quote."""
        return frozenset(name.lower() for name in self.read.clips if needs_quotes(name))

    @cached_property
    def rigging(self) -> Rigging:
        """The weights, wrappers and scales of the baked asset's joints."""
        return Rigging(self.asset)

    @cached_property
    def box(self) -> Doubles:
        """The exact (2, 3) box of the rest pose."""
        return self.asset.bounds()

    @cached_property
    def size(self) -> float:
        """The longest side of the mesh's box."""
        return float(np.ptp(self.box, axis=0).max())

    @cached_property
    def image_faults(self) -> list[tuple[str, ImageFault]]:
        """The fault of each texture that has one, after the path of the file that holds it."""
        faults = []
        for name, (_, key) in self.textures.items():
            if key == f"{self.path}#{name}":
                path, fault = self.path, image_fault(partial(self.read.images.__getitem__, name), key)
            else:
                path, fault = key or "", self.lookup.image_fault(key) if key else None
            if fault and name in self.color_maps:
                faults.append((path, fault))
            elif fault and fault.code in ("texture-unreadable", "texture-undrawable"):
                faults.append((path, fault._replace(code="texture-unreadable")))
        return faults

    def selected(self, selector: str) -> list[str]:
        """Return the drawables that a `Mesh` or `DisableMesh` selects: one by name, or old ones by number."""
        subset = None if selector in self.drawables else Subset.parse(selector)
        if (name := subset.name or selector if subset else selector) in self.drawables:  # even a number
            return [name]
        return [entry[0] for entry in self._numbered if subset.covers(*entry[1:])] if subset else []

    def clip(self, name: str) -> Clip | None:
        """Return the clip that an `Anim` means. `Base` is the first, and letter case only breaks ties."""
        clips = self.asset.clips
        exact = next(iter(clips), "") if name == BASE_CLIP else name
        return clips.get(exact if exact in clips else self._folded_clips.get(self.folded(name), name))

    def folded(self, clip: str) -> str:
        """Return a clip's name without the letter case that the dialect ignores."""
        return ascii_lower(clip) if self.settings.flags.ascii_clip_case else clip.lower()

    @cached_property
    def _folded_clips(self) -> dict[str, str]:
        return {self.folded(name): name for name in reversed(list(self.read.clips))}

    @property
    def _has_material_parts(self) -> bool:
        return self.settings.flags.material_parts and suffix(self.path) == ".x"

    @cached_property
    def _numbered(self) -> list[tuple[str, int, list[int], list[int]]]:
        """Each named, baked drawable, with the numbers of its mesh, its materials and its mesh's."""
        found = []
        for mesh, drawable in enumerate(self.read.drawables):
            used = drawable.used_materials
            parts = [[material] for material in used] if self._has_material_parts else [used]
            found += [(drawables.part_name(drawable, n), mesh, part, used) for n, part in enumerate(parts, 1)]
        return [entry for entry in found if entry[0]]

    def _shown(self, drawable: Drawable) -> list[Material]:
        """Return the materials that show. The engine takes a node's first, and never reads an OBJ's."""
        if self.settings.flags.first_material_only:
            return [Material() if suffix(self.path) == ".obj" else drawable.materials[0]]
        if len(drawable.materials) == 1:
            return [drawable.materials[0]]
        return drawable.shown_materials

    def _missing_textures(self) -> Iterator[Note]:
        for name, (wanted, key) in self.textures.items():
            if key is None:
                code = "model-texture-missing" if name in self.color_maps else "mesh-texture-missing"
                yield Note(code, f"the texture {wanted} was not found", "`sprue check` says where it may be")

    def _find_texture(self, name: str) -> Texture:
        strict = self.settings.flags.textures_beside_mesh
        named = self._named_texture(name, strict)
        if strict or (named.key and suffix(name) not in AUTHORING_IMAGES):
            return named
        for path, guessed in self.lookup.likely_paths(self.path, name):
            if key := self._find(path):
                if guessed:
                    self.guesses.append(f"{key} stands in for the texture {name}, which {self.path} names")
                return Texture(key if guessed else path, key)
        place = None if named.key else self.lookup.on_this_disk(name)
        withheld = place and self.lookup.tree.excludes(place) and os.path.isfile(name)  # noqa: PTH113 (it never raises)
        return Texture(place, None) if place and withheld else named

    def _named_texture(self, name: str, strict: bool) -> Texture:
        if name in self.read.images and not strict:
            return Texture(f"{self.path}#{name}", f"{self.path}#{name}")
        # The engine trims the whole path, so blanks before a name go only at the root.
        places = [p.strip(whitespace) if strict else p for p in texture_paths(self.path, name, strict=strict)]
        old = [self.lookup.old_texture_path(name)] if self.settings.flags.resource_folders else []
        wanted = next(filter(self._find, old + places), places[0])
        return Texture(wanted, self.lookup.find(wanted))

    def _find(self, path: str) -> str | None:
        """Return the true path of a file, and record the dependency."""
        found = self.lookup.find(path)
        self.files |= {path, found or path}
        return found

    def _baked(self, drawable: Drawable) -> Drawable:
        if self.settings.flags.first_material_only:
            drawable = with_material(drawable, self._shown(drawable)[0])
        if any(material.maps for material in drawable.materials):
            drawable = replace(drawable, materials=tuple(map(self._with_key, drawable.materials)))
        return with_heaviest_weights(drawable, self.settings.limits.bones_per_vertex)

    def _with_key(self, material: Material) -> Material:
        return material.with_keys(lambda name: self.textures[name].key if name in self.textures else None)
