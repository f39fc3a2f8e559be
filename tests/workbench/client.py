"""Talks to a session as the page does, without a server or a browser."""

import json
import queue

import numpy as np

import sprue
from sprue.api.check import check
from sprue.workbench.session import Session
from sprue.workbench.wire import pack
from sprue.workspace.project import Project

PATIENCE = 300


class Client:
    def __init__(self, root, dialect=None, enums=None):
        self.root = root
        self._turns = queue.SimpleQueue()
        self.session = Session(Project(root, dialect, enums), self._turns.put)
        self.panels, self.last = {}, {}

    def __getitem__(self, panel):
        return self.panels[panel]

    def attempt(self, action, **args):
        """The answer to a request, whether it succeeds or not."""
        return self._take(self.session.handle(json.dumps({"action": action, "args": args})))

    def do(self, action, **args):
        message = self.attempt(action, **args)
        assert message["succeeded"], message.get("notice") or message.get("question")
        assert (message["notice"] or {}).get("tone") != "error", message["notice"]
        return message

    def refused(self, action, **args):
        """What the user is told."""
        message = self.attempt(action, **args)
        assert not message["succeeded"] and "Sprue failed" not in message["notice"]["text"]
        return f"{message['notice']['text']} {message['notice']['hint']}"

    def answer(self, message, label):
        """Press a button of the question in a message."""
        [answer] = [answer for answer in message["question"]["answers"] if answer["label"] == label]
        return self.attempt(answer["action"], **answer["args"])

    def go(self, query):
        self.do("view.restore", query=query)
        return self

    def save_file(self, path, data):
        """As another program would, with the watcher's word of it."""
        (self.root / path).write_bytes(data.encode() if isinstance(data, str) else data)
        return self._take(self.session.files_changed({path}))

    def finish_jobs(self):
        while self["jobs"]:
            message = self._take(self._turns.get(timeout=PATIENCE)())
        return message

    @property
    def points(self):
        """(n, 3): the corners of the faces that the page would draw."""
        pairs = zip(self.last["scene"]["batches"], self.last["frame"]["poses"], strict=True)
        return np.concatenate([pose["positions"].reshape(-1, 3)[batch["triangles"]] for batch, pose in pairs])

    @property
    def materials(self):
        """The material of each range that the page would draw."""
        return [span["material"] for batch in self.last["scene"]["batches"] for span in batch["ranges"]]

    def exported(self, kind):
        """The bytes of a download: a "glb", or a "gif" or "sprites" of the animation that plays."""
        playing = {key: self["view"][key] for key in ("anim", "clip") if self["view"][key]}
        sprites = {"kind": "sprites", **{f"{key}s": [name] for key, name in playing.items()}}
        options = {"glb": {"kind": "mesh"}, "gif": {"kind": "loop", **playing}, "sprites": sprites}
        self.do("export.preview", options=options[kind])
        self.finish_jobs()
        assert self["export_job"]["state"] == "done", self["export_job"]
        self.do("export.download")
        return self.last["download"]["data"].tobytes()

    def _take(self, message):
        message = unpack(pack(message))
        self.panels |= message.get("panels", {})
        self.last |= message
        while not self._turns.empty() and not self.panels.get("jobs"):
            self._take(self._turns.get()())
        return message


def unpack(data):
    length = int.from_bytes(data[:4], "little")

    def array(value):
        if not isinstance(value.get("$array"), list):
            return value
        kind, offset, count = value["$array"]
        return np.frombuffer(data, kind, count, 4 + length + offset)

    return json.loads(data[4 : 4 + length], object_hook=array)


def points_of(instance):
    """As `Client.points`, straight from the runtime."""
    return np.concatenate(
        [b.positions[b.triangles.ravel()] for other in instance.walk() for b in other.batches]
    )


def replaced(path, old, new):
    """A file's text, with the one occurrence of some words changed."""
    text = path.read_bytes().decode()
    assert text.count(old) == 1
    return text.replace(old, new)


def checked(root):
    """The library of a tree that `sprue check` accepts."""
    assert check(root).ok
    return sprue.open(root)
