"""`sprue export`: a dressed model or an Object as one GLB or FBX file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sprue.api.target import Target
from sprue.assets import Asset
from sprue.core.errors import SprueError, UsageError
from sprue.core.files import write_file
from sprue.core.wording import counted
from sprue.exporting import flatten
from sprue.exporting.animations import AnimationKey
from sprue.formats.fbx_writer import unheld, write_fbx
from sprue.formats.gltf_writer import write_glb
from sprue.runtime import Instance

_WRITERS = {".glb": write_glb, ".fbx": write_fbx}
_OBJECT_LOSS = "attributes, functions and collision meshes are left out"


class Exported(NamedTuple):
    """A finished file."""

    data: bytes
    asset: Asset
    """What it holds."""
    losses: tuple[str, ...]
    """A sentence for each thing that it could not carry. Show them."""

    @property
    def summary(self) -> str:
        """Its contents, counted."""
        drawables = self.asset.drawables
        counts = {
            "triangle": self.asset.triangle_count,
            "material": len({material for drawable in drawables for material in drawable.materials}),
            "bone": len(drawables[0].joints),
            "clip": len(self.asset.clips),
        }
        return ", ".join(counted(count, noun) for noun, count in counts.items())


def export(
    subject: Target,
    output: Path,
    layers: dict[str, str] | None = None,
    anim: str | None = None,
    clip: str | None = None,
) -> Exported:
    """Write a subject with all its animations, or with just the one that is named."""
    suffix = _format(output.suffix, output.name)
    instance = subject.instance(layers, anim, clip)
    _refuse_own_source(subject, instance, output)
    only = subject.pair(anim) if anim else clip and _named(instance, clip)
    exported = export_instance(instance, suffix, only)
    write_file(output, exported.data)
    return exported._replace(losses=(*exported.losses, _OBJECT_LOSS)) if subject.object else exported


def export_instance(instance: Instance, suffix: str = ".glb", only: AnimationKey | None = None) -> Exported:
    """An instance and all that is joined to it, as the bytes of a `.glb` or `.fbx` file."""
    suffix = _format(suffix, suffix)
    asset, losses = flatten(instance.walk(), only)
    if not asset.drawables:
        raise SprueError(f"{instance.model.path} shows nothing in this look", "see why with `sprue explain`")
    if instance.model.path == instance.model.definition.mesh and np.allclose(instance.matrices[0], np.eye(4)):
        asset = replace(asset, unit_metres=instance.model.mesh.unit_metres, axes=instance.model.mesh.axes)
    return Exported(_WRITERS[suffix](asset), asset, (*losses, *_format_losses(asset, suffix)))


def _format(suffix: str, name: str) -> str:
    if suffix.lower() not in _WRITERS:
        raise UsageError(f"cannot export to {name}", "the file's name must end in .glb or .fbx")
    return suffix.lower()


def _named(instance: Instance, clip: str) -> str:
    """As the file spells it, since letter case does not matter to a request."""
    models = (other.model for other in instance.walk())
    return next((m.clip_names[index] for m in models if (index := m.find_clip(clip)) is not None), clip)


def _refuse_own_source(subject: Target, instance: Instance, output: Path) -> None:
    for part in (part for other in instance.walk() for part in other.outfit.parts):
        for path in (part.model.definition.mesh, *(ref.file for ref in part.model.definition.clip_refs)):
            source = subject.library.root / path
            if output.exists() and source.exists() and output.samefile(source):
                raise UsageError(f"{output} is one of the files being exported", "choose another name")


def _format_losses(asset: Asset, suffix: str) -> Iterator[str]:
    if suffix == ".fbx":
        yield from unheld(asset.drawables)
        if asset.visible:
            yield "visibility tracks are written as FBX Visibility curves, which many importers ignore"
    elif asset.unit_metres != 1 or asset.axes[1] != "+Y":
        yield (
            f"glTF is in metres with +Y up, but the mesh has units of {asset.unit_metres:g} m with "
            f"{asset.axes[1]} up, and is written as it is; see [convert] in sprue.toml"
        )
