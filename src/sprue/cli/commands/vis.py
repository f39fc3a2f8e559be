"""`sprue vis decode` and `sprue vis encode`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from sprue.core.errors import UsageError

Output = Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="Default: stdout.")]

vis = typer.Typer(
    help="Turn NNL visibility files into JSON, and back.", no_args_is_help=True, rich_markup_mode=None
)


@vis.command()
def decode(
    file: Annotated[Path, typer.Argument(help="An NNL visibility file.")],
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
    """Print a visibility file as JSON."""
    from sprue.api.vis import decode_file

    _deliver(decode_file(file, tracks=tracks or zero_key_both, zero_key_both=zero_key_both).encode(), output)


@vis.command()
def encode(
    file: Annotated[Path, typer.Argument(help="JSON, as decode prints it.")], output: Output = None
) -> None:
    """Write the visibility file that some JSON describes."""
    from sprue.api.vis import encode_file

    if output is None and sys.stdout.isatty():
        raise UsageError("the result is binary, and stdout is a terminal", "name a file with -o")
    _deliver(encode_file(file), output)


def _deliver(data: bytes, output: Path | None) -> None:
    from sprue.core.files import write_file

    if output is None:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        write_file(output, data)
