"""Rules about visibility sidecars."""

from collections.abc import Iterator
from typing import NamedTuple

from sprue.assets import Clip
from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.registry import rule
from sprue.baking.sidecars import declared_sidecar
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Finding, Source
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.model import VisibilitySidecar
from sprue.model.visibility import TICKS_PER_SECOND


class _Pairing(NamedTuple):
    source: Source
    sidecar: VisibilitySidecar
    mesh: SourceMesh
    clips: list[Clip]
    """The clips in order: animation i of the sidecar accompanies clip i."""


@rule("sidecar-faulty")
def sidecar_is_readable(model: ResolvedDescription) -> Iterator[Finding]:
    """A sidecar must exist, and be an NNL visibility file or an asset container that holds one."""
    declared = declared_sidecar(model)
    if declared and isinstance(error := declared.content, SprueError):
        yield Finding(Source(declared.file), f"the sidecar of {declared.owner}: {error.message}", error.hint)


@rule("sidecar-drawable-unknown")
def groups_name_drawables(model: ResolvedDescription) -> Iterator[Finding]:
    """Each group of a sidecar must name drawables of the mesh."""
    for source, sidecar, mesh, _ in _pairings(model):
        for group, name in ((group, name) for group, names in sidecar.groups.items() for name in names):
            if name not in mesh.drawables:
                message = f"sprue.toml puts {name!r} in group {group}, but {mesh.path} has no such drawable"
                yield Finding(source, message, nearest_or_all(name, mesh.drawables))


@rule("sidecar-animation-count")
def each_clip_has_an_animation(model: ResolvedDescription) -> Iterator[Finding]:
    """A sidecar must have one animation for each clip, since they are paired by position."""
    for source, sidecar, mesh, clips in _pairings(model):
        if len(sidecar.animations) != len(clips):
            count = len(sidecar.animations)
            message = f"{source.file} has {count} animations for the {len(clips)} clips of {mesh.path}"
            yield Finding(source, message, "animation i accompanies clip i; `sprue inspect` lists both")


@rule("sidecar-tick-late")
def keys_lie_within_clips(model: ResolvedDescription) -> Iterator[Finding]:
    """A sidecar's keys must lie within their clip, since a later key never takes effect."""
    for source, sidecar, _, clips in _pairings(model):
        for index, (tracks, clip) in enumerate(zip(sidecar.animations, clips, strict=False)):
            last = max((tick for keys in tracks.values() for tick, _ in keys), default=0)
            if last > (end := clip.duration * TICKS_PER_SECOND) + 1e-3:
                message = f"animation {index} has a key at tick {last}, past the end of clip {clip.name!r}"
                yield Finding(
                    source, message, f"the clip ends at tick {end:g}, at {TICKS_PER_SECOND} a second"
                )


def _pairings(model: ResolvedDescription) -> Iterator[_Pairing]:
    """Yield a model's sidecar with its clips: the mesh's own, then for a description those of other files."""
    declared = declared_sidecar(model)
    if declared and model.mesh and isinstance(declared.content, VisibilitySidecar):
        clips = list(model.mesh.read.clips.values())
        if declared.owner != model.mesh.path or len(declared.content.animations) > len(clips):
            clips += [clip for file in model.clip_files.values() for clip in file.clips]
            clips += [mapped.clip for mapped in model.selected if mapped.mesh is not model.mesh]
        yield _Pairing(Source(declared.file), declared.content, model.mesh, clips)
