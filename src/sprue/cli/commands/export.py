"""`sprue export`."""

from pathlib import Path
from typing import Annotated

import typer

from sprue.cli import options
from sprue.cli.output import err, out, print_diagnostics


def export(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A .glb or .fbx file.")],
    model: options.Model = None,
    layer: options.Layer = None,
    morph: options.Morph = None,
    anim: options.Anim = None,
    clip: options.Clip = None,
    atlas: Annotated[
        int | None,
        typer.Option("--atlas", metavar="PIXELS", help="Pack all textures into one atlas of this size."),
    ] = None,
    lod: Annotated[
        str | None,
        typer.Option("--lod", metavar="RATIOS", help="A file for each part of the triangles, as 1,0.3,0.1."),
    ] = None,
    max_texture: Annotated[
        int | None,
        typer.Option("--max-texture", metavar="PIXELS", help="Shrink larger textures to this size."),
    ] = None,
    in_place: Annotated[bool, typer.Option("--in-place", help="Take the travel out of the clips.")] = False,
    all_layers: Annotated[
        bool, typer.Option("--all-layers", help="Write every part, with the layer rules as data.")
    ] = False,
    engine: Annotated[
        str | None,
        typer.Option("--target", metavar="godot|unity|three", help="The engine that is to play the file."),
    ] = None,
    loops: Annotated[
        list[str] | None,
        typer.Option("--loop", metavar="NAME", help="Say which animations loop; wildcards work. Repeatable."),
    ] = None,
    object: options.Object = None,
    seed: options.Seed = 0,
    values: options.Set = None,
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Write a dressed model as one GLB or FBX file.

    It has every animation, or just the one that --anim or --clip names. The levels of detail after the first
    are NAME.lod1.glb, NAME.lod2.glb and so on.
    """
    from sprue.api.export import export
    from sprue.cli import target

    ratios = None if lod is None else target.parse_ratios(lod)
    subject = target.open_subject(model, object, seed, values, root, dialect, enums, layer)
    target.dress(subject, layer, morph, anim, clip)
    target.warn_of_misfits(subject, any_outfit=all_layers)
    report = export(
        subject,
        output,
        atlas,
        ratios,
        anim=anim,
        clip=clip,
        max_texture=max_texture,
        in_place=in_place,
        all_layers=all_layers,
        target=engine,
        loops=loops or None,
    )
    print_diagnostics(err, report.diagnostics)
    for level in (report, *report.lods):
        out.print(f"{level.path}: {level}")
