"""Spells the old tree's names for today's engine, and gathers the enums that the new tree needs."""

import re

from sprue.core.enums import ACTION, LISTED, STATE, Enums, member_of, name_of
from sprue.fo3d.arguments import enums_with
from sprue.fo3d.numbers import engine_reading, parse_int

_MEMBER = re.compile(r"(?:([A-Za-z_]\w*)(?:::|\.))?([A-Za-z_]\w*)")
_STEMS = {STATE: "State", ACTION: "Action"}


class NewEnums:
    """The old tree's enums without its list of names, which today's engine does not read."""

    def __init__(self, old: Enums) -> None:
        self._old = old
        self.had_list = LISTED in old
        self.members = {kind: dict(members) for kind, members in old.items() if kind != LISTED}
        """With a list, any number was a state or an action. Each that is spelt becomes a member."""

    def spell(self, text: str, enum: str = "") -> str:
        """Return a whole-number argument as a number or as `Type::Member`. An undefined name becomes 0.

        `enum` is the enum whose value the argument must be, if any.
        """
        if (value := parse_int(text)) is not None:
            if self.had_list and enum:
                self._member(enum, value, "")
            return text if engine_reading(text, whole=True) == text else str(value)
        kind, name = self._owner(text, enum)
        if not kind:
            return "0" if name else text
        value = member_of(self._old, kind, name) if kind in self._old else None
        if value is None or name in self.members.get(kind, ()):
            return f"{kind}::{name}"
        return f"{enum}::{self._member(enum, value, name)}" if enum else str(value)

    def value(self, text: str) -> int:
        """Return the number that a whole-number argument stands for."""
        spelt = self.spell(text)
        kind, _, name = spelt.partition("::")
        return parse_int(spelt) or self.members.get(kind, {}).get(name, 0)

    def _owner(self, text: str, enum: str) -> tuple[str, str]:
        """Return the enum and the member that a word names. Either is "" if there is none."""
        if owners := enums_with(text, self._old, enum):
            return owners[0], text
        match = _MEMBER.fullmatch(text)
        return (match[1] or "", match[2]) if match else ("", "")

    def _member(self, enum: str, value: int, name: str) -> str:
        """Return the member with this value. If there is none, add one, and call it `name` if possible."""
        members = self.members[enum]
        if value not in members.values():
            if name in members or not (name.isascii() and name.isidentifier()):
                name = f"{_STEMS[enum]}{value}".replace("-", "Minus")
            while name in members:
                name += "_"
            members[name] = value
        return name_of(self.members, enum, value)
