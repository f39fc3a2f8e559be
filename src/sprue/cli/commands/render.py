"""`sprue render`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from sprue.cli import options
from sprue.cli.output import out, progress


def register(app: typer.Typer) -> None:
    app.command()(render)


def render(
    output: Annotated[Path, Option("-o", "--output", metavar="FILE", help="A .png, .gif or .webp file.")],
    model: options.Model = None,
    layer: options.Layer = None,
    anim: options.Anim = None,
    clip: options.Clip = None,
    time: Annotated[
        float | None, Option(metavar="SECONDS", help="The moment of a PNG, or where a loop starts.")
    ] = None,
    size: Annotated[str, Option(metavar="PIXELS", help="The side of a square, or as 800x450.")] = "512",
    facing: Annotated[float, Option(metavar="DEGREES", help="0 faces you, and 90 faces right.")] = 30,
    pitch: Annotated[float, Option(metavar="DEGREES", help="0 is from the side, 90 from above.")] = 16,
    fps: Annotated[float, Option(metavar="N", help="Frames a second, in a loop.")] = 25,
    background: Annotated[
        str | None, Option(metavar="COLOUR", help="As white or e8edf4. Default: transparent.")
    ] = None,
    no_shadow: Annotated[bool, Option("--no-shadow", help="Leave out the shadow on the ground.")] = False,
    object: options.Object = None,
    seed: options.Seed = 0,
    values: options.Set = None,
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Draw a model as a PNG, or as a GIF or WebP loop."""
    from sprue.api.render import parse_colour, parse_size, render
    from sprue.api.target import Target, assignments
    from sprue.rendering import RenderOptions

    width, height = parse_size(size)
    shot = RenderOptions(
        width=width,
        height=height,
        facing=facing,
        pitch=pitch,
        time=time,
        fps=fps,
        shadow=not no_shadow,
        background=parse_colour(background),
    )
    layers = assignments("--layer", layer)
    subject = Target.locate(
        model, object=object, seed=seed, values=values, root=root, dialect=dialect, enums=enums
    )
    with progress("Drawing") as advance:
        summary = render(subject, output, shot, layers, anim, clip, advance)
    out.print(f"{output}: {summary}")
