"""The tables of a summary that show retargeting: the clips, the bone maps, and a mesh's own humanoid."""

from collections.abc import Callable, Iterable

from sprue.api.inspect.summary import Table, seconds
from sprue.assets import Asset
from sprue.core.wording import abridged, listed
from sprue.model import Model
from sprue.model.recipes import Retarget
from sprue.retargeting.humanoid import Humanoid
from sprue.retargeting.rig import Rig

_UNMAPPED = "(unmapped)"


def retargeted_clips(model: Model) -> Table:
    """Return a row for each clip that a `Clips` line gives a model."""
    files = model.definition.retargeted_files
    clips = zip(model.clip_index, model.clip_names, model.clips, strict=True)
    rows = [(name, seconds(clip.duration), ref.file) for ref, name, clip in clips if ref.file in files]
    return Table(("clip", "length", "retargeted from"), rows)


def bone_maps(recipes: Iterable[Retarget], asset: Callable[[str], Asset]) -> list[Table]:
    """Return the bone map of each file of clips. Files that have the same map share one table."""
    files: dict[tuple[tuple[str, ...], ...], list[str]] = {}
    for recipe in recipes:
        rows = recipe.bone_map(asset).rows()
        cells = (
            (bone or "-", listed(ours) or _UNMAPPED, listed(theirs) or _UNMAPPED)
            for bone, ours, theirs in rows
        )
        files.setdefault(tuple(cells), []).append(recipe.file)
    return [Table(("bone", "model", abridged(paths, 2)), rows) for rows, paths in files.items()]


def humanoid_bones(asset: Asset) -> Table:
    """Return the joints of each bone of a file's humanoid. It is empty if most of one is lacking."""
    humanoid, names = Humanoid(Rig(asset)), asset.skeleton.names
    rows = [(bone, listed(names[joint] for joint in chain)) for bone, chain in humanoid.chains.items()]
    rows += [(bone, "(lacking)") for bone in humanoid.lacking]
    return Table(("humanoid bone", "joints"), rows if humanoid.is_mostly_there else [])
