"""Turns a scene into the bytes of a file for each level of detail."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sprue.assets import Asset
from sprue.clipops.engine_keys import MOST_TIMES
from sprue.core.diagnostics import Finding, Source
from sprue.core.wording import counted
from sprue.exporting.budget import within_budget
from sprue.exporting.flatten import Flattened, flatten
from sprue.exporting.losses import Loss
from sprue.exporting.options import ExportOptions
from sprue.exporting.targets import clip_names
from sprue.exporting.units import Units
from sprue.formats.fbx_writer import fbx_file, fbx_losses, precision_losses
from sprue.formats.gltf_writer import write_glb
from sprue.scene import PosedRig

_SLACK = 1.1
"""A level that has this many times the triangles that its ratio asks for is reported."""


class File(NamedTuple):
    """One level of detail."""

    asset: Asset
    data: bytes


def encode_files(rigs: Sequence[PosedRig], options: ExportOptions) -> tuple[list[File], list[Loss]]:
    """Return the file of each level of detail, and what they cannot carry."""
    scene, units = flatten(rigs, options), Units(rigs, is_fbx=options.is_fbx)
    source = Source(rigs[0].part.model.path)
    names = clip_names({name: facts.loops for name, facts in scene.facts.items()}, options.target)
    clip_extras = {
        names[name]: facts.extras(units.frame) | ({} if names[name] == name else {"name": name})
        for name, facts in scene.facts.items()
    }
    files, losses = [], [*scene.losses, *units.losses()]
    for asset in scene.levels:
        # Godot drops the extras of clips, and keeps those of nodes.
        top_extras: dict[str, Any] = {"clips": clip_extras} if options.target == "godot" else {}
        if scene.rules:
            top_extras["layerRules"], asset = scene.rules.json(asset, units.frame), scene.rules.dressed(asset)
        asset = units.applied_to(asset)
        if options.has_budget:
            asset, notes = within_budget(asset, options)
            losses += ((note.code, Finding(source, note.message, note.hint)) for note in notes)
        asset = replace(
            asset, clips={names[old]: replace(c, name=names[old]) for old, c in asset.clips.items()}
        )
        if options.is_fbx:
            data, crowded = fbx_file(asset)
            losses += _fbx_losses(asset, scene, crowded, source)
        else:
            node_extras = {asset.skeleton.names[1]: top_extras} if top_extras else {}
            data = write_glb(
                asset, compact=options.has_budget, node_extras=node_extras, clip_extras=clip_extras
            )
            losses += () if options.scales_groups else _visibility_losses(asset, source)
        files.append(File(asset, data))
    return files, [*losses, *_missed_ratios(scene, options, source)]


def _missed_ratios(scene: Flattened, options: ExportOptions, source: Source) -> Iterator[Loss]:
    for ratio, asset in zip(options.ratios, scene.levels, strict=True):
        if asset.triangle_count > _SLACK * ratio * scene.full_triangle_count:
            kept = counted(asset.triangle_count, "triangle")
            message = f"the level of {ratio:g} keeps {kept}, since no more can go"
            yield "export-lod-missed", Finding(source, message, "ask for a higher ratio")


def _visibility_losses(asset: Asset, source: Source) -> Iterator[Loss]:
    shown = [on for clip in asset.clips.values() for track in clip.visibility.values() for _, on in track]
    if not all((*shown, *asset.visible.values())):
        message = "three.js, Unity and Godot before 4.5 ignore visibility, and show all its groups at once"
        yield "export-visibility", Finding(source, message, "name the engine with `target`")


def _fbx_losses(asset: Asset, scene: Flattened, crowded: Sequence[str], source: Source) -> Iterator[Loss]:
    for message in fbx_losses(asset.drawables, asset.copyright):
        yield "export-fbx-surface", Finding(source, message, "set that in the engine, or export a GLB")
    for message in precision_losses(asset.clips.values()):
        yield "export-fbx-precision", Finding(source, message, "split the clip, or export a GLB")
    if asset.visible:
        message = "visibility tracks are written as FBX Visibility curves, which many importers ignore"
        yield "export-fbx-visibility", Finding(source, message, "name the engine with `target`")
    for what, facts in (("events", "events"), ("record of the travel", "travel")):
        if any(getattr(each, facts) for each in scene.facts.values()):
            message = f"FBX has no place for the clips' {what}"
            yield "export-fbx-extras", Finding(source, message, "set that in the engine, or export a GLB")
    for clip in crowded:
        message = f"{clip!r} may have too many key times for FOnline's engine, which takes {MOST_TIMES:,}"
        hint = (
            "for that engine, split the clip, or run `sprue migrate` on its source, which writes fewer keys"
        )
        yield "export-fbx-key-times", Finding(source, message, hint)
