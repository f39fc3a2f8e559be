"""`sprue.export`: instances, entities and crowds as one GLB or FBX file."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from sprue.api.lookup import find_clip, find_pair
from sprue.assets import Asset
from sprue.assets.transforms import normalised, uniform_scale
from sprue.clipops.engine_keys import MOST_TIMES
from sprue.core import arguments
from sprue.core.diagnostics import Diagnostic, Finding, Source
from sprue.core.errors import ContentError, SprueError, UsageError
from sprue.core.files import AnyPath, write_file
from sprue.core.tree import FolderTree
from sprue.core.wording import counted
from sprue.exporting.flatten import flatten
from sprue.exporting.losses import Loss
from sprue.formats.fbx_writer import fbx_file, fbx_losses, precision_losses
from sprue.formats.gltf_writer import write_glb
from sprue.meshops.convert import Y_UP, basis, convert
from sprue.model import AnimationKey
from sprue.runtime import Crowd, Instance
from sprue.scene import PosedRig, Subject, capture_rigs

Anim = str | tuple[str | int, str | int]

_SUFFIXES = ".glb", ".fbx"
_CONVERT = "set metres = true and y_up = true under [convert] in sprue.toml"


@dataclass(frozen=True)
class ExportReport:
    """What an exported file holds, and what it could not carry."""

    triangles: int
    materials: int
    bones: int
    clips: tuple[str, ...]
    """The names of the file's animations."""
    diagnostics: tuple[Diagnostic, ...]
    """A diagnostic for each loss, with a code that starts with `export-`."""
    data: bytes = field(repr=False)
    """The bytes of the file."""

    def __str__(self) -> str:
        counts = self.triangles, self.materials, self.bones, len(self.clips)
        return ", ".join(map(counted, counts, ("triangle", "material", "bone", "clip")))


def export(
    subject: Subject,
    path: AnyPath,
    atlas: None = None,
    lod: None = None,
    *,
    anim: Anim | None = None,
    clip: str | None = None,
) -> ExportReport:
    """Write a subject as one file, in the outfit and the pose that it has now, and report what was lost.

    Args:
        subject: An `Instance`, an `Entity`, a `Crowd`, or a list of them. It is left as it was.
        path: The file to write. Its extension, `.glb` or `.fbx`, chooses the format.
        atlas, lod: Only `None`: textures and triangles are written as they are.
        anim: The only animation to write, as `"State:Action"` or `(state, action)`. By default, all are.
        clip: The only clip to write, by name.

    Raises:
        SprueError: An argument is wrong, the subject shows nothing or lacks the animation, `sprue.toml` makes
            one of the losses an error, or the file cannot be written. Any earlier file is then as it was.
    """
    for name, value in (("atlas", atlas), ("lod", lod)):
        if value is not None:
            raise arguments.wrong(value, name, "None", "textures and triangles are written as they are")
    file = arguments.output_file(path, "path", _SUFFIXES)
    _refuse_own_source(rigs := capture_rigs(subject), file)
    report = _encoded(subject, rigs, file.suffix.lower(), _only(rigs, anim, clip))
    write_file(file, report.data)
    return report


def encode(
    subject: Subject, suffix: str = ".glb", *, anim: Anim | None = None, clip: str | None = None
) -> ExportReport:
    """Export a subject without writing a file. The bytes are the report's `data`."""
    suffix, rigs = arguments.one_of(suffix, "suffix", _SUFFIXES), capture_rigs(subject)
    return _encoded(subject, rigs, suffix, _only(rigs, anim, clip))


def _encoded(
    subject: Subject, rigs: Sequence[PosedRig], suffix: str, only: AnimationKey | None
) -> ExportReport:
    top, model = rigs[0], rigs[0].part.model
    asset, losses = flatten(rigs, only, for_fbx=suffix == ".fbx")
    if not asset.drawables:
        raise SprueError(f"{model.path} shows nothing in this outfit", "see why with `sprue explain`")
    source, tops = Source(model.path), [rig for rig in rigs if rig.parent is None]
    if len(spaces := set(map(_units_and_axes, tops))) == 1:
        unit, axes = spaces.pop()
        asset = replace(asset, unit_metres=unit, axes=axes)
        if suffix == ".glb" and not all(rig.part.model.is_bare for rig in tops):
            asset = convert(asset, metres=True, y_up=True)
    else:
        message = "the meshes have different units or axes, and each is written as it is"
        losses.append(("export-units", Finding(source, message, _CONVERT)))
    data, crowded = fbx_file(asset) if suffix == ".fbx" else (write_glb(asset), [])
    losses += _format_losses(asset, suffix, source)
    losses += (_too_many_times(clip, source) for clip in crowded)
    given = subject if isinstance(subject, list | tuple) else [subject]
    if not all(isinstance(item, Instance | Crowd) for item in given):
        message = "an Entity's attributes, functions and collision meshes are left out"
        losses.append(("export-entity-data", Finding(source, message, "`sprue spawn` prints the data")))
    found = [top.context.settings.diagnose(*loss) for loss in dict.fromkeys(losses)]
    if errors := [diagnostic for diagnostic in found if diagnostic.severity == "error"]:
        raise ContentError(errors)
    return ExportReport(
        triangles=asset.triangle_count,
        materials=len({material for drawable in asset.drawables for material in drawable.materials}),
        bones=len(asset.drawables[0].joints),
        clips=tuple(asset.clips),
        diagnostics=tuple(diagnostic for diagnostic in found if diagnostic.severity != "off"),
        data=data,
    )


def _only(rigs: Sequence[PosedRig], anim: Anim | None, clip: str | None) -> AnimationKey | None:
    """Return the animation that `anim` or `clip` names, which one of the instances must have."""
    if not rigs:
        raise UsageError("`subject` is a crowd with no members, so there is nothing to export")
    models, enums = [rig.part.model for rig in rigs if rig.part.link is None], rigs[0].context.settings.enums
    if anim is not None and clip is not None:
        raise UsageError("give either `anim` or `clip`, not both")
    clip = None if clip is None else arguments.text(clip, "clip")
    try:
        if clip is not None:
            return find_clip(clip, models, models[0].path)
        return None if anim is None else find_pair(anim, models, enums, models[0].path)
    except SprueError as error:
        raise UsageError(f"`{'anim' if clip is None else 'clip'}`: {error.message}", error.hint) from None


def _units_and_axes(rig: PosedRig) -> tuple[float, tuple[str, str, str]]:
    """Return the unit and the axes that a model's mesh declares, unless it is scaled to metres or tipped."""
    model, root = rig.part.model, rig.matrices[0]
    if rig.context.settings.flags.units_are_hexes and not model.is_bare:
        return 1.0, Y_UP
    unit, up, scale = model.mesh.unit_metres, basis(model.mesh.axes)[1], float(uniform_scale(root))
    # A scale nearer to the unit than to 1 is there to convert it, and any other only sizes the model.
    is_converted = unit == 1 or not scale or math.log(scale, unit) > 0.5
    is_upright = np.allclose(normalised(root[:3, :3] @ up), up, atol=1e-6)
    return 1.0 if is_converted else unit, model.mesh.axes if is_upright else Y_UP


def _refuse_own_source(rigs: Sequence[PosedRig], file: Path) -> None:
    sources = {
        tree.root / path
        for tree, definition in ((rig.context.resources.tree, rig.part.model.definition) for rig in rigs)
        if isinstance(tree, FolderTree)
        for path in definition.files
    }
    with contextlib.suppress(OSError):  # a file that does not exist yet is no source
        if any(source.exists() and file.samefile(source) for source in sources):
            raise UsageError(f"{file} is one of the files being exported", "choose another `path`")


def _format_losses(asset: Asset, suffix: str, source: Source) -> Iterator[Loss]:
    if suffix == ".fbx":
        for message in fbx_losses(asset.drawables, asset.copyright):
            yield "export-fbx-surface", Finding(source, message, "set that in the engine, or export a GLB")
        for message in precision_losses(asset.clips.values()):
            yield "export-fbx-precision", Finding(source, message, "split the clip, or export a GLB")
        if asset.visible:
            message = "visibility tracks are written as FBX Visibility curves, which many importers ignore"
            yield "export-fbx-visibility", Finding(source, message)
    elif asset.unit_metres != 1 or asset.axes[1] != "+Y":
        message = (
            f"glTF is in metres with +Y up, but the mesh has units of {asset.unit_metres:g} m with "
            f"{asset.axes[1]} up, and is written as it is"
        )
        yield "export-units", Finding(source, message, _CONVERT)


def _too_many_times(clip: str, source: Source) -> Loss:
    message = f"{clip!r} may have too many key times for FOnline's engine, which takes {MOST_TIMES:,}"
    hint = "for that engine, split the clip, or run `sprue migrate` on its source, which writes fewer keys"
    return "export-fbx-key-times", Finding(source, message, hint)
