"""`sprue view`."""

from typing import Annotated

from typer import Option

from sprue.cli import options
from sprue.cli.output import out


def view(
    model: options.Model = None,
    layer: options.Layer = None,
    morph: options.Morph = None,
    anim: options.Anim = None,
    clip: options.Clip = None,
    count: Annotated[int, Option(metavar="N", help="How many to show, out of step.")] = 1,
    size: Annotated[str, Option(metavar="PIXELS", help="The side of a square, or as 800x450.")] = "1280x720",
    seconds: Annotated[float | None, Option(metavar="N", help="Close the window after so long.")] = None,
    object: options.Object = None,
    seed: options.Seed = 0,
    values: options.Set = None,
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Show a model in a live window, on the GPU."""
    from sprue.api.view import view
    from sprue.cli import target

    sides = target.parse_size(size)
    subject = target.open_subject(model, object, seed, values, root, dialect, enums, layer)
    target.dress(subject, layer, morph, anim, clip)
    target.warn_of_misfits(subject)
    if not (anim or clip):
        target.play_default(subject)
    out.print(str(view(subject, sides, count=count, seconds=seconds)))
