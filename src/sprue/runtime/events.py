"""Calls of the host's functions. They are made when all else is done, and may do anything in turn."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from sprue.core.errors import SprueError

Cancel = Callable[[], None]
Event = tuple[Any, ...]
"""The arguments of a callback."""


class Listener:
    """A host's function, for as long as it is subscribed."""

    def __init__(self, callback: Callable[..., Any]) -> None:
        if not callable(callback):
            raise SprueError(f"a callback must be a function, not {callback!r}")
        self.callback = callback
        self.cancelled = False

    def __call__(self, *event: Any) -> None:
        if not self.cancelled:
            self.callback(*event)


AnyListener = TypeVar("AnyListener", bound=Listener)


def subscribe(listeners: list[AnyListener], listener: AnyListener) -> Cancel:
    """Add a listener to a list, and return a function that takes it out again."""

    def cancel() -> None:
        if not listener.cancelled:
            listener.cancelled = True
            listeners.remove(listener)

    listeners.append(listener)
    return cancel


class Outbox:
    """The callbacks that are due. They keep their order, and one that raises delays the rest."""

    __slots__ = ("due", "listeners")

    def __init__(self) -> None:
        self.due: list[tuple[Callable[..., None], Event]] = []
        self.listeners: list[Listener] = []

    def listen(self, listener: Listener, so_far: Iterable[Event]) -> Cancel:
        """Subscribe to `announce`, after catching up. If that raises, nothing stays subscribed."""
        cancel = subscribe(self.listeners, listener)
        self.due += [(listener, event) for event in so_far]
        try:
            self.deliver()
        except BaseException:
            cancel()
            raise
        return cancel

    def announce(self, events: Iterable[Event]) -> None:
        """Tell every listener of some events."""
        if self.listeners and (events := list(events)):
            self.due += [(listener, event) for listener in self.listeners for event in events]
            self.deliver()

    def deliver(self) -> None:
        """Make the calls that are due."""
        while self.due:
            call, event = self.due.pop(0)
            call(*event)
