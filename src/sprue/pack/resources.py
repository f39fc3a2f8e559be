"""The resources of a baked tree, under the resource paths of its source."""

from collections.abc import Callable, Mapping
from pathlib import Path
from weakref import WeakKeyDictionary

from sprue.assets import Asset
from sprue.core.arrays import Pixels
from sprue.core.damage import MalformedError, damage_in
from sprue.core.digests import digest
from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.core.tree import MemoryTree, Tree
from sprue.formats.images import decode_image
from sprue.model import Definition, Model
from sprue.model.bounds import MeasuredBounds
from sprue.model.recipes import Derived, Recipe
from sprue.model.resources import image_bytes
from sprue.pack.assets import unpack_asset
from sprue.pack.container import Buffer, load
from sprue.pack.derived import DerivedResults, recipe_key, unpack_derived
from sprue.pack.manifest import DATA_FOLDER, Fault, Manifest
from sprue.pack.models import check_ranges, unpack_model


class BakedResources:
    """Implements `model.Resources`. Each pack is opened and checked when it is first needed."""

    def __init__(self, manifest: Manifest, fetch: Callable[[str], Buffer]) -> None:
        """Open a manifest. `fetch` returns the bytes of one of its stored files."""
        self.manifest = manifest
        self.settings: Settings = manifest.settings
        self._fetch = fetch
        self.tree: Tree = _BakedTree(manifest, fetch)
        self.derived = DerivedResults(self._stored)
        self._models: dict[str, Model] = {}
        self._assets: dict[str, Asset] = {}
        self._textures: dict[str, Pixels] = {}
        self._bounds: WeakKeyDictionary[Model, MeasuredBounds] = WeakKeyDictionary()

    @classmethod
    def in_folder(cls, manifest: Manifest, folder: Path) -> "BakedResources":
        """Open a manifest whose stored files lie under a folder."""
        return cls(manifest, lambda name: load(folder / DATA_FOLDER / name))

    def model(self, path: str) -> Model:
        """Return the model of a description or a bare mesh file."""
        path = self._true(path)
        if path not in self._models:
            if path in self.manifest.meshes and path not in self.manifest.models:
                definition, boxes = Definition.bare(path), None
            else:
                data, name = self._pack(self.manifest.models, path, "a description or a mesh file")
                definition, boxes = unpack_model(data, name)
                with damage_in(name):
                    if definition.path != path:
                        raise MalformedError(f"it holds {definition.path}")
                    check_ranges(definition, self.settings.limits)
            model = self._models[path] = Model(definition, self.asset, self.derived)
            self._bounds[model] = MeasuredBounds(model, self, boxes)
        return self._models[path]

    def asset(self, path: str) -> Asset:
        """Return a mesh file as it was baked."""
        path = self._true(path)
        if path not in self._assets:
            data, name = self._pack(self.manifest.meshes, path, "a mesh file")
            asset = unpack_asset(data, name)
            with damage_in(name):
                if any(d.weights.shape[1] > self.settings.limits.bones_per_vertex for d in asset.drawables):
                    raise MalformedError("a vertex has more influences than the settings allow")
            self._assets[path] = asset
        return self._assets[path]

    def texture(self, key: str) -> Pixels:
        """Return read-only (height, width, 4) RGBA pixels, by resource path or as `mesh#name`."""
        if key not in self._textures:
            self._textures[key] = decode_image(image_bytes(self, key), key)
            self._textures[key].flags.writeable = False
        return self._textures[key]

    def bounds(self, model: Model) -> MeasuredBounds:
        """Return the boxes of a model. Those that were not baked are measured on demand."""
        if model not in self._bounds:
            self._bounds[model] = MeasuredBounds(model, self)
        return self._bounds[model]

    def _stored(self, recipe: Recipe, make: Callable[[], Derived]) -> Derived:
        """Return a baked result. One that no bake foresees, as for an Entity's mesh, is made now."""
        stored = self.manifest.derived.get(recipe_key(recipe))
        return unpack_derived(self._fetch(stored), _label(recipe.files[0], stored)) if stored else make()

    def _true(self, path: str) -> str:
        return self.tree.find(path) or path

    def _pack(self, entries: Mapping[str, str | Fault], path: str, what: str) -> tuple[Buffer, str]:
        entry = entries.get(path)
        if isinstance(entry, Fault):
            raise entry.error()
        if entry is None and self.tree.exists(path):
            raise SprueError(f"{path} is not {what}")
        if entry is None:
            raise SprueError(f"{path} does not exist in this baked tree", self.tree.hint(path))
        return self._fetch(entry), _label(path, entry)


class _BakedTree(MemoryTree):
    """The bytes behind each resource path: a file as it was in the source, or else a pack."""

    def __init__(self, manifest: Manifest, fetch: Callable[[str], Buffer]) -> None:
        self._stored, self._fetch = manifest.models | manifest.meshes | manifest.files, fetch
        super().__init__(dict.fromkeys(self._stored, b""))

    def _read(self, path: str) -> bytes:
        entry = self._stored[path]
        if isinstance(entry, Fault):
            raise entry.error()
        data = self._fetch(entry)
        with damage_in(_label(path, entry)):
            if not entry.startswith(digest(data)):
                raise MalformedError("its bytes do not match its name")
        return bytes(data)


def _label(path: str, stored: str) -> str:
    return f"{path} ({DATA_FOLDER}/{stored})"
