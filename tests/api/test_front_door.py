"""What `check`, `bake`, `render`, `sprites` and `export` all promise, for every kind of subject."""

import gc
import inspect
import logging
import os
import re
from math import inf, nan
from pathlib import Path

import numpy as np
import pytest

import sprue
from tests.pack.kit import contents, write_kit
from tests.support import write_tree

KINDS = ["instance", "entity", "crowd", "list"]
ON_SUBJECTS = ["render", "sprites", "export"]
FILE, FOLDER = "taken/file.glb", "taken/folder.glb"

NO_PATH = [None, 3, b"out", "", "a\0b", ["out"]]
NO_NUMBER = ["1", True, nan, inf, [1], 1j, np.zeros(2)]
NO_COUNT = [*NO_NUMBER, 1.5, 0, -1, 10**30]
NO_SWITCH = ["no", 0.5, [True], np.ones(2, bool)]
NO_SUBJECT = [None, "flag.fo3d", 3, [], (), [None], {}, sprue.SprueError]
NO_PAIR = [
    3,
    "Wave",
    ("Unarmed",),
    ("Unarmed", "Wave", 1),
    ("Unarmed", "Wvae"),
    ("Unarmed", "Limp"),
    (nan, 1),
]
NO_VALUE = [[], None, nan, 1.5, "balde", {}, 10**30]
TREE = {
    "root": [*NO_PATH, "missing", FILE],
    "dialect": ["classic", 3, ["legacy"]],
    "enums": [3, b"enums.json", ["enums.json"], FOLDER, "missing.json"],
    "progress": [3, "bar"],
}
WRONG = {
    "check": TREE | {"only": [3, [3], [], b"flag.fo3d", "missing.fo3d", "../outside.fo3d"]},
    "bake": TREE | {"out": [*NO_PATH, FILE, f"{FILE}/below"], "workers": NO_COUNT},
    "render": {
        "subject": NO_SUBJECT,
        "size": [*NO_COUNT, None, (8,), (8, 0), (8, 8, 8)],
        "facing": [*NO_NUMBER, None],
        "pitch": [*NO_NUMBER, None, 91],
        "shadow": NO_SWITCH,
        "device": ["tpu", 3, None],
        "time": [*NO_NUMBER, -1],
        "animated": NO_SWITCH,
        "fps": [*NO_NUMBER, None, 0],
        "background": ["whte", "", 3, (1, 2), (0, 0, 256), (0.5, 0.5, 0.5), "rgb(300,0,0)"],
        "progress": [3, "bar"],
    },
    "sprites": {
        "subject": NO_SUBJECT,
        "out": [*NO_PATH, FILE, f"{FILE}/below"],
        "layers": [3, "tool", ["1=1"], {"toll": 1}, {99: 1}, {9: "all"}, *({1: v} for v in NO_VALUE)],
        "morphs": [3, "Smile=1", {"Smile": 1}, {3: 1}, {"Smile": nan}],
        "anims": [3, [], {}, *([pair] for pair in NO_PAIR)],
        "clips": [3, [], [3], [None], ["Wvae"]],
        "once": [3, [3], ["Die"]],
        "directions": [*NO_COUNT, None, 361],
        "first_direction": [*NO_NUMBER, 361],
        "fps": [*NO_NUMBER, None, 0],
        "camera_angle": [*NO_NUMBER, 91],
        "scale": [*NO_NUMBER, 0, -1],
        "shadow": NO_SWITCH,
        "split": NO_SWITCH,
        "shadow_sheet": NO_SWITCH,
        "pixel_art": NO_SWITCH,
        "palette": [3, "", b"a.gpl", [], ["whte"], [(1, 2)], [None]],
        "outline": ["whte", "", 3, True, (1, 2), (0, 0, 256), (0.5, 0.5, 0.5)],
        "normals": NO_SWITCH,
        "unlit": NO_SWITCH,
        "sockets": [3, [3], [None], ["Tpi"]],
        "in_place": NO_SWITCH,
        "max_size": [*NO_COUNT, None],
        "workers": NO_COUNT,
        "scheduler": [3, "", " "],
        "device": ["tpu", 3, None],
        "dry_run": NO_SWITCH,
        "progress": [3, "bar"],
    },
    "export": {
        "atlas": [*NO_COUNT, 16],
        "lod": ["1", True, nan, inf, 1j, np.zeros(2), 0, 2, [], [0.3, 1], [1, None], {}],
        "max_texture": NO_COUNT,
        "in_place": NO_SWITCH,
        "all_layers": NO_SWITCH,
        "target": ["unreal", "", 3, ["godot"]],
        "loops": [3, [3], [None], "Wvae"],
        "subject": NO_SUBJECT,
        "path": [*NO_PATH, "new/out.obj", "new/out", FOLDER, f"{FILE}/below.glb"],
        "anim": NO_PAIR,
        "clip": [3, "Wvae", ["Wave"]],
    },
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write_kit(tmp_path_factory.mktemp("kit"))


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path, {FILE: "", f"{FOLDER}/inside": ""}))
    # Without pytest's handlers, as in a program that has none, Python prints whatever is logged as a warning.
    monkeypatch.setattr(logging.getLogger("sprue"), "propagate", False)


def call(name, tree, thing=None, /, **changes):
    """Call with good arguments, except for `changes`."""
    good = {
        "check": {"root": tree},
        "bake": {"root": tree, "out": "new/baked", "workers": 1},
        "render": {"subject": thing, "size": 32},
        "sprites": {"subject": thing, "out": "new/sheets", "directions": 1, "fps": 2, "workers": 1},
        "export": {"subject": thing, "path": "new/out.glb"},
    }
    return getattr(sprue, name)(**good[name] | changes)


class Busy:
    """A subject in the middle of a cross-fade, with every kind of callback noting its calls."""

    def __init__(self, root, kind):
        library, self.calls = sprue.open(root), []
        self.flag, self.mast = library.instance("flag.fo3d", {1: 2}), library.spawn("mast")
        self.crowd = library.crowd("flag.fo3d", 2)
        self.crowd.add(1, {1: 1})
        self.crowd.place(np.eye(3))
        self.flag.attach(library.instance("art/blade.obj"), "Tip")
        self.flag.substitute = lambda *pair: self.calls.append("substitute")
        self.flag.move(120, 1.0)
        self.mast["weight"] = 5
        self.mast.watch("weight", lambda value: self.calls.append("watch"))
        for player in (self.flag, self.mast.instance, self.crowd):
            player.turn_joint("Tip", (0, 0.6, 0, 0.8))
            player.play("Unarmed", "Wave", fade=0.5)
            player.update(0.2)
            player.on(lambda *ids: self.calls.append("marker"), 0.5)
            player.on_particles(lambda *event: self.calls.append("particles"))
        self.calls.clear()
        subjects = {"instance": self.flag, "entity": self.mast, "crowd": self.crowd}
        self.subject = subjects.get(kind, [*subjects.values()])

    def state(self):
        instances = [*self.flag.walk(), *self.mast.instance.walk()]
        return [
            [(one.matrices.tolist(), one.clip, one.time, one.facing, one.layers) for one in instances],
            [self.crowd.matrices.tolist(), self.crowd.times().tolist(), self.mast.save(), list(self.calls)],
        ]

    def update(self, seconds):
        for player in (self.flag, self.mast, self.crowd):
            player.update(seconds)


def global_state():
    logger = logging.getLogger("sprue")
    return (
        gc.isenabled(),
        gc.get_threshold(),
        dict(os.environ),
        [*logger.handlers, *logger.filters, logger.level],
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ON_SUBJECTS)
def test_a_call_prints_nothing_and_leaves_its_subject_as_it_was(name, kind, root, capfd):
    used, untouched, before = Busy(root, kind), Busy(root, kind), global_state()
    call(name, root, used.subject)
    assert used.calls == [] and used.state() == untouched.state()
    assert capfd.readouterr() == ("", "") and global_state() == before
    for busy in (used, untouched):
        busy.update(0.4)
    assert used.calls.count("marker") == 3 and used.state() == untouched.state()


@pytest.mark.parametrize(
    ("name", "changes", "words"),
    [("render", {"animated": True}, "nothing moves"), ("sprites", {"layers": {1: 9}}, "nothing for value 9")],
)
def test_a_warning_is_returned_and_not_printed(name, changes, words, root, capfd):
    [warning] = call(name, root, sprue.open(root).instance("art/blade.obj"), **changes).warnings
    assert words in warning and capfd.readouterr() == ("", "")


@pytest.mark.parametrize("path", [*NO_PATH, "new/out.jpg", "new/out", f"{FILE}/below.png"])
def test_a_picture_refuses_a_wrong_path(path, root):
    picture = call("render", root, sprue.open(root).instance("art/blade.obj"))
    with pytest.raises(sprue.SprueError, match="`path`"):
        picture.save(path)
    assert not Path("new").exists()


@pytest.mark.parametrize("name", ["check", "bake"])
def test_a_call_prints_nothing_and_leaves_its_tree_as_it_was(name, tmp_path, capfd):
    root = write_tree(write_kit(tmp_path / "kit"), {"odd.fo3d": "Model art/flag.glb\nDisableMesh Nothing\n"})
    files, before, steps = contents(root), global_state(), []
    call(name, root, progress=lambda done, total: steps.append((done == total, global_state())))
    assert capfd.readouterr() == ("", "") and contents(root) == files
    assert steps[-1][0] and all(state[:3] == before[:3] for _, state in steps) and global_state() == before


@pytest.mark.parametrize(
    ("name", "parameter"),
    [(name, parameter) for name, parameters in WRONG.items() for parameter in parameters],
)
def test_a_wrong_argument_is_refused_by_name_and_nothing_is_written(name, parameter, root):
    before, faults = sorted(Path().rglob("*")), []
    for kind in KINDS if name in ON_SUBJECTS else KINDS[:1]:
        busy = Busy(root, kind)
        for value in WRONG[name][parameter]:
            try:
                said = f"accepted: {call(name, root, busy.subject, **{parameter: value})!r:.80}"
            except sprue.SprueError as error:
                said = str(error)
            if f"`{parameter}`" not in said or re.search(r"(?<!\S)--?[a-z]{2}", said.replace("-inf", "")):
                faults.append((kind, value, said))
        assert busy.calls == []
    assert faults == [] and sorted(Path().rglob("*")) == before


@pytest.mark.parametrize("name", WRONG)
def test_every_parameter_is_tried(name):
    assert {*WRONG[name]} == {*inspect.signature(getattr(sprue, name)).parameters}


@pytest.mark.parametrize("name", ON_SUBJECTS)
def test_a_crowd_without_members_is_refused(name, root):
    with pytest.raises(sprue.SprueError, match="`subject`"):
        call(name, root, sprue.open(root).crowd("flag.fo3d", 0))
    assert not Path("new").exists()


@pytest.mark.parametrize("name", ON_SUBJECTS)
def test_a_crowd_without_members_adds_nothing_to_a_list(name, root):
    library = sprue.open(root)
    flag, results = library.instance("flag.fo3d"), []
    for subject in ([library.crowd("flag.fo3d", 0), flag], [flag]):
        result = call(name, root, subject)
        results.append(result.pixels.tobytes() if name == "render" else contents(Path("new")))
    assert results[0] == results[1]
