"""A crowd does what as many instances would."""

import gc
import tracemalloc

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from sprue import SprueError
from sprue.animation.state import MixerState
from sprue.core.enums import ACTION, BUILT_IN
from sprue.core.settings import Engine
from sprue.model import ClipEvent, DisabledLayer, DisabledMesh, LayerOverride, VisibilitySidecar
from tests.runtime.frames import assert_shows
from tests.runtime.kit import (
    HERE,
    IDLE,
    RUN,
    WALK,
    Kit,
    X,
    Y,
    anim,
    asset,
    close,
    described,
    drawable,
    link,
    prop,
    random_channels,
    random_rig,
    skeleton,
    slide,
    turn,
)


def make_kit(dialect="standard"):
    """A body with a garment, an animated pet that carries a prop, a flame, and layers that interfere."""
    rng = np.random.default_rng(1)
    rig, coat = random_rig(rng, 20), skeleton(j7=("", X), Flap=("j7", Y), j2=("", Y))
    skin = [{"j3": 1}, {"j9": 0.5, "j19": 0.5}, {"j4": 0.4, "j5": 0.3, "j6": 0.2, "j7": 0.1}]
    clips = {
        name: random_channels(rng, rig, seconds) for name, seconds in [("A", 1.0), ("B", 0.7), ("C", 2.0)]
    }
    travels = [slide(rig, "j1", (0, 0 * X), (0.9, X + Y)), turn(rig, "j1", Y, (0, 0), (0.9, 70))]
    clips["D"] = [*travels, *(channel for channel in random_channels(rng, rig, 0.9) if channel.joint > 5)]
    assets = {
        "body.glb": asset(rig, drawable(rig, "j1", skin=skin, texture="a"), drawable(rig, "j2"), **clips),
        "coat.glb": asset(coat, drawable(coat, "j2", skin=[{"j7": 1}, {"Flap": 1}, {"j2": 1}], texture="b")),
        "prop.glb": prop(),
    }
    hero = described(
        link("attach", 1, 1, "coat.glb"),
        link("root", 1, 1, disabled_meshes=(DisabledMesh("j1", HERE),), move=(0, 1, 0), speed=2),
        link("attach", 1, 2, "pet.fo3d", bone="j5", rot=(10, 20, 30), speed=0.5),
        link("attach", 2, 1, "prop.glb", bone="j9", scale=(-1, 1, 1)),
        link("particles", 2, 1, "fire.spk", bone="j3", move=(1, 2, 3)),
        link("root", 2, 2, disabled_layers=(DisabledLayer(1, HERE),), rot=(0, 45, 0)),
        anims=(anim(IDLE, "A"), anim(WALK, "B", speed=1.5), anim(RUN, "C", reversed=True)),
        layer_overrides=(LayerOverride(RUN, 2, 1, HERE),),
        fast_transition_bones=("j9",),
        rotation_bone="j7",
        state_aliases={0: 1},
        action_aliases={BUILT_IN[ACTION]["TurnLeft"]: WALK[1]},
        events=(ClipEvent("A", "step", 0.2), ClipEvent("B", "step", 0.3), ClipEvent("B", "step", 0.8)),
        sidecar=VisibilitySidecar({0: ("j2",)}, ({0: ((0, True), (11, False))}, {0: ((0, False),)}, {})),
    )
    pet = described(
        link("attach", 2, 1, "prop.glb", bone="j4"),
        path="pet.fo3d",
        anims=(anim(WALK, "C"), anim((1, 4), "A")),
    )
    return Kit(assets, hero, pet, engine=Engine(head_bone="j12", leg_bones=("j3",)), dialect=dialect)


KIT = make_kit()
LAYERS = st.fixed_dictionaries({1: st.integers(0, 2), 2: st.integers(0, 2), 9: st.integers(0, 1)})
OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "layers": LAYERS,
        "once": st.booleans(),
        "freeze": st.booleans(),
        "fade": st.sampled_from([0, 0.6]),
    },
)
TRACK_OPTIONS = st.fixed_dictionaries(
    {},
    optional={
        "track": st.integers(0, 2),
        "mask": st.sampled_from(["j7", {"j2": 0.5, "j9": 1}]),
        "additive": st.sampled_from([True, "A"]),
        "speed": st.sampled_from([0, 2]),
    },
)
SPACES = [{"A": 0, "B": 1, "D": 2}, {"A": (0, 0), "C": (2, 0), "D": (1, 2)}]
SOME = st.lists(st.integers(0, 99), max_size=4)


class CrowdBesideInstances(RuleBasedStateMachine):
    kit = KIT

    def __init__(self):
        super().__init__()
        self.crowd, self.instances = self.kit.crowd(0), {}
        self.heard, self.expected = [], []
        self.crowd.on(lambda ids: self.heard.extend(("marker", i) for i in ids), 0.4, action="Walk")
        self.crowd.on(lambda ids: self.heard.extend(("step", i) for i in ids), event="step")
        self.crowd.on_particles(lambda event, name, ids: self.heard.extend((event, i) for i in ids))
        self.add(3, {})

    def chosen(self, numbers):
        """Distinct ids, in no particular order."""
        ids = list(self.instances)
        return list(dict.fromkeys(ids[number % len(ids)] for number in numbers)) if ids else []

    @precondition(lambda self: len(self.instances) < 8)
    @rule(count=st.integers(0, 3), layers=LAYERS)
    def add(self, count, layers):
        for i in self.crowd.add(count, layers).tolist():
            hero = self.instances[i] = self.kit.instance(layers)
            hero.root_motion = self.crowd.root_motion
            hero.on(lambda i=i: self.expected.append(("step", i)), event="step")
            hero.on(lambda i=i: self.expected.append(("marker", i)), 0.4, action="Walk")
            hero.on_particles(lambda event, particle, i=i: self.expected.append((event, i)))

    @rule(number=st.integers(0, 99))
    def remove(self, number):
        which = self.chosen([number])
        self.crowd.remove(which)
        self.expected += [("removed", i) for i in which for _ in self.instances.pop(i).particles]

    def both(self, method, which, *shared, each=None, **options):
        """Call the crowd with arrays, and each instance with its own value of those in `each`."""
        result = getattr(self.crowd, method)(*shared, which=which, **each or {}, **options)
        for k, i in enumerate(which):
            own = {name: values[k] for name, values in (each or {}).items()}
            assert getattr(self.instances[i], method)(*shared, **own, **options) == result

    @rule(
        some=SOME,
        wanted=st.sampled_from([IDLE, WALK, RUN, (1, 4), "B", "D"]),
        options=OPTIONS,
        on_track=st.just({}) | TRACK_OPTIONS,
        step=st.integers(0, 2),
    )
    def play(self, some, wanted, options, on_track, step):
        which = self.chosen(some)
        each = {"phase": np.arange(len(which)) * step / 7, "weight": 1 - np.arange(len(which)) * step / 9}
        method, arguments = ("play_clip", [wanted]) if isinstance(wanted, str) else ("play", wanted)
        self.both(method, which, *arguments, each=each, **options, **on_track)

    @rule(some=SOME, space=st.sampled_from(SPACES), options=TRACK_OPTIONS, shift=st.floats(-1, 2))
    def blend(self, some, space, options, shift):
        which = self.chosen(some)
        at = np.array(which) % 4 * 0.4 + shift
        self.both(
            "blend", which, space, each={"at": at if space is SPACES[0] else np.c_[at, 1 - at]}, **options
        )

    @rule(some=SOME, track=st.integers(0, 2), fade=st.sampled_from([0, 0.5]))
    def stop(self, some, track, fade):
        self.both("stop", self.chosen(some), track, fade)

    @rule(some=SOME, track=st.integers(0, 2))
    def set_track(self, some, track):
        which = self.chosen(some)
        self.both("set_track", which, track, each={"weight": np.array(which) % 3 / 2}, speed=1.5)

    @rule(
        some=SOME,
        goal=st.sampled_from(
            [
                ("aim", "j9", {}),
                ("aim", "j19", {"limit": 40}),
                ("reach", "j19", {"pole": Y}),
                ("reach", "j12", {"relative_to": "j3"}),
            ]
        ),
        lets_go=st.booleans(),
    )
    def bend(self, some, goal, lets_go):
        which, (method, joint, options) = self.chosen(some), goal
        each = {"weight": 1 - np.array(which) % 3 / 4} | (
            {} if lets_go else {"point": np.outer(which, X) * 0.3 + Y}
        )
        self.both(method, which, joint, *[None] * lets_go, each=each, **options)

    @rule(some=SOME, direction=st.sampled_from([0, 70, 200]), speed=st.sampled_from([None, 0, 50, 100]))
    def steer(self, some, direction, speed):
        which = self.chosen(some)
        directions = {"direction": np.array(which) * 40.0 + direction}
        self.both("look", which, each=directions) if speed is None else self.both(
            "move", which, each=directions, speed=speed
        )

    @rule(some=SOME | st.none(), on=st.booleans())
    def root_motion(self, some, on):
        if some is None:
            self.crowd.root_motion = on
        else:
            self.crowd.set_root_motion(on, which=self.chosen(some))
        for i in self.instances if some is None else self.chosen(some):
            self.instances[i].root_motion = on

    @rule(some=SOME, layers=LAYERS)
    def set_layers(self, some, layers):
        self.crowd.set_layers(layers, which=self.chosen(some))
        for i in self.chosen(some):
            self.instances[i].set_layers(layers)

    @rule(some=SOME, value=st.sampled_from([0, 0.3, 2]))
    def set_speed_and_place(self, some, value):
        which = self.chosen(some)
        self.crowd.set_speed(value, which=which)
        self.crowd.place(np.outer(which, X), which=which, facing=value * 100, tilt=20, scale=value + 1)
        for i in which:
            hero = self.instances[i]
            hero.speed = value
            hero.position = i * X
            hero.facing = value * 100
            hero.tilt = 20
            hero.scale = value + 1

    @rule(some=SOME, seconds=st.floats(0, 3))
    def seek(self, some, seconds):
        self.crowd.seek(seconds, which=self.chosen(some))
        for i in self.chosen(some):
            self.instances[i].seek(seconds)

    @rule(some=SOME, visible=st.sampled_from([True, False, None]))
    def show_group(self, some, visible):
        self.crowd.show_group(0, visible, which=self.chosen(some))
        for i in self.chosen(some):
            self.instances[i].show_group(0, visible)

    @rule(some=SOME, joint=st.sampled_from(["j5", "j7", "j9"]), undo=st.booleans())
    def turn_joint(self, some, joint, undo):
        which = self.chosen(some)
        rotations = np.array([(i, 1, -2, 3) for i in which]).reshape(-1, 4)
        self.crowd.turn_joint(joint, None if undo else rotations, which=which)
        for i, rotation in zip(which, rotations, strict=True):
            self.instances[i].turn_joint(joint, None if undo else rotation)

    @rule(seconds=st.sampled_from([0, 0.31]))
    def copy_and_play_on(self, seconds):
        """Copies of both kinds go on alike. The invariant then shows that nobody heard of it."""
        crowd, singled_out = self.crowd.copy(), self.crowd.instances()
        crowd.update(seconds)
        for matrices, hero, member in zip(crowd.matrices, self.instances.values(), singled_out, strict=True):
            hero = hero.copy()
            hero.update(seconds)
            member.update(seconds)
            close(matrices, hero.matrices)
            for ours, theirs in zip(member.parts, hero.parts, strict=True):
                close(ours.matrices, theirs.matrices)

    @rule()
    def autoplay(self):
        name = self.crowd.autoplay()
        assert all(hero.autoplay(i) == name for i, hero in self.instances.items())

    @rule(seconds=st.sampled_from([0, 0.05, 0.31, 1.7]), threads=st.integers(1, 3))
    def update(self, seconds, threads):
        self.crowd.threads = threads
        self.crowd.update(seconds)
        for hero in self.instances.values():
            hero.update(seconds)
        close(
            self.crowd.root_delta, np.reshape([hero.root_delta for hero in self.instances.values()], (-1, 3))
        )

    @invariant()
    def they_agree(self):
        assert_shows(self.crowd.frame(), self.instances)
        assert self.crowd.ids.tolist() == list(self.instances)
        assert sorted(self.heard) == sorted(self.expected)
        assert self.crowd.finished.tolist() == [hero.finished for hero in self.instances.values()]
        assert self.crowd.track_finished(1).tolist() == [h.track_finished(1) for h in self.instances.values()]
        close(self.crowd.facings(), [hero.facing for hero in self.instances.values()])
        for matrices, hero in zip(self.crowd.matrices, self.instances.values(), strict=True):
            close(matrices, hero.matrices)
        assert sorted(i for group in self.crowd.groups for i in group.ids) == list(self.instances)
        for group in self.crowd.groups:
            skinned, boxes = self.crowd.skin(group.ids), self.crowd.bounds(group.ids)
            assert (skinned >= boxes[:, :1] - 1e-4).all() and (skinned <= boxes[:, 1:] + 1e-4).all()
            for k, hero in enumerate(self.instances[i] for i in group.ids):
                close(skinned[k], np.concatenate([batch.positions for batch in hero.batches]))
                close([e.matrices[k] for e in group.particles], [p.matrix for p in hero.particles])
                for many, one in zip(group.batches, hero.batches, strict=True):
                    assert many.visible[k].tolist() == [span in one.ranges for span in many.ranges]


class SteeredAsTheEngineDoes(CrowdBesideInstances):
    kit = make_kit("legacy")


TestSteeredAsTheEngineDoes = SteeredAsTheEngineDoes.TestCase
TestSteeredAsTheEngineDoes.settings = settings(max_examples=15, stateful_step_count=30)
TestCrowdBesideInstances = CrowdBesideInstances.TestCase
TestCrowdBesideInstances.settings = settings(max_examples=60, stateful_step_count=30)


def test_ids_are_stable_and_never_used_again():
    crowd = KIT.crowd(3)
    crowd.play(*IDLE, phase=[0.1, 0.2, 0.3])
    crowd.remove([0, 2])
    assert crowd.add(2).tolist() == [3, 4] and crowd.ids.tolist() == [1, 3, 4]
    close(crowd.times(), [0.2, 0, 0])


def test_matrices_are_a_float32_view_that_updates_and_outfits_keep_current():
    crowd = KIT.crowd(5)
    view = crowd.matrices
    crowd.play(*WALK, layers={1: 2})
    crowd.update(0.3)
    assert not view.flags.writeable and view.dtype == np.float32 and view.shape == (5, 20, 4, 4)
    assert np.shares_memory(view, crowd.matrices) and np.array_equal(view, crowd.matrices)


def test_results_come_in_the_order_of_the_ids_asked_for():
    crowd = KIT.crowd(3)
    crowd.place(np.outer([0, 10, 20], X))
    close(crowd.skin([2, 0, 2]) - crowd.skin([0]), np.outer([20, 0, 20], X)[:, None].repeat(6, 1))
    close(crowd.bounds([2, 1])[:, 0, 0] - crowd.bounds(0)[0, 0, 0], [20, 10])


def test_layer_values_that_look_the_same_make_one_group():
    crowd = KIT.crowd(2, {2: 2})
    crowd.add(1, {2: 2, 9: 1})
    crowd.add(1)
    assert [group.ids.tolist() for group in crowd.groups] == [[0, 1, 2], [3]]


def test_a_group_that_is_out_of_date_says_so():
    crowd = KIT.crowd(2, {1: 1})
    (group,) = crowd.groups
    crowd.remove(0)
    with pytest.raises(SprueError, match=r"crowd\.groups"):
        group.skin()


def test_a_row_costs_its_matrices_and_at_most_256_bytes():
    KIT.crowd(1, {1: 2, 2: 1}).update(0)
    tracemalloc.start()
    try:
        crowd = KIT.crowd(5000, {1: 2, 2: 1})
        crowd.play(*WALK, phase=np.linspace(0, 1, 5000))
        crowd.update(0.1)
        parts = crowd.groups[0].outfit.parts
        gc.collect()
        held = tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()
    assert len(parts) == 4 and held / 5000 <= sum(64 * len(part.model.rig) + 256 for part in parts)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda crowd: crowd.play(*WALK, which=[0, 1]), "id 1.*removed"),
        (lambda crowd: crowd.play(*WALK, which=[0, 7]), "id 7"),
        (lambda crowd: crowd.play(*WALK, which=[-1]), "id -1"),
        (lambda crowd: crowd.play(*WALK, which=[0, 0]), "twice"),
        (lambda crowd: crowd.play(*WALK, which=[0.5]), "must be ids"),
        (lambda crowd: crowd.play(*WALK, which=[True, False]), "must be ids"),
        (lambda crowd: crowd.play(*WALK, which=[[0], [2]]), r"shape \(2, 1\)"),
        (lambda crowd: crowd.play(*WALK, which=[[0], [2, 3]]), "must be ids"),
        (lambda crowd: crowd.play(*WALK, phase=[0, 0, 0]), r"shape \(3,\)"),
        (lambda crowd: crowd.play(*WALK, layers={1: 1}, phase=[0, np.nan]), "not nan"),
        (lambda crowd: crowd.play(*WALK, phase="half"), "'half'"),
        (lambda crowd: crowd.set_layers({30: 1}), "layer 30"),
        (lambda crowd: crowd.set_speed([1, -1]), "not -1"),
        (lambda crowd: crowd.seek(np.inf), "not inf"),
        (lambda crowd: crowd.place(X, facing=[0, np.nan]), "not nan"),
        (lambda crowd: crowd.place([1, 2]), r"shape \(2,\)"),
        (lambda crowd: crowd.update(np.nan), "not nan"),
        (lambda crowd: crowd.add(-1), "not -1"),
        (lambda crowd: crowd.add(10**9), "past the limit"),
        (lambda crowd: crowd.remove([0, 1]), "id 1"),
        (lambda crowd: crowd.remove(None), "needs ids"),
        (lambda crowd: crowd.skin(), "2 different outfits"),
        (lambda crowd: crowd.skin([2**63]), "id 9223372036854775808"),
        (lambda crowd: crowd.turn_joint("j55", (0, 0, 0, 1)), "'j55'.*'j5'"),
        (lambda crowd: crowd.turn_joint("j5", [(0, 1, 0, 1), (0, 0, 0, 0)]), "no length"),
        (lambda crowd: crowd.turn_joint("j5", [(0, 1, 0, 1)] * 3), r"shape \(3, 4\)"),
        (lambda crowd: crowd.choose_visibility(3), "not 3"),
        (lambda crowd: crowd.play_clip("A", track=1, weight=[1, np.nan]), "not nan"),
        (lambda crowd: crowd.play_clip("A", track=1, fade=[1, 1, 1]), r"shape \(3,\)"),
        (lambda crowd: crowd.blend(SPACES[0], [[0, 1], [1, 1]]), r"shape \(2, 2\)"),
        (lambda crowd: crowd.blend(SPACES[1], [0, 1, 2]), r"shape \(3,\)"),
        (lambda crowd: crowd.blend(SPACES[0], [0, np.nan]), "not nan"),
        (lambda crowd: crowd.aim("j9", np.ones((3, 3))), r"shape \(3, 3\)"),
        (lambda crowd: crowd.aim("j9", X, [1, 2]), "not 2"),
        (lambda crowd: crowd.reach("j19", X, [X, np.nan * Y]), "not nan"),
        (lambda crowd: crowd.reach("j1", X), "too short"),
        (lambda crowd: crowd.look([0, np.inf]), "not inf"),
        (lambda crowd: crowd.move(0, [1, -1]), "not -1"),
        (lambda crowd: crowd.stop(1, which=[1]), "id 1"),
        (lambda crowd: crowd.on(print, event="stpe"), "'stpe'.*'step'"),
        (lambda crowd: setattr(crowd, "root_motion", "no"), "true or false"),
        (lambda crowd: setattr(crowd, "threads", 0), "not 0"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, said):
    crowd = KIT.crowd(2)
    crowd.add(1, {2: 1})
    crowd.remove(1)
    before = crowd.matrices.copy()
    with pytest.raises(SprueError, match=said):
        call(crowd)
    crowd.update(0.3)
    assert np.array_equal(crowd.matrices, before)


@pytest.mark.parametrize("layers", [None, {1: 2, 2: 1}])
def test_repeating_the_running_request_composes_no_outfit(layers, monkeypatch):
    crowd = KIT.crowd(2, {1: 2, 2: 1})
    crowd.add(2, layers or {1: 1})
    crowd.play(*WALK)
    crowd.update(0.2)
    monkeypatch.setattr(KIT.context.outfits, "outfit", None)
    crowd.play(*WALK, layers=layers)
    crowd.play_clip("A", track=1)
    close(crowd.times(), [0.3] * 2 + [0.3 if layers else 0.6] * 2)


def test_a_copy_of_an_empty_crowd_has_all_its_joints():
    copy = KIT.crowd(0).copy()
    assert copy.matrices.shape == (0, 20, 4, 4) and copy.joint("j3").shape == (0, 4, 4)


def test_the_joints_that_a_garment_shares_are_read_only():
    (coat,) = KIT.instance({1: 1}).children
    with pytest.raises(ValueError, match="read-only"):
        coat.mounting[2][1] = 10**6


def test_a_restored_visibility_animation_that_is_lost_gives_way_to_the_clips_own():
    hero = KIT.instance()
    hero.choose_visibility(1)
    assert hero.restore(MixerState(visibility=3)) == ["visibility animation 3"]
    assert hero.snapshot().visibility is None
