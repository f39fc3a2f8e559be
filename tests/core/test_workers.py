import os
import threading
import time

import pytest

from sprue import SprueError
from sprue.core import workers


def stamping(setup):
    """A job whose results say who made them. In another process, the task b"die" is fatal."""

    def work(task):
        if setup == b"there" and task == b"die":
            os._exit(1)
        print("a stray line")
        return b"%s %s" % (setup, task.upper())

    return work


def until_helped(task, helped):
    """Tasks keep coming until another process has taken one."""
    deadline = time.monotonic() + 120
    while not helped() and time.monotonic() < deadline:
        yield task


def slowly(task):
    time.sleep(0.02)
    return stamping(b"here")(task)


def test_a_quick_job_is_done_here():
    found = workers.run(stamping, b"there", stamping(b"here"), [b"a", b"b"], 8)
    assert list(found) == [(b"a", b"here A"), (b"b", b"here B")]


def test_other_processes_join_a_slow_job():
    results = set()
    tasks = until_helped(b"a", lambda: len(results) > 1)
    for _, result in workers.run(stamping, b"there", slowly, tasks, 2):
        results.add(result)
    assert results == {b"here A", b"there A"}


def test_the_task_of_a_worker_that_dies_is_done_again():
    drawn = []

    def tasks():
        for task in until_helped(b"die", lambda: drawn.count(False) > 1):
            drawn.append(threading.current_thread() is threading.main_thread())
            yield task

    results = [result for _, result in workers.run(stamping, b"there", slowly, tasks(), 2)]
    assert drawn.count(False) == 2 and results == [b"here DIE"] * len(drawn)


def test_a_failure_reaches_the_caller():
    def failing(task):
        raise SprueError("no good")

    with pytest.raises(SprueError, match="no good"):
        list(workers.run(stamping, b"", failing, [b"a"], 2))


def test_a_failure_to_make_a_task_reaches_the_caller_from_any_thread():
    def tasks():
        yield from until_helped(b"a", lambda: threading.current_thread() is not threading.main_thread())
        raise SprueError("no more")

    with pytest.raises(SprueError, match="no more"):
        list(workers.run(stamping, b"there", slowly, tasks(), 2))


def test_a_process_on_standby_is_taken_and_one_that_is_not_is_ended():
    results = set()
    with workers.standby(stamping, 2) as ready:
        processes, tasks = list(ready), until_helped(b"a", lambda: len(results) > 1)
        for _, result in workers.run(stamping, b"there", slowly, tasks, 2, ready):
            results.add(result)
        assert results == {b"here A", b"there A"} and list(ready) == processes[1:]
    assert None not in [process.poll() for process in processes]
