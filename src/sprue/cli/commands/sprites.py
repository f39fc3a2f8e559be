"""`sprue sprites`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sprue.cli import options
from sprue.cli.output import out, progress
from sprue.core.errors import UsageError

Repeated = list[str] | None


def sprites(
    model: options.Model = None,
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="DIR", help="The folder for the sheets.")
    ] = None,
    layer: Annotated[
        Repeated,
        Option("--layer", metavar="LAYER=VALUES", help="3=2, 3=1,2,4 or 3=all. Repeats multiply outfits."),
    ] = None,
    morph: options.Morph = None,
    anim: Annotated[
        Repeated, Option("--anim", metavar="STATE:ACTION", help="A mapped pair. Repeatable. Default: all.")
    ] = None,
    clip: Annotated[Repeated, Option("--clip", metavar="NAME", help="A clip, by name. Repeatable.")] = None,
    once: Annotated[
        Repeated, Option("--once", metavar="NAME", help="An animation that does not loop; * is a wildcard.")
    ] = None,
    directions: Annotated[int, Option(metavar="N", help="How many, clockwise. 6 suits hex maps.")] = 8,
    first_direction: Annotated[
        float | None, Option(metavar="DEGREES", help="0 faces away. Default: 180, or 30 for 6 directions.")
    ] = None,
    fps: Annotated[float, Option(metavar="N", help="Frames a second.")] = 12,
    camera_angle: Annotated[
        float | None, Option(metavar="DEGREES", help="0 is from the side, 90 from above. Default: 25.6589.")
    ] = None,
    scale: Annotated[float | None, Option(metavar="PIXELS", help="Pixels to a unit. Default: 40.")] = None,
    shadow: Annotated[bool, Option("--shadow", help="Draw the shadow on the ground.")] = False,
    split: Annotated[bool, Option("--split", help="A sheet with depth for each attachment.")] = False,
    shadow_sheet: Annotated[bool, Option("--shadow-sheet", help="The shadow in a sheet of its own.")] = False,
    pixel_art: Annotated[
        bool, Option("--pixel-art", help="Hard alpha, stepped light, and at most 32 colours.")
    ] = False,
    palette: Annotated[
        Path | None, Option(metavar="FILE", help="Pixel art in the colours of a PNG, GPL or hex file.")
    ] = None,
    outline: Annotated[
        str | None, Option(metavar="COLOUR", help="A line round each frame, as black or 1a1c2c.")
    ] = None,
    normals: Annotated[bool, Option("--normals", help="A normal map for each sheet.")] = False,
    unlit: Annotated[bool, Option("--unlit", help="Base colours alone, for the game to light.")] = False,
    socket: Annotated[
        Repeated, Option("--socket", metavar="BONE", help="Record a joint's place in each frame. Repeatable.")
    ] = None,
    in_place: Annotated[
        bool, Option("--in-place", help="Take the clips' travel out, and record it.")
    ] = False,
    max_size: Annotated[
        int, Option(metavar="PIXELS", help="The longest side of an image. A larger sheet gets several.")
    ] = 8192,
    device: options.Device = "cpu",
    workers: options.Workers = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Draw on a Dask cluster, as tcp://host:8786.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Say how large the job is, and stop.")] = False,
    object: options.Object = None,
    seed: options.Seed = 0,
    values: options.Set = None,
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Draw sprite sheets for Phaser, PixiJS and Godot."""
    from sprue.api.sprites import sprites
    from sprue.cli import target

    if output is None and not dry_run:
        raise UsageError("give a folder for the sheets with -o DIR", "or count them with --dry-run")
    subject = target.open_subject(model, object, seed, values, root, dialect, enums)
    target.warn_of_misfits(subject, any_outfit=bool(layer))
    with progress("Drawing") as advance:
        report = sprites(
            subject,
            output,
            layers=target.parse_layer_values(layer),
            morphs=target.parse_morphs(morph),
            anims=[*map(target.parse_pair, anim)] if anim else None,
            clips=clip or None,
            once=once or False,
            directions=directions,
            first_direction=first_direction,
            fps=fps,
            camera_angle=camera_angle,
            scale=scale,
            shadow=shadow,
            split=split,
            shadow_sheet=shadow_sheet,
            pixel_art=pixel_art,
            palette=palette,
            outline=outline,
            normals=normals,
            unlit=unlit,
            sockets=socket,
            in_place=in_place,
            max_size=max_size,
            device=device,
            workers=workers,
            scheduler=scheduler,
            dry_run=dry_run,
            progress=advance,
        )
    out.print(str(report))
