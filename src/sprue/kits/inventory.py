"""Sorts the pieces of a kit into bodies, garments, rigid props and files of clips."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from sprue.kits.corrections import Corrections, Role
from sprue.kits.fitting import misfit, wearers
from sprue.kits.piece import Piece
from sprue.kits.slots import SLOTS, slots_named, words_of
from sprue.retargeting.bones import REQUIRED

_CLOTHING = {*SLOTS["outfit"].words, "armor", "armors", "armour", "armours", "clothes", "clothing"}
_TURNS = {"body": 0, None: 1, "garment": 2, "prop": 2, "clips": 2}
"""When a piece is placed, by the role that the user has given it."""


@dataclass
class Inventory:
    """What each piece is."""

    bodies: list[Piece] = field(default_factory=list)
    garments: dict[Piece, list[Piece]] = field(default_factory=dict)
    """Each part that shares a skeleton, with the bodies that it fits."""
    props: list[Piece] = field(default_factory=list)
    clip_files: list[Piece] = field(default_factory=list)
    unplaced: dict[str, str] = field(default_factory=dict)
    """For the path of each piece that is no body, garment, prop or file of clips, the reason."""
    corrections: Corrections = field(default_factory=dict)


def sort_pieces(pieces: Iterable[Piece], corrections: Corrections | None = None) -> Inventory:
    """Find the bodies first, from the likeliest, so that every other piece can be tried on them."""
    found, looks = Inventory(corrections=corrections or {}), dict[Hashable, Piece]()
    roles = {path: own.role for path, own in found.corrections.items() if own.role}
    ranked = sorted(pieces, key=lambda piece: (_TURNS[roles.get(piece.path)], _rank(piece)))
    for piece in ranked:
        asset = piece.mesh.read
        if role := roles.get(piece.path):
            _place_as(role, piece, found)
        elif not asset.drawables:
            if asset.clips:
                found.clip_files.append(piece)
            else:
                found.unplaced[piece.path] = "it has neither faces nor clips"
        elif not _may_be_body(piece):
            _place_part(piece, found)
        elif (first := looks.setdefault(_look(piece), piece)) is not piece:
            if asset.clips:  # Mixamo's downloads each hold the body again
                found.clip_files.append(piece)
            else:
                found.unplaced[piece.path] = f"it is the same body as {first.path}"
        elif (fitting := wearers(piece, found.bodies)) and all(_is_worn(piece, body) for body in fitting):
            found.garments[piece] = fitting
        else:
            found.bodies.append(piece)
    for listed in (found.bodies, found.props, found.clip_files):
        listed.sort(key=lambda piece: piece.path)
    found.garments = dict(sorted(found.garments.items(), key=lambda item: item[0].path))
    return found


def _rank(piece: Piece) -> tuple[int, ...]:
    """Return a sort key that puts a body before whatever could be worn on it."""
    if not (piece.mesh.read.drawables and _may_be_body(piece)):
        return (2,)
    return (
        not piece.is_figure,
        *_signs_of_clothing(piece),
        -len(piece.mesh.rigging.shares),
        len(piece.mesh.read.clips),
    )


def _signs_of_clothing(piece: Piece) -> tuple[bool, bool]:
    """Return whether a piece's path speaks of clothing, and whether it has no head."""
    return not _CLOTHING.isdisjoint(words_of(piece.path)), "head" not in piece.regions_under(piece)


def _may_be_body(piece: Piece) -> bool:
    """Whether a piece is a whole humanoid, or another creature or machine with a skin or clips of its own."""
    mesh = piece.mesh
    if len(mesh.read.skeleton) > len(REQUIRED) and piece.is_figure:
        return True
    is_part_of_humanoid = piece.humanoid.is_mostly_there and not mesh.read.clips
    # The torso's words include "body", by which a whole body may be called too.
    is_named_as_part = any(slot.name != "torso" for slot in slots_named(piece.stem))
    return bool(mesh.rigging.is_skinned or mesh.read.clips) and not (is_part_of_humanoid or is_named_as_part)


def _is_worn(piece: Piece, body: Piece) -> bool:
    """Whether a piece that could be a body is rather a garment of one that it fits."""
    is_smaller = len(piece.mesh.rigging.shares) < 0.8 * len(body.mesh.rigging.shares) and not piece.is_figure
    return is_smaller or _signs_of_clothing(piece) > _signs_of_clothing(body)


def _look(piece: Piece) -> Hashable:
    return tuple((mesh.positions.tobytes(), mesh.materials) for mesh in piece.mesh.read.drawables)


def _place_part(piece: Piece, found: Inventory) -> None:
    if fitting := wearers(piece, found.bodies):
        found.garments[piece] = fitting
    elif piece.mesh.rigging.is_skinned and not any(slot.is_held for slot in slots_named(piece.stem)):
        found.unplaced[piece.path] = "it is skinned, but fits the skeleton of no body"
    else:
        found.props.append(piece)


def _place_as(role: Role, piece: Piece, found: Inventory) -> None:
    """Give a piece the role that the user has chosen. A garment then needs only the joints of a body."""
    if role != "garment":
        {"body": found.bodies, "prop": found.props, "clips": found.clip_files}[role].append(piece)
    elif fitting := wearers(piece, found.bodies) or [b for b in found.bodies if misfit(piece, b) < math.inf]:
        found.garments[piece] = fitting
    else:
        found.unplaced[piece.path] = "it follows the joints of no body, so it can only be a prop"
