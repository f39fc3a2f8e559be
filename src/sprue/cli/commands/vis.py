"""`sprue vis decode` and `sprue vis encode`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sprue.core.errors import UsageError

Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: stdout.")]

vis = typer.Typer(
    help="Turn NNL visibility animations into JSON, and back.", no_args_is_help=True, rich_markup_mode=None
)


@vis.command()
def decode(
    file: Annotated[Path, typer.Argument(help="An NNL visibility file, or a whole asset container.")],
    output: Output = None,
    tracks: Annotated[
        bool, typer.Option("--tracks", help="Give each group's track, not the stored keys.")
    ] = False,
    zero_key_both: Annotated[
        bool,
        typer.Option(
            "--zero-key-both", help="Tracks in which a zero key shows the lowest group of both masks."
        ),
    ] = False,
) -> None:
    """Print visibility animations as JSON."""
    from sprue.api.vis import decode_file

    _deliver(decode_file(file, tracks=tracks or zero_key_both, zero_key_both=zero_key_both).encode(), output)


@vis.command()
def encode(
    file: Annotated[Path, typer.Argument(help="JSON, as decode prints it, or any file that decode reads.")],
    output: Output = None,
    into: Annotated[
        Path | None,
        typer.Option(
            metavar="ASSET",
            help="Replace the visibility animations of this asset container: in place, or in a copy with -o.",
        ),
    ] = None,
) -> None:
    """Write visibility animations as a file of their own, or into an asset container."""
    from sprue.api.vis import encode_file
    from sprue.core.in_place import rewrite_file

    if into is not None and output in (None, into):
        rewrite_file(into, encode_file(file, into=into))
    elif output is None and sys.stdout.isatty():
        raise UsageError("the result is binary, and stdout is a terminal", "name a file with -o")
    else:
        _deliver(encode_file(file, into=into), output)


def _deliver(data: bytes, output: Path | None) -> None:
    from sprue.api.vis import write_result

    if output is None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        write_result(output, data)
