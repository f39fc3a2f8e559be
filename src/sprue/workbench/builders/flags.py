"""Asks the user how an attribute that several parts share should be combined."""

from collections.abc import Mapping

from sprue.entities.object_type import ObjectType
from sprue.entities.values import Flag, Random, Value
from sprue.workbench.actions import Answer, Question
from sprue.workbench.attributes import text_of

Flags = dict[str, Flag]
"""The user's answers so far, by attribute."""


def flag_for(declared: ObjectType, path: str, coming: Mapping[str, Value | Random], flags: Flags) -> Flag:
    """Return the user's answer for an attribute, or raise the question. `coming` has the values to add."""
    if path in flags:
        return flags[path]
    own = [(declared.name, declared.own[path].value)] if path in declared.own else []
    shares = [(part.name, part.model.variables[path].value) for part in declared.sharers.get(path, ())]
    kind = declared.variables[path].type
    raise Question(
        f"How should {path!r} be combined?",
        f"Each of these has a value for it. Override takes {declared.name}'s own, or else the last part's.",
        [Answer(flag, {"flags": flags | {path: flag}}) for flag in Flag if flag.suits(kind)],
        [f"{holder}: {text_of(value)}" for holder, value in (*own, *shares, *coming.items())],
    )
