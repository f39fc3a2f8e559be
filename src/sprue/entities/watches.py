"""Delivers each change of an Entity's attributes to its watches, one change at a time."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from sprue.core import limits
from sprue.core.errors import ContentError, LimitError, SprueError
from sprue.entities.values import Value

Change = tuple[str, Value]


@dataclass(eq=False, slots=True)
class Watch:
    """A function that is called with each new value of an attribute."""

    deliver: Callable[[Value, bool], bool]
    """Takes the value and whether Lua gets a new budget of time, and returns whether Lua ran."""
    owner: object
    """The object whose removal ends the watch, such as a part."""


class _Pending(NamedTuple):
    value: Value
    chain: tuple[str, ...]
    """The attributes whose watches led to this change, ending with the changed one."""


class Watches:
    """An Entity's watches. A change that one makes waits until all have seen the change before it."""

    __slots__ = ("_by_path", "_chain", "_count", "_queue")

    def __init__(self) -> None:
        self._by_path: dict[str, list[Watch]] = {}
        self._queue: deque[_Pending] | None = None
        self._chain: tuple[str, ...] = ()
        self._count = 0

    @property
    def paths(self) -> list[str]:
        """The attributes that something watches."""
        return [path for path, watches in self._by_path.items() if watches]

    def add(self, path: str, watch: Watch) -> None:
        self._by_path.setdefault(path, []).append(watch)

    def drop(self, owner: object) -> None:
        """End the watches of an owner."""
        for watches in self._by_path.values():
            watches[:] = [watch for watch in watches if watch.owner is not owner]

    @contextmanager
    def undone_on_failure(self) -> Iterator[None]:
        """On an error, put back the watches that there were."""
        copy = {path: list(watches) for path, watches in self._by_path.items()}
        try:
            yield
        except BaseException:
            self._by_path = copy
            raise

    @contextmanager
    def muted(self) -> Iterator[None]:
        """Drop the changes that are made inside the `with` block, so that no watch runs."""
        outer, self._queue = (self._queue, self._count), deque()
        try:
            yield
        finally:
            self._queue, self._count = outer

    def notify(self, changes: Iterable[Change]) -> list[Exception]:
        """Run the watches of some changes and return their failures. During a delivery, only queue them."""
        pending = [
            _Pending(value, (*self._chain, path)) for path, value in changes if self._by_path.get(path)
        ]
        if self._queue is not None:
            if self._count <= limits.WATCH_CHANGES.most:
                self._queue.extend(pending)
            self._count += sum(len(self._by_path[change.chain[-1]]) for change in pending)
            return []
        if not pending:
            return []
        self._queue, self._count = deque(pending), 0
        try:
            return self._deliver(self._queue)
        finally:
            self._queue, self._chain = None, ()

    def _deliver(self, queue: deque[_Pending]) -> list[Exception]:
        failures: dict[Watch, Exception] = {}
        fresh = True
        while queue:
            value, self._chain = queue.popleft()
            if len(self._chain) > limits.WATCH_DEPTH.most:
                return [*failures.values(), _runaway(limits.WATCH_DEPTH, self._chain)]
            if self._count > limits.WATCH_CHANGES.most:
                return [*failures.values(), _runaway(limits.WATCH_CHANGES, self._chain)]
            watches = self._by_path[self._chain[-1]]
            for watch in [watch for watch in watches if watch not in failures]:
                try:
                    if watch.deliver(value, fresh):
                        fresh = False
                except Exception as error:
                    failures[watch], fresh = error, True
        return [*failures.values()]


def raise_all(failures: list[Exception]) -> None:
    """Raise the failures of some watches as one error. One that is no `SprueError` is raised as it is."""
    if len(failures) == 1:
        raise failures[0]
    for failure in failures:
        if not isinstance(failure, SprueError):
            raise failure
    scripts = [failure for failure in failures if isinstance(failure, ContentError)]
    if len(scripts) < len(failures):
        raise SprueError("; ".join(map(str, failures)))
    if scripts:
        raise ContentError(dict.fromkeys(found for failure in scripts for found in failure.diagnostics))


def _runaway(limit: limits.Limit, chain: tuple[str, ...]) -> LimitError:
    return LimitError(
        f"watches were stopped at the limit of {limit.most:,} {limit.what}: {' -> '.join(chain[:6])} ...",
        "a watch should not go on changing what it, or one that it triggers, follows",
    )
