"""The summaries of a pack, and of a whole baked tree."""

from sprue.api.inspect.descriptions import summarise_definition
from sprue.api.inspect.meshes import summarise_asset
from sprue.api.inspect.summary import Summary, Table
from sprue.core.settings import Settings
from sprue.core.wording import counted
from sprue.pack import models, unpack_asset, unpack_model
from sprue.pack.container import Buffer, Reader
from sprue.pack.manifest import DATA_FOLDER, Fault, Manifest


def summarise_pack(data: Buffer, name: str, settings: Settings) -> Summary:
    """Summarise a baked mesh or description on its own. `settings` give names to numbers."""
    reader = Reader(data, name)
    dialect = f", baked under {reader.dialect}" if reader.dialect else ""
    if reader.kind != models.KIND:
        return summarise_asset(unpack_asset(data, name), f"{name}: the pack of a mesh{dialect}")
    definition, _ = unpack_model(data, name)
    return summarise_definition(definition, f"{name}: the pack of {definition.path}{dialect}", settings)


def summarise_manifest(manifest: Manifest, name: str) -> Summary:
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
