import subprocess
import sys
import weakref

import numpy as np
import pytest

from sprue import SprueError
from sprue.playback import (
    choose_default_animation,
    copy_native_animator_data,
    native_animators_in_subtree,
    phase_for_instance,
    start_instance_playback,
)

TREE = "world/tree.m2"
FIELDS = ("mesh", "bones", "surfaces", "tracks", "length")


class Node:
    def __init__(self, *children):
        self.children = children


class Plain(Node):
    def __init__(self, *children):
        super().__init__(*children)
        self.calls = []
        for field in FIELDS:
            setattr(self, field, [field])

    def set_phase(self, phase):
        self.calls.append(phase)


class Prepared(Plain):
    def prepare_runtime(self):
        self.calls.append("prepare")

    def runtime_state(self):
        self.calls.append("state")
        return {"bones": self.bones}


class Player:
    def __init__(self, **durations):
        self.clip_names, self.calls = durations, []

    def loop_clips(self):
        self.calls.append("loop")

    def play_clip(self, name):
        self.duration = self.clip_names[name]
        self.calls.append(name)

    def seek(self, seconds):
        self.calls.append(seconds)


@pytest.mark.parametrize(
    ("path", "godot_hash"),
    [
        ("", 5381),
        ("a", 177670),
        ("Stand", 274811199),
        ("World\\Tree.M2", 1992943097),
        ("creature/fish/fish.m2", 3313238239),
        ("é", 177806),
        ("É", 5381 * 33 + 0xC9),
        ("рыба", 2126806353),
        ("🐟", 305604),
        ("a\0b", 177670),
    ],
)
def test_the_phase_of_index_0_is_the_hash_of_the_key(path, godot_hash):
    assert phase_for_instance(path, 0) == godot_hash % 1000 / 1000


def test_indices_step_through_every_bucket():
    phases = [phase_for_instance(TREE, index) for index in (1, np.int8(2), 1000, -1)]
    assert phases == [0.8, 0.503, 0.097, 0.394]
    assert len({phase_for_instance(TREE, index) for index in range(500, 1500)}) == 1000


@pytest.mark.parametrize(
    ("names", "path", "chosen"),
    [
        (["Run", "Walk", "Stand"], TREE, "Stand"),
        (["Stand", "SwimIdle", "Fly"], "BIRD/Fish.m2", "SwimIdle"),
        (["Stand", "Hover", "Swim"], "birds/a.m2", "Hover"),
        (["Standing", "Run"], TREE, "Run"),
        (["a_walk", "z_STAND", "b_stand"], TREE, "b_stand"),
        (["b", "a", "Z"], TREE, "Z"),
        ([], TREE, ""),
        (None, TREE, ""),
    ],
)
def test_selection_tries_exact_names_then_parts_then_the_first(names, path, chosen):
    assert choose_default_animation(names, path) == chosen
    assert choose_default_animation(Player(**dict.fromkeys(names or (), 1)), path) == chosen


@pytest.mark.parametrize(
    "call",
    [
        lambda: phase_for_instance(TREE, 0.5),
        lambda: phase_for_instance(None, 0),
        lambda: choose_default_animation("Stand", TREE),
        lambda: choose_default_animation([1], TREE),
    ],
)
def test_arguments_of_the_wrong_type_are_refused(call):
    with pytest.raises(SprueError):
        call()


def test_animators_are_found_depth_first_by_exact_type():
    deep, last = Plain(), Plain()
    root = Plain(Node(Prepared(deep)), last)
    assert native_animators_in_subtree(root, Plain) == [root, deep, last]


def test_a_missing_root_or_script_copies_and_starts_nothing():
    source, target = Plain(), Plain()
    for arguments in ((None, target, Plain), (source, None, Plain), (source, target, None)):
        copy_native_animator_data(*arguments)
    assert start_instance_playback(None, TREE, 0, Plain, None, True) == []
    assert start_instance_playback(target, TREE, 0, None, [None], True) == []
    assert target.mesh is not source.mesh and target.calls == []


@pytest.mark.parametrize(("sources", "targets"), [(3, 2), (2, 3)])
def test_as_many_pairs_as_both_trees_have_share_five_fields(sources, targets):
    a, b = (Node(*(Plain() for _ in range(count))) for count in (sources, targets))
    copy_native_animator_data(a, b, Plain)
    for source, target in zip(a.children, b.children, strict=False):
        assert [name for name, value in vars(target).items() if value is getattr(source, name) != ()] == [
            *FIELDS
        ]
    assert all(target.mesh is not source.mesh for target in b.children[2:] for source in a.children)


def test_players_loop_play_and_seek():
    long, still, empty = Player(Walk=1, Stand=2), Player(Stand=0), Player()
    start_instance_playback(None, TREE, 1, None, [long, still, empty])
    assert (long.calls, still.calls, empty.calls) == (["loop", "Stand", 1.6], ["loop", "Stand"], [])


def test_animators_are_prepared_if_they_can_be_and_sampled_only_on_request():
    prepared, plain = Prepared(), Plain()
    assert start_instance_playback(prepared, TREE, 1, Prepared, []) == []
    start_instance_playback(plain, TREE, 2, Plain, [])
    assert (prepared.calls, plain.calls) == (["prepare", 0.8], [0.503])


@pytest.mark.parametrize("script", [Plain, Prepared])
def test_diagnostics_are_deep_copies_and_nothing_is_kept_or_logged(script, caplog):
    caplog.set_level(1)
    animator = script()
    (state,) = start_instance_playback(animator, TREE, 0, script, [], True)
    assert state["bones"] == animator.bones and state["bones"] is not animator.bones
    reference = weakref.ref(animator)
    del animator
    assert reference() is None and not caplog.records


def test_importing_it_does_not_import_numba():
    code = "import sys, sprue.playback, sprue.nnl; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
