"""`sprue.export`: instances, entities and crowds as GLB or FBX files."""

import contextlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any

from sprue.api.lookup import find_clip, find_pair
from sprue.atlasing import check_size, texture_bytes
from sprue.core import arguments, limits
from sprue.core.diagnostics import Diagnostic, Finding, Source
from sprue.core.errors import ContentError, SprueError, UsageError
from sprue.core.files import AnyPath, write_files
from sprue.core.tree import FolderTree
from sprue.core.wording import counted
from sprue.exporting.files import File, encode_files
from sprue.exporting.options import ExportOptions
from sprue.exporting.targets import TARGETS
from sprue.formats.gltf_writer import primitive_count
from sprue.model import AnimationKey
from sprue.runtime import Crowd, Instance
from sprue.scene import PosedRig, Subject, capture_rigs

Anim = str | tuple[str | int, str | int]

_SUFFIXES = ".glb", ".fbx"


@dataclass(frozen=True)
class ExportReport:
    """What an exported file holds, and what it could not carry."""

    triangles: int
    materials: int
    bones: int
    """The number of joints in the file's skin."""
    clips: tuple[str, ...]
    """The names of the file's animations."""
    diagnostics: tuple[Diagnostic, ...]
    """A diagnostic for each loss at any level of detail, with a code that starts with `export-`."""
    data: bytes = field(repr=False)
    """The bytes of the file."""
    draws: int = 0
    """The draw calls that all the file's meshes take."""
    texture_bytes: int = 0
    """The memory that the file's textures take, as 8-bit RGBA with mipmaps."""
    path: Path | None = None
    """Where the file was written, if it was."""
    lods: tuple["ExportReport", ...] = ()
    """The reports of the levels of detail after this first one."""

    def __str__(self) -> str:
        counts = self.triangles, self.materials, self.draws, self.bones, len(self.clips)
        things = map(counted, counts, ("triangle", "material", "draw", "joint", "clip"))
        memory = f"{self.texture_bytes / limits.MIB:,.1f} MiB of texture memory"
        return ", ".join([*things, memory, counted(len(self.data), "byte")])


def export(
    subject: Subject,
    path: AnyPath,
    atlas: int | None = None,
    lod: float | Sequence[float] | None = None,
    *,
    anim: Anim | None = None,
    clip: str | None = None,
    max_texture: int | None = None,
    in_place: bool = False,
    all_layers: bool = False,
    target: str | None = None,
    loops: str | Sequence[str] | None = None,
) -> ExportReport:
    """Write a subject as one file, in the outfit and the pose that it has now, and report what was lost.

    Args:
        subject: An `Instance`, an `Entity`, a `Crowd`, or a list of them. It is left as it was.
        path: The file to write. Its extension, `.glb` or `.fbx`, chooses the format.
        atlas: Pack all textures into an atlas of at most this many pixels a side, for one draw call.
        lod: Falling parts of the triangles, such as `(1, 0.3, 0.1)`, each for a file on the same skeleton.
            The files after the first are `NAME.lod1.glb`, `NAME.lod2.glb` and so on.
        anim: The only animation to write, as `"State:Action"` or `(state, action)`. By default, all are.
        clip: The only clip to write, by name.
        max_texture: Shrink every texture to at most this many pixels a side.
        in_place: Take the travel out of the clips, and record it in their extras.
        all_layers: Write all that one instance can wear, with the layer rules as data. Only for a GLB.
        target: `"godot"`, `"unity"` or `"three"`: name the clips and play visibility as that engine needs.
        loops: The animations that loop, by name or with wildcards. By default, Sprue works that out.

    Raises:
        SprueError: An argument is wrong, the subject shows nothing or lacks the animation, `sprue.toml` makes
            one of the losses an error, or a file cannot be written. Any earlier files are then as they were.
    """
    file, rigs = arguments.output_file(path, "path", _SUFFIXES), capture_rigs(subject)
    options = _options(
        rigs, file.suffix.lower(), atlas, lod, anim, clip, max_texture, in_place, all_layers, target, loops
    )
    paths = [file, *(file.with_suffix(f".lod{n}{file.suffix}") for n in range(1, len(options.ratios)))]
    for each in paths:
        _refuse_own_source(rigs, arguments.output_file(each, "path", _SUFFIXES))
    reports = [
        replace(own, path=each) for own, each in zip(_reports(subject, rigs, options), paths, strict=True)
    ]
    write_files({each: report.data for each, report in zip(paths, reports, strict=True)})
    return replace(reports[0], lods=tuple(reports[1:]))


def encode(subject: Subject, suffix: str = ".glb", **options: Any) -> ExportReport:
    """Export a subject without writing a file, with the options of `export`. The bytes are the `data`."""
    suffix, rigs = arguments.one_of(suffix, "suffix", _SUFFIXES), capture_rigs(subject)
    first, *others = _reports(subject, rigs, _options(rigs, suffix, **options))
    return replace(first, lods=tuple(others))


def _options(
    rigs: Sequence[PosedRig],
    suffix: str,
    atlas: object = None,
    lod: object = None,
    anim: Anim | None = None,
    clip: str | None = None,
    max_texture: object = None,
    in_place: object = False,
    all_layers: object = False,
    target: object = None,
    loops: object = None,
) -> ExportOptions:
    """Check the arguments of `export`."""
    options = ExportOptions(
        suffix=suffix,
        only=_only(rigs, anim, clip),
        atlas=None if atlas is None else check_size(atlas, "atlas"),
        lod=None if lod is None else _ratios(lod),
        max_texture=(
            None
            if max_texture is None
            else arguments.whole(max_texture, "max_texture", 1, limits.IMAGE_SIDE.most)
        ),
        in_place=arguments.switch(in_place, "in_place"),
        all_layers=arguments.switch(all_layers, "all_layers"),
        target=None if target is None else arguments.one_of(target, "target", TARGETS),
        loops=None
        if loops is None
        else tuple(arguments.text(x, "loops") for x in arguments.several(loops, "loops")),
    )
    if options.atlas and options.max_texture and options.max_texture < options.atlas:
        options = replace(options, atlas=check_size(options.max_texture, "max_texture"))
    if options.all_layers and options.is_fbx:
        raise UsageError(
            "`all_layers` needs a GLB, since FBX has no place for the rules", "end `path` in .glb"
        )
    if options.all_layers and (count := sum(rig.part.link is None for rig in rigs)) > 1:
        raise UsageError(f"`all_layers` takes one model, but there are {count:,}", "export each by itself")
    return options


def _ratios(lod: object) -> tuple[float, ...]:
    """Check the parts of the triangles that the levels of detail are to have."""
    given: Iterable[object] = [lod] if isinstance(lod, Real) else arguments.several(lod, "lod")
    ratios = tuple(float(each) for each in given if isinstance(each, Real) and not isinstance(each, bool))
    if not ratios or len(ratios) < len([*given]) or not all(0 < ratio <= 1 for ratio in ratios):
        raise arguments.wrong(lod, "lod", "ratios above 0 and up to 1", "for example 1, 0.3 and 0.1")
    if any(earlier <= later for earlier, later in pairwise(ratios)):
        in_order = ",".join(f"{ratio:g}" for ratio in sorted({*ratios}, reverse=True))
        raise arguments.wrong(
            ratios, "lod", "ratios that fall from each level to the next", f"give {in_order}"
        )
    return ratios


def _reports(subject: Subject, rigs: Sequence[PosedRig], options: ExportOptions) -> list[ExportReport]:
    files, losses = encode_files(rigs, options)
    given = subject if isinstance(subject, list | tuple) else [subject]
    if not all(isinstance(item, Instance | Crowd) for item in given):
        message = "an Entity's attributes, functions and collision meshes are left out"
        source = Source(rigs[0].part.model.path)
        losses.append(("export-entity-data", Finding(source, message, "`sprue spawn` prints the data")))
    found = [rigs[0].context.settings.diagnose(*loss) for loss in dict.fromkeys(losses)]
    if errors := [diagnostic for diagnostic in found if diagnostic.severity == "error"]:
        raise ContentError(errors)
    diagnostics = tuple(diagnostic for diagnostic in found if diagnostic.severity != "off")
    return [_report(file, diagnostics, options) for file in files]


def _report(file: File, diagnostics: tuple[Diagnostic, ...], options: ExportOptions) -> ExportReport:
    meshes = file.asset.drawables
    return ExportReport(
        triangles=file.asset.triangle_count,
        materials=len({material for mesh in meshes for material in mesh.shown_materials}),
        bones=len(meshes[0].joints),
        clips=tuple(file.asset.clips),
        diagnostics=diagnostics,
        data=file.data,
        draws=sum(len(mesh.used_materials) if options.is_fbx else primitive_count(mesh) for mesh in meshes),
        texture_bytes=texture_bytes(file.asset),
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
