"""Calls may share a child process, and none is blamed for what an earlier one did to it."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from sprue.core import contained

SCRIPT = """
import os, sys
from sprue.core.contained_child import serve

poisoned = False

def answer(request):
    global poisoned
    if poisoned or request == b"crash":
        sys.exit("it is broken")
    poisoned = request == b"poison"
    print("x" * 100_000, file=sys.stderr)
    return b"%d %b" % (os.getpid(), request)

serve(answer, 1 << 30)
"""
SHARE = contained.Share(size=20, requests=3)


@pytest.fixture
def ask(tmp_path):
    (script := tmp_path / "child.py").write_text(SCRIPT)
    yield lambda *requests, share=SHARE: contained.ask(script, [], requests, "tests", share)
    contained.dismiss_all()


def process(answered):
    return int(answered.answers[0].split()[0])


def test_calls_share_a_process_until_its_share_is_spent(ask):
    first, second, third, fourth = (process(ask(b"a")) for _ in range(4))
    assert first == second == third != fourth != os.getpid()
    assert process(ask(b"a" * 19)) == fourth != process(ask(b"a"))


def test_without_a_share_a_process_serves_one_call(ask):
    assert not psutil.pid_exists(process(ask(b"a", share=None)))


def test_a_request_that_a_used_process_fails_is_given_to_a_new_one(ask):
    poisoned, answered = process(ask(b"poison")), ask(b"a")
    assert process(answered) != poisoned and not answered.cause
    assert ask(b"crash") == ([], "it is broken")
    answers, cause = ask(b"a", b"crash", b"b")
    assert (len(answers), cause) == (1, "it is broken")


def test_an_idle_process_ends_by_itself(ask, monkeypatch):
    monkeypatch.setattr(contained, "_IDLE_SECONDS", 0.05)
    idle = process(ask(b"a"))
    while psutil.pid_exists(idle):
        time.sleep(0.01)
    assert process(ask(b"a")) != idle


def test_threads_get_their_own_answers(ask):
    requests = [b"%d" % number for number in range(40)]
    with ThreadPoolExecutor(3) as pool:
        found = pool.map(lambda request: ask(request, share=contained.Share(999, 99)), requests)
        assert [each.answers[0].split()[1] for each in found] == requests
