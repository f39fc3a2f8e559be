"""Finds out what kind of file has been given, and summarises it."""

import contextlib
from pathlib import Path

from sprue.api.inspect.descriptions import summarise_definition, summarise_template
from sprue.api.inspect.meshes import summarise_asset
from sprue.api.inspect.summary import Summary, Table
from sprue.api.inspect.visibility import summarise_container, summarise_visibility
from sprue.api.lookup import open_model
from sprue.baking import Baker
from sprue.core.config import MANIFEST_FILE, find_root
from sprue.core.dialects import is_template
from sprue.core.errors import ContentError, SprueError
from sprue.core.files import read_file
from sprue.core.settings import Settings
from sprue.core.suggest import nearest
from sprue.core.tree import suffix
from sprue.core.wording import counted
from sprue.fo3d import SUFFIX
from sprue.formats import MESH_SUFFIXES, nnl, read_asset
from sprue.formats.loading import refuse_misnamed
from sprue.library import Library
from sprue.pack import container, models, unpack_asset, unpack_model
from sprue.pack.manifest import DATA_FOLDER, Fault, Manifest

_PACK, _VISIBILITY = ".pack", (".nnl", ".vis")
_KNOWN = (*MESH_SUFFIXES, SUFFIX, _PACK, *_VISIBILITY)


def inspect_file(
    file: Path, root: Path | None = None, dialect: str | None = None, enums: Path | None = None
) -> Summary:
    """Summarise a mesh file as it is read, a description as it is baked, a pack, or a baked tree."""
    if root and not file.exists() and not file.resolve().is_relative_to(root.resolve()):
        file = root / file
    if file.name == MANIFEST_FILE or (file / MANIFEST_FILE).is_file():
        folder = file if file.is_dir() else file.parent
        return _baked_tree(Manifest.read(folder), str(folder))
    if file.is_dir():
        raise SprueError(f"{file} is a folder", "name one of its files, or give the folder to `sprue check`")
    extension, tree = suffix(file.name), root or find_root(file.parent, dialect)
    if extension == SUFFIX or (extension in MESH_SUFFIXES and (tree / MANIFEST_FILE).is_file()):
        return _resource(*open_model(file, tree, dialect, enums), file)
    if extension in MESH_SUFFIXES:
        return summarise_asset(read_asset(file, tree), f"{file}: a mesh file")
    if extension == _PACK and file.is_file():
        return _pack(container.load(file), str(file), _baked_settings(tree))
    return _by_content(read_file(file), str(file), extension)


def _resource(library: Library, path: str, file: Path) -> Summary:
    resources, settings = library.resources, library.settings
    if suffix(path) != SUFFIX:
        return summarise_asset(resources.asset(path), f"{file}: a baked mesh")
    if isinstance(resources, Baker) and is_template(path, settings.dialect):
        template = resources.description(path)
        if not template.statements and template.faults:
            raise ContentError(settings.diagnose(*fault) for fault in template.faults)
        return summarise_template(template, f"{file}: a template", settings)
    definition = resources.model(path).definition
    return summarise_definition(definition, f"{file}: a description", settings, resources)


def _by_content(data: bytes, name: str, extension: str) -> Summary:
    """Summarise a file by its first bytes, since NNL's files have no extension of their own."""
    if data.startswith(container.MAGIC):
        return _pack(data, name, Settings())
    refuse_misnamed(data, name)
    if nnl.is_enclosing(data):
        return summarise_container(nnl.read_container(data, name), f"{name}: an NNL asset container")
    if extension in _VISIBILITY or nnl.is_of_type(data):
        return summarise_visibility(nnl.decode(data, name), f"{name}: an NNL visibility file")
    hint = nearest(extension, _KNOWN) or f"those end in {', '.join(_KNOWN)}"
    raise SprueError(f"{name} is not a mesh, description, pack or visibility file", hint)


def _baked_settings(root: Path) -> Settings:
    """Return a baked tree's settings, or the defaults: a pack is worth seeing even if its tree is gone."""
    with contextlib.suppress(SprueError):
        return Manifest.read(root).settings
    return Settings()


def _pack(data: container.Buffer, name: str, settings: Settings) -> Summary:
    """Summarise a baked mesh or description on its own. `settings` give names to numbers."""
    reader = container.Reader(data, name)
    dialect = f", baked under {reader.dialect}" if reader.dialect else ""
    if reader.kind != models.KIND:
        return summarise_asset(unpack_asset(data, name), f"{name}: the pack of a mesh{dialect}")
    definition, _ = unpack_model(data, name)
    return summarise_definition(definition, f"{name}: the pack of {definition.path}{dialect}", settings)


def _baked_tree(manifest: Manifest, name: str) -> Summary:
    """List every resource path, with the file that holds it."""
    kinds = {"model": manifest.models, "mesh": manifest.meshes, "file": manifest.files}
    facts = {
        "holds": ", ".join(counted(len(entries), kind) for kind, entries in kinds.items()),
        "dialect": manifest.settings.dialect,
    }
    tables = [
        Table((kind, "stored as"), [(path, _stored(entry)) for path, entry in entries.items()])
        for kind, entries in kinds.items()
    ]
    return Summary(f"{name}: a baked tree", facts, tables)


def _stored(entry: str | Fault) -> str:
    return f"{DATA_FOLDER}/{entry}" if isinstance(entry, str) else f"unusable: {entry.message}"
