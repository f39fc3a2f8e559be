"""Named integers: the engine's, and those that a game adds."""

import re
from collections.abc import Mapping

from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all

STATE = "CritterStateAnim"
ACTION = "CritterActionAnim"
LISTED = "DefineNames"
"""The enum that holds the names of an old game's list. Its values may repeat."""

Enums = Mapping[str, Mapping[str, int]]
"""For each enum type, the value of each member."""

BUILT_IN: Enums = {
    STATE: {"None": 0, "Unarmed": 1},
    ACTION: {
        "None": 0,
        "Idle": 1,
        "Walk": 3,
        "Limp": 4,
        "Run": 5,
        "PanicRun": 6,
        "SneakWalk": 7,
        "SneakRun": 8,
        "WalkBack": 15,
        "RunBack": 16,
        "TurnRight": 17,
        "TurnLeft": 18,
        "IdleProneFront": 86,
        "DeadFront": 102,
    },
}


def member_of(enums: Enums, kind: str, name: str) -> int | None:
    """Return the value of a member, or `None`. Any name of an old game's list may be a state or an action."""
    listed = enums.get(LISTED, {}) if kind in BUILT_IN else {}
    return enums[kind].get(name, listed.get(name))


def value_of(enums: Enums, kind: str, member: str | int) -> int:
    """Return the number that a caller means by `3`, `"3"`, `"Walk"` or `"CritterActionAnim::Walk"`."""
    name = str(member).removeprefix(f"{kind}::")
    if (value := member_of(enums, kind, name)) is not None:
        return value
    digits = name.removeprefix("-")
    if digits.isdecimal() and len(digits) <= 10 and -(2**31) <= int(name) < 2**31:
        return int(name)
    raise SprueError(f"{member!r} is not a member of {kind}", nearest_or_all(name, enums[kind]))


def pair_of(enums: Enums, pair: object) -> tuple[int, int]:
    """Return the numbers of a state and an action, given as `"State:Action"` or as two names or numbers."""
    members = re.split(r"(?<!:):(?!:)", pair) if isinstance(pair, str) else pair
    if not isinstance(members, tuple | list) or len(members) != 2:
        raise SprueError(f"{pair!r} is not a state and an action", "for example Unarmed:Walk")
    return value_of(enums, STATE, members[0]), value_of(enums, ACTION, members[1])


def name_of(enums: Enums, kind: str, value: int) -> str:
    """Return the name of the member that has this value, or else the number as text."""
    return next((name for name, number in enums[kind].items() if number == value), str(value))


def pair_name(enums: Enums, pair: tuple[int, int]) -> str:
    """Return a state and an action as users write them: `Unarmed:Walk`."""
    return f"{name_of(enums, STATE, pair[0])}:{name_of(enums, ACTION, pair[1])}"
