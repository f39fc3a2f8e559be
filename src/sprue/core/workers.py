"""Runs tasks on every core, in fresh interpreters that need neither `fork` nor a `__main__` guard.

A job is a module-level function that takes setup bytes and returns a function from a task's bytes to its
result's bytes. The calling thread works too, and other processes join only if the job is slow enough to
repay their start. One that dies loses nothing: its task is done again here.

The same pool on `loky` 3.7 takes 5 to 10% more CPU time, and is not safe to use. A
worker that is killed while it sends a large result hangs the caller (6 of 25 trials; none here), workers
outlive a caller that is killed, and two tracker processes stay behind in the caller's program.
"""

import contextlib
import gc
import os
import struct
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from importlib import import_module
from queue import SimpleQueue
from typing import IO

Process = subprocess.Popen[bytes]
Work = Callable[[bytes], bytes]
Job = Callable[[bytes], Work]
Results = Generator[tuple[bytes, bytes], None, None]
"""A generator of each task with its result. Closing it ends the work."""

_PATIENCE = 0.25
"""Seconds before other processes are started."""
_LENGTH = struct.Struct("<Q")
ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS"), "1")
"""Environment variables that hold NumPy to one thread, since its idle threads take other workers' cores."""


def core_count() -> int:
    """Return how many cores this process may use."""
    allowed = getattr(os, "sched_getaffinity", None)
    return len(allowed(0)) if allowed else os.cpu_count() or 1


@contextlib.contextmanager
def standby(job: Job, count: int) -> Iterator[deque[Process]]:
    """Start processes for a job that is sure to be slow, so that they load while its setup is made.

    Yields them, for `run`. Those that it does not take are ended.
    """
    processes = deque[Process]()
    try:
        with contextlib.suppress(OSError):
            processes.extend(_spawn(job) for _ in range(count))
        yield processes
    finally:
        for process in processes:
            with process:
                process.kill()


def run(
    job: Job,
    setup: bytes,
    here: Work,
    tasks: Iterable[bytes],
    workers: int,
    ready: deque[Process] | None = None,
) -> Results:
    """Yield each task with its result, as they finish. Tasks are taken one at a time, as workers fall free.

    `here` does what `job(setup)` does, with whatever this process has loaded already. `ready` is from
    `standby`.
    """
    pool = _Pool(job, setup, iter(tasks), ready or deque())
    threads = [threading.Thread(target=pool.assist, daemon=True) for _ in range(workers - 1)]
    for thread in threads:
        thread.start()
    try:
        yield from pool.lead(here)
    finally:
        pool.stop()
        for thread in threads:
            thread.join()


class _Pool:
    def __init__(self, job: Job, setup: bytes, tasks: Iterator[bytes], ready: deque[Process]) -> None:
        self._job, self._setup, self._tasks, self._ready = job, setup, tasks, ready
        self._patience = 0 if ready else _PATIENCE
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._processes: list[Process] = []
        self._waiting: deque[bytes] = deque()
        self._lent = 0
        self._failure: Exception | None = None
        self._returned: SimpleQueue[tuple[bytes, bytes | None]] = SimpleQueue()

    def lead(self, work: Work) -> Iterator[tuple[bytes, bytes]]:
        """Work in this thread, and between tasks pass on what the others have finished."""
        while True:
            task = self._take(lend=False) if self._returned.empty() else None
            if self._failure:
                raise self._failure
            if task is not None:
                yield task, work(task)
            elif self._lent:
                task, result = self._returned.get()
                with self._lock:
                    self._lent -= 1
                yield task, work(task) if result is None else result
            else:
                return

    def assist(self) -> None:
        """Start a process, and feed it until the tasks run out or it fails."""
        if self._stopped.wait(self._patience) or not (process := self._start()):
            return
        assert process.stdin and process.stdout
        with contextlib.suppress(OSError, EOFError), process:
            _send(process.stdin, self._setup)
            _receive(process.stdout)
            while (task := self._take(lend=True)) is not None:
                result = None
                try:
                    _send(process.stdin, task)
                    result = _receive(process.stdout)
                finally:
                    self._returned.put((task, result))

    def stop(self) -> None:
        with self._lock:
            self._stopped.set()
            for process in self._processes:
                process.kill()

    def _take(self, *, lend: bool) -> bytes | None:
        with self._lock:
            task = self._waiting.popleft() if self._waiting else self._next()
            self._lent += lend and task is not None
            return task

    def _next(self) -> bytes | None:
        """Return the next task. A failure to make it is kept for the leading thread to raise."""
        try:
            return next(self._tasks, None)
        except Exception as error:
            self._failure = error
            return None

    def _start(self) -> Process | None:
        """Start a process, unless there are enough already for the tasks that are left."""
        with self._lock, contextlib.suppress(OSError):
            if self._stopped.is_set() or (task := self._next()) is None:
                return None
            self._waiting.append(task)
            process = self._ready.popleft() if self._ready else _spawn(self._job)
            self._processes.append(process)
            return process
        return None


def _spawn(job: Job) -> Process:
    command = [sys.executable, "-P", "-m", __name__, job.__module__, job.__name__]
    env = {**ONE_THREAD, **os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=env)


def _send(stream: IO[bytes], message: bytes) -> None:
    stream.write(_LENGTH.pack(len(message)))
    stream.write(message)
    stream.flush()


def _receive(stream: IO[bytes]) -> bytes:
    head = stream.read(_LENGTH.size)
    length = _LENGTH.unpack(head)[0] if len(head) == _LENGTH.size else None
    message = stream.read(length or 0)
    if len(message) != length:
        raise EOFError
    return message


def _serve(module: str, name: str) -> None:
    """Do tasks as a worker. Any failure ends it, and the parent then meets that failure for itself."""
    gc.set_threshold(50_000)  # importing Numba makes a great many objects that live to the end
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as results:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not corrupt the results
        work = getattr(import_module(module), name)(_receive(sys.stdin.buffer))
        _send(results, b"")
        while True:
            _send(results, work(_receive(sys.stdin.buffer)))


if __name__ == "__main__":
    _serve(*sys.argv[1:])
