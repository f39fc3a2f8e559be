"""Runs a sprite job's tasks on a Dask cluster. Workers get the baked models with the job."""

import logging
import threading
import time
import warnings
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import islice
from typing import Any

from sprue.api.sprites import drawing
from sprue.api.sprites.connection import open_client, refuse_other_sprue, refuse_other_versions
from sprue.core.digests import code_digest, digest
from sprue.core.errors import SprueError
from sprue.core.workers import Results

_SECONDS_TO_CONNECT = 10
_SECONDS_TO_ANSWER = 30
_SECONDS_WITHOUT_WORKERS = 120
_TASKS_PER_THREAD = 3
"""Enough tasks to keep a thread busy, and few enough that finished sheets do not pile up."""
_RESUME = "then run again, which keeps the finished sheets"

_opened = threading.local()


def connect(address: str) -> AbstractContextManager[Any]:
    """Return a context with a client of the scheduler at an address such as `tcp://host:8786`."""
    return open_client(address, _SECONDS_TO_CONNECT)


def run(client: Any, setup: bytes, tasks: Iterable[bytes]) -> Results:
    """Yield each task with its result, as they finish. Dask does the tasks of a lost worker again."""
    cluster = _Cluster(client)
    try:
        yield from cluster.run(setup, iter(tasks))
    except SprueError:
        raise
    except Exception as error:  # how Dask fails depends on the moment at which the scheduler goes
        raise SprueError(
            f"the cluster failed: the connection to the scheduler at {cluster.address} was lost",
            f"see that the scheduler still runs and can be reached; {_RESUME}",
        ) from error


class _Cluster:
    def __init__(self, client: Any) -> None:
        self._client, self.address = client, client.scheduler.address
        self._examined: set[str] = set()

    def run(self, setup: bytes, tasks: Iterator[bytes]) -> Iterator[tuple[bytes, bytes]]:
        from distributed import wait

        client, name = self._client, digest(setup)
        self._examine_scheduler()
        # Data that is scattered dies with its worker, while the scheduler keeps a task's arguments.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            job = client.submit(bytes, setup, key=f"sprue-job-{name}")
        running: dict[Any, bytes] = {}
        while True:
            for task in islice(tasks, max(0, _TASKS_PER_THREAD * self._threads() - len(running))):
                running[client.submit(_draw, name, job, task, key=f"sprue-sheet-{digest(name, task)}")] = task
            if not running:
                return
            try:
                with client.as_current():
                    finished = wait(list(running), timeout=1, return_when="FIRST_COMPLETED").done
            except TimeoutError:
                continue
            for future in (future for future in finished if future.status != "lost"):
                yield running.pop(future), self._result(future)
                future.release()

    def _threads(self) -> int:
        """Return how many tasks can be done at once, and refuse any new worker that does not match."""
        threads = self._workers()
        if new := sorted(threads.keys() - self._examined):
            self._examined.update(new)
            with suppress(TimeoutError):  # a busy worker may be slow to answer
                self._examine_workers(new)
        return max(1, sum(threads.values()))

    def _examine_scheduler(self) -> None:
        """Refuse a scheduler that lacks this Sprue. It needs that to unpickle the tasks."""
        try:
            answer = self._ask(self._client.run_on_scheduler, function=code_digest)
        except (ImportError, AttributeError) as error:
            answer = error
        refuse_other_sprue(f"the scheduler at {self.address}", answer)

    def _examine_workers(self, workers: list[str]) -> None:
        broadcast, run = self._client.scheduler.broadcast, self._client.run
        versions = self._ask(broadcast, msg={"op": "versions"}, workers=workers, on_error="ignore")
        for worker, answer in versions.items():
            refuse_other_versions(f"the worker at {worker}", answer)
        for worker, answer in self._ask(
            run, function=code_digest, workers=workers, on_error="return"
        ).items():
            refuse_other_sprue(f"the worker at {worker}", answer)

    def _workers(self) -> dict[str, int]:
        """Return the number of threads of each worker, by address. If there is none, wait a while for one."""
        deadline, told = time.monotonic() + _SECONDS_WITHOUT_WORKERS, False
        while not (threads := self._ask(self._client.scheduler.ncores)):
            if time.monotonic() > deadline:
                left = " left" if self._examined else ""
                hint = f"start one with `dask worker {self.address}`; {_RESUME}"
                raise SprueError(f"the scheduler at {self.address} has no workers{left}", hint)
            if not told:
                logging.getLogger("sprue").info("Waiting for a worker to join the scheduler")
            told = True
            time.sleep(0.2)
        return dict(threads)

    def _ask(self, request: Any, **arguments: Any) -> Any:
        return self._client.sync(request, callback_timeout=_SECONDS_TO_ANSWER, **arguments)

    def _result(self, future: Any) -> bytes:
        """Fetch a sheet. It may be large and slow to come, so wait as long as the cluster is there."""
        seconds = _SECONDS_TO_ANSWER
        while future.status != "error":
            try:
                return bytes(future.result(seconds))
            except TimeoutError:
                self._workers()
                seconds *= 2
            except Exception:
                if future.status != "error":
                    raise
        raise self._failure(future.exception())

    def _failure(self, error: BaseException) -> SprueError:
        """Return the error to raise for a task that failed on a worker."""
        from distributed import KilledWorker

        if isinstance(error, KilledWorker | MemoryError):
            hint = f"give the workers more memory, or fewer threads, and see their logs; {_RESUME}"
            return SprueError("the cluster failed: workers died or ran out of memory on one sheet", hint)
        self._threads()  # a worker that has just joined may be the cause
        if isinstance(error, SprueError):
            return error
        cause = " ".join(str(error).splitlines()[:3])
        hint = f"see its logs, and that each of its machines has all of Sprue's libraries; {_RESUME}"
        return SprueError(f"the cluster failed: {type(error).__name__}: {cause}", hint)


def _draw(name: str, setup: bytes, task: bytes) -> bytes:
    """Do a task on a worker. Each thread keeps its own copy of the job, since instances have no locks."""
    if getattr(_opened, "name", None) != name:
        _opened.work, _opened.name = drawing.start(setup), name
    return bytes(_opened.work(task))
