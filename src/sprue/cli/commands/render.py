"""`sprue render`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sprue.cli import options
from sprue.cli.output import out, progress


def render(
    output: Annotated[Path, Option("-o", "--output", metavar="FILE", help="A .png, .gif or .webp file.")],
    model: options.Model = None,
    layer: options.Layer = None,
    morph: options.Morph = None,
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
    device: options.Device = "cpu",
    object: options.Object = None,
    seed: options.Seed = 0,
    values: options.Set = None,
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Draw a model as a PNG, or as a GIF or WebP loop."""
    from sprue.api.render import render
    from sprue.cli import target
    from sprue.core.arguments import output_file
    from sprue.rendering.encoding import ENCODERS

    animated, sides = output_file(output, "path", ENCODERS).suffix.lower() != ".png", target.parse_size(size)
    subject = target.open_subject(model, object, seed, values, root, dialect, enums, layer)
    target.dress(subject, layer, morph, anim, clip)
    target.warn_of_misfits(subject)
    if (animated or time) and not (anim or clip):
        target.play_default(subject)
    with progress("Drawing") as advance:
        picture = render(
            subject,
            sides,
            facing,
            pitch,
            not no_shadow,
            device,
            time=time,
            animated=animated,
            fps=fps,
            background=background,
            progress=advance,
        )
    picture.save(output)
    out.print(f"{output}: {picture}")
