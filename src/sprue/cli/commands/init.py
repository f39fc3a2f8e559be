"""`sprue init`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

from sprue.cli.output import aligned, out
from sprue.core.command_line import spelt_command
from sprue.core.printable import visible
from sprue.core.wording import abridged, counted

if TYPE_CHECKING:
    from sprue.api.init import Character, InitReport

_MOST_LISTED = 8


def init(
    kit: Annotated[
        Path, typer.Argument(metavar="KIT", help="A folder of meshes, as it was downloaded.")
    ] = Path(),
) -> None:
    """Sort a kit, and write a description for each body.

    It says what it guessed and what it could not place, and never overwrites a file.
    """
    from sprue.api.init import init

    report = init(kit)
    for character in report.characters:
        state = "kept as it was; it would have" if character.description in report.kept else "written, with"
        counts = f"{counted(len(character.layers), 'layer')} and {counted(len(character.clips), 'clip')}"
        out.print(Text.assemble((visible(character.description), "bold"), f": {state} {counts}"))
        out.print(
            *aligned([(f"  {n}", abridged([*v], _MOST_LISTED)) for n, v in character.layers.items()]), ""
        )
    _section("Guessed:", report.guesses)
    _section("Not placed:", [f"{path}: {why}" for path, why in report.unplaced.items()])
    _section("Kept:", report.kept)
    out.print(Text("Next:", "bold"), *(f"  {spelt_command(command)}" for command in _next_commands(report)))


def _section(title: str, lines: list[str]) -> None:
    if lines:
        out.print(Text(title, "bold"), *(f"  {line}" for line in lines), "")


def _next_commands(report: "InitReport") -> list[list[str]]:
    """Return the command that checks the kit, and if all was written, one that draws its first body."""
    folder = f".{os.sep}" * str(report.root).startswith("-") + str(report.root)
    commands = [["sprue", "check", folder]]
    if not report.kept:
        commands.append(["sprue", "render", *_drawing(folder, report.characters[0])])
    return commands


def _drawing(folder: str, character: "Character") -> list[str]:
    from sprue.kits.plan import first_outfit

    layers = first_outfit(character.layers)
    clips = sorted(
        character.clips, key=lambda name: ("walk" not in name.lower(), "idle" not in name.lower(), len(name))
    )
    dressed = [word for layer, value in layers.items() for word in ("--layer", f"{layer}={value}")]
    played = ["--clip", clips[0], "-o", "preview.gif"] if clips else ["-o", "preview.png"]
    return [f"{folder}{os.sep}{character.description}", *dressed, *played]
