"""What a user says a file is, in place of what sorting would guess."""

from collections.abc import Mapping
from typing import Literal

import msgspec

from sprue.kits.piece import Piece

Role = Literal["body", "garment", "prop", "clips", "none"]
"""What a file is taken for. One whose role is `none` is left out."""


class Correction(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The user's word on one file. A field that is `None` is guessed."""

    role: Role | None = None
    layer: str | None = None
    """The name of a garment's or a prop's slot."""
    bone: str | None = None
    """The joint that carries a prop, on each body that has it."""


Corrections = Mapping[str, Correction]
"""The corrections, by the path of the file."""

GUESS = Correction()
LEFT_OUT = "you have left it out"


def possible_roles(piece: Piece) -> list[Role]:
    """List the roles that a file can have, by whether it has faces and clips."""
    read = piece.mesh.read
    with_faces: list[Role] = ["body", "garment", "prop"] if read.drawables else []
    with_clips: list[Role] = ["clips"] if read.clips else []
    return [*with_faces, *with_clips, "none"]
