"""`sprue export`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from sprue.cli import options
from sprue.cli.output import out


def register(app: typer.Typer) -> None:
    app.command()(export)


def export(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="A .glb or .fbx file.")],
    model: options.Model = None,
    layer: options.Layer = None,
    anim: options.Anim = None,
    clip: options.Clip = None,
    object: options.Object = None,
    seed: options.Seed = 0,
    values: options.Set = None,
    root: options.Root = None,
    dialect: options.Dialect = None,
    enums: options.Enums = None,
) -> None:
    """Write a dressed model as one GLB or FBX file.

    It has every animation, or just the one that --anim or --clip names.
    """
    from sprue.api.export import export
    from sprue.api.target import Target, assignments

    subject = Target.locate(
        model, object=object, seed=seed, values=values, root=root, dialect=dialect, enums=enums
    )
    exported = export(subject, output, assignments("--layer", layer), anim, clip)
    for loss in exported.losses:
        logging.getLogger("sprue").warning("%s", loss)
    out.print(f"{output}: {exported.summary}")
