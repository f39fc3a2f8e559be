"""The questions that the builders ask. An action is repeated with the answers so far, until it has all."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from sprue.core.diagnostics import Diagnostic
from sprue.core.wording import abridged, counted
from sprue.entities.object_type import ObjectType
from sprue.entities.values import Flag, Random, Value
from sprue.workbench.actions import Answer, Question
from sprue.workbench.attributes import text_of
from sprue.workspace.lua_edits import Collision

Answers = Mapping[str, str]
"""The label of each button that the user has pressed, by the title of its question."""

UNASKED: Answers = MappingProxyType({})

_MOST_NAMES = 6


def ask(
    answers: Answers,
    title: str,
    text: str,
    labels: Sequence[str],
    items: Sequence[str] = (),
    risky: Sequence[str] = (),
) -> str:
    """Return the label that the user has chosen, or else raise the question. The `risky` labels are red."""
    if answers.get(title) in labels:
        return answers[title]
    buttons = [
        Answer(label, {"answers": {**answers, title: label}}, None, label in risky) for label in labels
    ]
    raise Question(title, text, buttons, items)


def confirm_faults(answers: Answers, faults: Sequence[Diagnostic]) -> None:
    """Ask whether to make an edit that brings some faults, if there are any."""
    if faults:
        text = f"It brings {counted(len(faults), 'fault')}, which you would have to mend afterwards."
        items = [f"{fault.source}: {fault.message}" for fault in faults]
        ask(answers, "Apply an edit that breaks something?", text, ["Apply anyway"], items, ["Apply anyway"])


def choose_flags(
    answers: Answers, collisions: Sequence[Collision], edited: str | None
) -> dict[Collision, Flag]:
    """Ask for the flag of each collision, Object by Object. `edited` is the open Object, if there is one.

    Once one Object has a flag, the next question also offers that flag for all that are left.
    """
    flags: dict[Collision, Flag] = {}
    for collision in (collision for collision in collisions if collision not in flags):
        declared, path = collision
        left = [other for other in collisions if other.path == path and other not in flags]
        chosen = [flag for other, flag in flags.items() if other.path == path]
        for_all = {f"{flag} for all {len(left)}": flag for flag in chosen[-1:] if left[1:]}
        note = f" The flag is written into Object {declared.name}, in {declared.source.file}."
        if left[1:]:
            note += f" Still to come: {abridged([other.declared.name for other in left[1:]], _MOST_NAMES)}."
        own = declared.own[path].value if path in declared.own else None
        label = _ask_flag(answers, collision, own, "" if declared.name == edited else note, list(for_all))
        flags |= dict.fromkeys(left, for_all[label]) if label in for_all else {collision: Flag(label)}
    return flags


def ask_own_flag(answers: Answers, declared: ObjectType, path: str, value: Value | Random) -> Flag:
    """Ask how a new value of an Object's own is to be combined with those of its parts."""
    return Flag(_ask_flag(answers, Collision(declared, path), value))


def _ask_flag(
    answers: Answers,
    collision: Collision,
    own: Value | Random | None,
    note: str = "",
    more: Sequence[str] = (),
) -> str:
    declared, path = collision
    shares = [(part.name, part.model.variables[path].value) for part in declared.sharers.get(path, ())]
    return ask(
        answers,
        f"How should {declared.name} combine {path!r}?",
        f"Each of these has a value for it. Override takes the Object's own, or else the last part's.{note}",
        [*(flag.value for flag in Flag if flag.suits(declared.variables[path].type)), *more],
        [
            f"{holder}: {text_of(value)}"
            for holder, value in [(declared.name, own), *shares]
            if value is not None
        ],
    )
