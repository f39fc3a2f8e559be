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
    from sprue.cli import target

    subject = target.open_subject(model, object, seed, values, root, dialect, enums)
    target.dress(subject, layer, morph, anim, clip)
    target.warn_of_misfits(subject)
    report = export(subject, output, anim=anim, clip=clip)
    print_diagnostics(err, report.diagnostics)
    out.print(f"{output}: {report}")
