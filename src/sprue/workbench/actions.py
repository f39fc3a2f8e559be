"""The actions that the page can call, and the notices and questions that can come back."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_type_hints

import msgspec

from sprue.core.errors import SprueError, UsageError

_Method = TypeVar("_Method", bound=Callable[..., Any])
_PARAMETERS: dict[Callable[..., Any], dict[str, Any]] = {}
_POSING: set[Callable[..., Any]] = set()


class ActionCall(msgspec.Struct):
    """A message from the page that calls an action, which is named like `view.play`."""

    action: str
    args: dict[str, Any] = {}

    @classmethod
    def read(cls, text: str) -> "ActionCall":
        """Read JSON, which may name a file by lone surrogates and has no NaN, or raise a `ValueError`."""
        return msgspec.convert(json.loads(text, parse_constant=msgspec.json.decode), cls)


class Answer(msgspec.Struct):
    """A button of a question. It repeats the call with more arguments, unless it names another action."""

    label: str
    args: dict[str, Any]
    action: str | None = None
    loses_work: bool = False

    def after(self, asked: ActionCall) -> "Answer":
        """Return this answer with the whole call that it makes, given the call that raised the question."""
        if self.action:
            return self
        return msgspec.structs.replace(self, args=asked.args | self.args, action=asked.action)


class Notice(msgspec.Struct):
    """A message that the page shows for a few seconds."""

    text: str
    hint: str = ""
    tone: Literal["fine", "error"] = "fine"

    @classmethod
    def of(cls, error: SprueError) -> "Notice":
        return cls(error.message, error.hint, "error")


@dataclass(eq=False)
class Question(Exception):
    """Raised by an action that needs an answer from the user before it can go on."""

    title: str
    text: str
    answers: list[Answer]
    items: Sequence[str] = ()

    def dialog(self, asked: ActionCall) -> dict[str, Any]:
        """Return the data of the dialog that the page shows."""
        return vars(self) | {"answers": [answer.after(asked) for answer in self.answers]}


def action(method: _Method) -> _Method:
    """Mark a method as one that the page can call. The method may return a `Notice`."""
    _PARAMETERS[method] = get_type_hints(method, include_extras=True)
    return method


def posing_action(method: _Method) -> _Method:
    """Mark an action that comes many times a second, and changes no panel unless the meshes change."""
    _POSING.add(method)
    return action(method)


def is_posing(owners: Mapping[str, object], call: ActionCall) -> bool:
    """Return whether a call is one of a `posing_action`."""
    method = _find(owners, call)[1]
    return callable(method) and method in _POSING


def perform(owners: Mapping[str, object], call: ActionCall) -> Notice | None:
    """Call an action, with arguments checked against its annotations."""
    owner, method = _find(owners, call)
    if not callable(method) or method not in _PARAMETERS:
        raise UsageError(f"the workbench has no action {call.action!r}", "reload the page")
    try:
        args = {
            key: msgspec.convert(raw, _PARAMETERS[method][key], str_keys=True)
            for key, raw in call.args.items()
        }
        inspect.signature(method).bind(None, **args)
    except (KeyError, TypeError, msgspec.ValidationError) as error:
        raise UsageError(f"that value is not usable: {error}") from error
    notice: Notice | None = method(owner, **args)
    return notice


def _find(owners: Mapping[str, object], call: ActionCall) -> tuple[object, object]:
    owner, _, name = call.action.partition(".")
    return owners.get(owner), getattr(type(owners.get(owner)), name, None)
