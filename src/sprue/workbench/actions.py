"""What the page may ask for, and what it may be told besides the panels' data."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar, get_type_hints

import msgspec

from sprue.core.errors import SprueError, UsageError

_Method = TypeVar("_Method", bound=Callable[..., Any])
_PARAMETERS: dict[Callable[..., Any], dict[str, Any]] = {}


class Request(msgspec.Struct):
    """A call of an action, named as `view.play`."""

    action: str
    args: dict[str, Any] = {}


class Answer(msgspec.Struct):
    """A button of a question. It asks again with more arguments, unless it names another action."""

    label: str
    args: dict[str, Any]
    action: str | None = None
    loses_work: bool = False

    def after(self, asked: Request) -> "Answer":
        """With the whole request that it makes."""
        if self.action:
            return self
        return msgspec.structs.replace(self, args=asked.args | self.args, action=asked.action)


class Notice(msgspec.Struct):
    """A passing message."""

    text: str
    hint: str = ""
    tone: Literal["fine", "error"] = "fine"

    @classmethod
    def of(cls, error: SprueError) -> "Notice":
        return cls(error.message, error.hint, "error")


class Question(Exception):
    """Raised by an action that will not go on without the user's word."""

    def __init__(self, title: str, text: str, answers: list[Answer], items: list[str] | None = None) -> None:
        super().__init__(title)
        self._title, self._text, self._answers, self._items = title, text, answers, items or []

    def dialog(self, asked: Request) -> dict[str, Any]:
        """What the page shows."""
        answers = [answer.after(asked) for answer in self._answers]
        return {"title": self._title, "text": self._text, "answers": answers, "items": self._items}


def action(method: _Method) -> _Method:
    """Let the page call a method. It may return a `Notice`."""
    _PARAMETERS[method] = get_type_hints(method, include_extras=True)
    return method


def perform(owners: Mapping[str, object], request: Request) -> Notice | None:
    """Call an action, with arguments checked against its annotations."""
    owner, _, name = request.action.partition(".")
    method = getattr(type(owners.get(owner)), name, None)
    if not callable(method) or method not in _PARAMETERS:
        raise UsageError(f"the workbench has no action {request.action!r}", "reload the page")
    try:
        args = {
            key: msgspec.convert(raw, _PARAMETERS[method][key], str_keys=True)
            for key, raw in request.args.items()
        }
        inspect.signature(method).bind(None, **args)
    except (KeyError, TypeError, msgspec.ValidationError) as error:
        raise UsageError(f"that value is not usable: {error}") from error
    notice: Notice | None = method(owners[owner], **args)
    return notice
