"""Entities in a fleet do what they would do by themselves."""

import gc

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import sprue
from sprue import Frustum, SprueError
from sprue.assets import Asset
from sprue.formats.gltf_writer import write_glb
from tests.entities.kit import open_kit, place, poses
from tests.entities.test_gameplay import DESCRIPTION, RUNNER
from tests.entities.test_morphs import FACES
from tests.runtime.faces import head
from tests.runtime.frames import assert_shows
from tests.runtime.kit import X, Y, Z, close, drawable
from tests.runtime.test_root_motion import BODY, RIG

NUMBER = st.integers(0, 99)
CHANGES = {
    "freighter": [
        lambda ship: ship.set("alert", 1 - ship["alert"]),
        lambda ship: ship.part("gun").instance.play_clip("Bob", fade=2),
        lambda ship: ship.part("gun").set_variant(2),
        lambda ship: ship.part("gun").instance.turn_joint("Barrel", (1, 0, 0, 2)),
        lambda ship: ship.detach("pod") if "pod" in ship.parts else ship.attach("pod", "gun.Muzzle"),
        lambda ship: ship.detach("skin") if "skin" in ship.parts else ship.attach("hull", "gun", name="skin"),
        lambda ship: setattr(ship.part("pod1").instance, "placement", np.diag([-1, 1, 1, 1])),
        lambda ship: setattr(ship.part("gun").instance, "speed", 3),
        lambda ship: setattr(ship.part("pod2").instance, "facing", 70),
    ],
    "racer": [
        lambda racer: racer.instance.play_clip("Wave", track=1, mask="Spine"),
        lambda racer: racer.instance.play_clip("Veer"),
        lambda racer: racer.instance.blend({"Dash": 4, "Walk": 1}, 2),
        lambda racer: setattr(racer.instance, "root_motion", not racer.instance.root_motion),
        lambda racer: racer.instance.aim("Spine", (3, 2, 1)),
        lambda racer: racer.instance.look(100),
        lambda racer: racer.part("runner").set_variant(2),
    ],
    "twins": [
        lambda twins: twins.set_morph("Smile", 0.5),
        lambda twins: twins.part("left").instance.play_clip("Grin"),
        lambda twins: twins.part("right").call("blush"),
        lambda twins: (
            twins.detach("mask") if "mask" in twins.parts else twins.attach("face", "left", name="mask")
        ),
    ],
}
ANY_CHANGE = [lambda entity: entity.set_tint((1, 0.5, 0)), lambda entity: setattr(entity, "position", 3 * Y)]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    body = write_glb(Asset(RIG, (drawable(RIG, "Hips"),), BODY.clips))
    files = {"runner_fo3d": DESCRIPTION, "other_fo3d": DESCRIPTION, "body_glb": body}
    lua = RUNNER.replace("SCRIPT", "") + FACES
    return open_kit(tmp_path_factory.mktemp("kit"), lua, head_glb=write_glb(head()), **files)


class FleetBesideEntities(RuleBasedStateMachine):
    def __init__(self, library):
        super().__init__()
        self.library, self.fleet, self.twins = library, library.fleet(), {}
        for name in [*CHANGES] * 2:
            self.add(name, 1)

    def pair(self, number):
        which = [*self.twins][number % len(self.twins)]
        return which, self.fleet[which], self.twins[which]

    @precondition(lambda self: len(self.twins) < 9)
    @rule(name=st.sampled_from([*CHANGES]), seed=st.integers(0, 3))
    def add(self, name, seed):
        (which,) = self.fleet.add(self.library.spawn(name, seed)).tolist()
        self.twins[which] = self.library.spawn(name, seed)

    @rule(number=NUMBER, change=NUMBER)
    def change(self, number, change):
        _, *both = self.pair(number)
        changes = CHANGES[both[0].name] + ANY_CHANGE
        for entity in both:
            changes[change % len(changes)](entity)

    @rule(number=NUMBER, seconds=st.sampled_from([0, 0.3]), restores=st.booleans())
    def leave_and_return(self, number, seconds, restores):
        which, entity, twin = self.pair(number)
        self.fleet.remove(which)
        del self.twins[which]
        for each in entity, twin:
            each.update(seconds)
        if restores:
            entity, twin = (self.library.restore(each.save()) for each in (entity, twin))
        self.twins[int(self.fleet.add(entity)[0])] = twin

    @rule(numbers=st.lists(NUMBER, max_size=3))
    def place(self, numbers):
        which = [*dict.fromkeys(self.pair(number)[0] for number in numbers)]
        positions, turns = np.outer(which, X + Z), np.outer(which, (0, 1, 0.5, 0)) + np.array([0, 0, 0, 1])
        self.fleet.place(positions, turns, which=which)
        for each, position, turn in zip(which, positions, turns, strict=True):
            self.twins[each].position, self.twins[each].orientation = position, turn

    @rule(number=NUMBER)
    def update_one(self, number):
        for entity in self.pair(number)[1:]:
            entity.update(0.21)

    @rule(seconds=st.sampled_from([0, 0.07, 0.6]), threads=st.integers(1, 2))
    def update(self, seconds, threads):
        self.fleet.threads = threads
        self.fleet.update(seconds)
        for twin in self.twins.values():
            twin.update(seconds)

    @rule()
    def frame(self):
        assert_shows(self.fleet.frame(), {which: twin.instance for which, twin in self.twins.items()})

    @invariant()
    def they_agree(self):
        assert self.fleet.ids.tolist() == [*self.twins]
        close(self.fleet.positions(), [twin.position for twin in self.twins.values()])
        close(self.fleet.orientations(), [twin.orientation for twin in self.twins.values()])
        for entity, twin in zip(self.fleet, self.twins.values(), strict=True):
            close(poses(entity), poses(twin))
            assert dict(entity.items()) == dict(twin.items())

    def teardown(self):
        self.frame()


def test_a_fleet_beside_entities(library):
    options = settings(max_examples=40, stateful_step_count=30)
    run_state_machine_as_test(lambda: FleetBesideEntities(library), settings=options)


def test_one_call_moves_every_part_and_parts_of_one_mesh_are_one_draw(library):
    fleet = library.fleet(library.spawn("freighter", seed) for seed in range(20))
    fleet.place(np.outer(np.arange(20), 100 * Z), (0, 1, 0, 1))
    assert place(fleet[3].part("pod2"), "Hook") == (0, -2, 280) and fleet[3].position == (0, 0, 300)
    frame = fleet.frame()
    assert len(frame.draws) <= 4 and sum(len(draw.ids) for draw in frame.draws) == 20 * 4


@pytest.mark.parametrize("length", [1e-200, 1, 1e9])
def test_an_orientation_may_have_any_length(library, length):
    fleet = library.fleet([library.spawn("freighter")])
    fleet.place(orientation=(0, length, 0, length))
    assert place(fleet[0].part("pod1"), "Pod") == (0, 0, -10)


def test_each_part_is_culled_by_itself(library):
    fleet = library.fleet([library.spawn("freighter"), library.spawn("freighter")])
    fleet.place([(0, 0, 0), (0, 0, 50)])
    frame = fleet.frame(Frustum.perspective((20, 0, 5), (20, 0, 0), 20, (100, 100)))
    assert frame.ids.tolist() == [0] and [draw.ids.tolist() for draw in frame.draws] == [[0]]


def test_a_callback_may_remove_its_entity(library):
    fleet = library.fleet([library.spawn("racer") for _ in range(3)])
    for which, racer in zip(fleet.ids, fleet, strict=True):
        racer.instance.play_clip("Wave", phase=0.2 * which)
        racer.part("runner").on("hit", lambda *_, which=which: fleet.remove(which))
    fleet.update(0.35 * fleet[0].instance.duration)
    assert fleet.ids.tolist() == fleet.frame().ids.tolist() == [0]


def test_an_entity_that_rides_on_another_is_updated_and_drawn_once(library):
    (ship, rider), (twin, passenger) = (
        (library.spawn("freighter"), library.spawn("racer")) for _ in range(2)
    )
    fleet = library.fleet([ship, rider])
    for host, guest in (ship, rider), (twin, passenger):
        host.instance.attach(guest.instance, "Bay3")
        guest.instance.play_clip("Walk")
    fleet.update(0.3)
    twin.update(0.3)
    assert_shows(fleet.frame(), {0: twin.instance})
    for guest in rider, passenger:
        guest.instance.detach()
    assert_shows(fleet.frame(), {0: twin.instance, 1: passenger.instance})


def test_most_may_leave_and_entities_outlive_their_fleet(library):
    ships = [library.spawn("freighter") for _ in range(400)]
    fleet = library.fleet(ships)
    fleet.place(np.outer(np.arange(400), Z))
    fleet.remove(fleet.ids[:-2])
    assert_shows(fleet.frame(), {398: ships[398].instance, 399: ships[399].instance})
    del fleet
    gc.collect()
    ships[399].position = Y
    assert [place(ships[n].part("pod1"), "Pod") for n in (7, 399)] == [(10, 0, 7), (10, 1, 0)]
    assert len(library.fleet(ships)) == 400


def test_a_fleet_is_a_subject(library):
    ships = [library.spawn("freighter", seed) for seed in range(2)]
    ships[1].position = 9 * Y
    expected = sprue.render(ships, 48).pixels
    assert expected.any() and np.array_equal(sprue.render(library.fleet(ships), 48).pixels, expected)


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda fleet, spawn: fleet.add(fleet[0]), "in a fleet already"),
        (lambda fleet, spawn: fleet.add([spawn()] * 2), "twice"),
        (lambda fleet, spawn: fleet.add([spawn(), "freighter"]), "an Entity.*'freighter'"),
        (lambda fleet, spawn: fleet.add(3), "entities"),
        (lambda fleet, spawn: fleet.remove([0, 1]), "id 1.*removed"),
        (lambda fleet, spawn: fleet.remove(None), "needs ids"),
        (lambda fleet, spawn: fleet[7], "id 7"),
        (lambda fleet, spawn: fleet.place(X, (0, 0, 0, 0)), "no orientation"),
        (lambda fleet, spawn: fleet.place([X, X, X]), r"shape \(3, 3\)"),
        (lambda fleet, spawn: fleet.place(X * np.nan), "nan"),
        (lambda fleet, spawn: fleet.update(-1), "not -1"),
        (lambda fleet, spawn: fleet.frame(3), "camera"),
        (lambda fleet, spawn: setattr(fleet, "threads", 0), "not 0"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(library, call, said):
    def spawn():
        return library.spawn("freighter")

    fleet = library.fleet([spawn(), spawn(), spawn()])
    fleet.remove(1)
    with pytest.raises(SprueError, match=said):
        call(fleet, spawn)
    assert_shows(fleet.frame(), {0: spawn().instance, 2: spawn().instance})


def test_an_entity_of_another_library_is_refused(library, kit):
    with pytest.raises(SprueError, match="of the fleet's library"):
        library.fleet([kit().spawn("freighter")])
