"""The NNL visibility file or asset container that `sprue.toml` gives a mesh or a description."""

from typing import NamedTuple

from sprue.baking.resolved import ResolvedDescription
from sprue.core.errors import SprueError
from sprue.core.settings import Sidecar
from sprue.core.tree import join
from sprue.formats import nnl
from sprue.model import VisibilitySidecar


class Declared(NamedTuple):
    """An entry of `[visibility]`, and what its file holds."""

    owner: str
    """The mesh or the description that the entry is declared for."""
    file: str
    content: VisibilitySidecar | SprueError


def declared_sidecar(model: ResolvedDescription) -> Declared | None:
    """Return a description's own entry of `[visibility]`, or else that of its mesh."""
    entries = model.settings.visibility
    owner = model.path if model.path in entries else model.mesh_path
    if owner is None or owner not in entries:
        return None
    wanted = join("", entries[owner].file)
    file = model.find(wanted) or wanted
    try:
        return Declared(owner, file, _read(model.context.tree.read(file), file, entries[owner]))
    except SprueError as error:
        return Declared(owner, file, error)


def _read(data: bytes, file: str, entry: Sidecar) -> VisibilitySidecar:
    animations = nnl.to_tracks(nnl.decode(data, file), zero_key_both=entry.zero_key_both)
    return VisibilitySidecar(
        {group: (names,) if isinstance(names, str) else names for group, names in entry.groups.items()},
        tuple({group: tuple(keys) for group, keys in tracks.items()} for tracks in animations),
    )
