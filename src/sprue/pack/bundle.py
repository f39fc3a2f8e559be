"""The part of a tree that one job needs, baked in memory, for a process that cannot see the tree."""

from functools import partial

import msgspec

from sprue.assets import Asset
from sprue.core.arrays import Pixels
from sprue.core.settings import Settings
from sprue.model import Bounds, Definition, Model, Resources
from sprue.pack.assets import pack_asset
from sprue.pack.derived import DerivedResults, packs_of
from sprue.pack.manifest import Manifest
from sprue.pack.models import pack_model
from sprue.pack.resources import BakedResources
from sprue.pack.store import stored_name


class Bundle(msgspec.Struct, frozen=True):
    """A baked tree without a folder."""

    manifest: bytes
    stored: dict[str, bytes]

    def open(self) -> BakedResources:
        """Return the bundle as resources."""
        return BakedResources(Manifest.decode(self.manifest), self.stored.__getitem__)


class Bundler:
    """Implements `model.Resources` on top of other resources, and records what it is asked for."""

    def __init__(self, resources: Resources, settings: Settings) -> None:
        self._resources = resources
        self.settings = settings
        self.tree = resources.tree
        self.derived = DerivedResults(resources.derived)
        """Passes each recipe on, and takes its result along."""
        self._models: dict[str, Model] = {}
        self._assets: dict[str, Asset] = {}
        self._files: set[str] = set()

    def model(self, path: str) -> Model:
        """Return the model of a description or a mesh file, and take it along with its meshes."""
        model = self._resources.model(path)
        if model.path not in self._models:
            self._models[model.path] = model
            self.add_meshes(model)
        return model

    def add_meshes(self, model: Model) -> None:
        """Take along the mesh and the clip files of a model, which itself may be in no file."""
        self._assets[model.definition.mesh] = model.mesh
        for ref in model.definition.clip_refs:
            self.asset(ref.file)
        for recipe in model.definition.retargets:
            self.derived(recipe, partial(recipe.make, self._resources.asset))

    def asset(self, path: str) -> Asset:
        """Return a mesh file, and take it along."""
        asset = self._assets[self.tree.find(path) or path] = self._resources.asset(path)
        return asset

    def texture(self, key: str) -> Pixels:
        """Return (height, width, 4) RGBA pixels, and take their file along."""
        self.carry(key)
        return self._resources.texture(key)

    def bounds(self, model: Model) -> Bounds:
        """Return the boxes of a model, which are not bundled."""
        return self._resources.bounds(model)

    def carry(self, path: str) -> None:
        """Take a file along as it is. The key of an embedded image is ignored, since its mesh has it."""
        if path not in self._files and (found := self.tree.find(path)):
            self._files.add(found)

    def bundle(self) -> Bundle:
        """Pack every model, mesh and file that was asked for."""
        stored: dict[str, bytes] = {}

        def add(data: bytes, extension: str = ".pack") -> str:
            stored[name := stored_name(data, extension)] = data
            return name

        dialect, manifest = self.settings.dialect, Manifest(settings=self.settings)
        for path, model in sorted(self._models.items()):
            if model.definition != Definition.bare(path):
                manifest.models[path] = add(pack_model(model.definition, {}, dialect))
        for path, asset in sorted(self._assets.items()):
            manifest.meshes[path] = add(pack_asset(asset, dialect))
        for path in sorted(self._files):
            manifest.files[path] = add(self.tree.read(path), ".bin")
        manifest.derived.update(
            {key: add(data) for key, data in packs_of(self.derived.known, dialect).items()}
        )
        return Bundle(manifest.encode(), stored)
