"""`Event` lines, from the text of a description to the callbacks of instances and crowds."""

import pytest

import sprue
from sprue import SprueError
from sprue.migrate import migrate
from tests.runtime.files import glb
from tests.support import write_tree

SLIDE = {"Hips": {0: (0, 0, 0), 2: (2, 0, 0)}}
FILES = {
    "body.glb": glb({"Hips": ("", (0, 0, 0))}, ("Hips",), {"Walk": SLIDE, "Big Slash": SLIDE}),
    "more.glb": glb({"Hips": ("", (0, 0, 0))}, (), {"Walk": SLIDE}),
    "hero.fo3d": """Model body.glb
        Anim 1 3 ModelFile Walk
        Anim 1 15 ModelFile ~Walk
        Anim 1 5 more.glb Walk
        Event walk step 0.25  Event Walk step 0.5
        Event more.glb:Walk step 0.75
        Event "Big Slash" "wind up" 0  Event "Big Slash" hit 0.5  Event "Big Slash" done 1
    """,
}


@pytest.fixture(scope="module", params=["source", "baked"])
def library(request, tmp_path_factory):
    root = write_tree(tmp_path_factory.mktemp("events"), FILES)
    if request.param == "baked":
        sprue.bake(root, root := tmp_path_factory.mktemp("baked") / "out")
    return sprue.open(root)


@pytest.fixture(params=["instance", "crowd"])
def hero(request, library):
    return library.instance("hero.fo3d") if request.param == "instance" else library.crowd("hero.fo3d", 1)


def heard(hero, steps=12, **wanted):
    """The times at which a callback is made, in steps of a quarter of a second."""
    times = []
    hero.on(lambda *ids: times.append(step / 4), **wanted)
    for step in range(1, steps + 1):  # noqa: B007 - the callback reads it
        hero.update(0.25)
        hero.update(0)
    return times


@pytest.mark.parametrize(("action", "times"), [(3, [0.5, 1, 2.5, 3]), (15, [1, 1.5, 3]), (5, [1.5])])
def test_an_event_fires_at_each_of_its_moments_in_the_clip_that_plays(hero, action, times):
    assert hero.event_names == ("step", "wind up", "hit", "done")
    hero.play(1, action)
    assert heard(hero, event="step") == times


@pytest.mark.parametrize(("event", "times"), [("wind up", [0.25]), ("hit", [1]), ("done", [2])])
@pytest.mark.parametrize("track", [0, 2])
def test_a_one_shot_on_any_track_fires_each_event_once(hero, event, times, track):
    hero.play_clip("Big Slash", track=track, once=True)
    assert heard(hero, event=event) == times


@pytest.mark.parametrize(
    ("wanted", "times"),
    [
        ({"at": 0.5}, [1, 3]),
        ({"at": 0.5, "track": 1}, [0.5, 1.5, 2.5]),
        ({"at": 0.5, "clip": "Big Slash"}, [0.5, 1.5, 2.5]),
        ({"event": "hit", "track": 0}, []),
        ({"event": "step", "action": 5}, []),
    ],
)
def test_a_phase_alone_is_one_of_track_0(hero, wanted, times):
    hero.play(1, 3)
    hero.play_clip("Big Slash", track=1, speed=2)
    assert heard(hero, **wanted) == times


def test_a_track_of_no_weight_and_a_clip_that_fades_out_are_silent(hero):
    hero.play_clip("Big Slash", fade=0)
    hero.play_clip("Walk", fade=100)
    hero.play_clip("Big Slash", track=1, weight=0)
    assert heard(hero, event="hit") == []


def test_a_crowd_hears_once_in_an_update_of_all_who_passed_any_moment(library):
    crowd, calls = library.crowd("hero.fo3d", 4), []
    crowd.play(1, 3, phase=[0.45, 0.7, 0.2, 0.3])
    crowd.on(lambda ids: calls.append(ids.tolist()), event="step")
    crowd.update(0.2)
    assert calls == [[0, 2]]


@pytest.mark.parametrize(
    ("wanted", "said"),
    [
        ({"event": "hti"}, "hero.fo3d has no event 'hti'.*'hit'"),
        ({"event": 3}, "no event 3"),
        ({"event": "hit", "clip": "Walk"}, "the clip 'Walk' of hero.fo3d has no event 'hit'"),
        ({"event": "hit", "at": 0.5}, "either a phase or an event"),
        ({}, "either a phase or an event"),
        ({"at": 0.5, "track": 256}, "`track`"),
    ],
)
def test_an_unknown_event_is_refused(hero, wanted, said):
    with pytest.raises(SprueError, match=said):
        hero.on(print, **wanted)


def test_a_model_without_events_says_how_to_name_one(library):
    with pytest.raises(SprueError, match="Event Attack hit"):
        library.instance("body.glb").on(print, event="hit")


@pytest.mark.parametrize(
    ("line", "code", "column", "hint"),
    [
        ("Event Wlak step 0.5", "event-clip-missing", 7, "did you mean 'Walk'"),
        ("Event Walk step 12", "number-out-of-range", 17, "a phase runs from 0 to 1"),
        ("Event Walk step nan", "number-invalid", 17, ""),
    ],
)
def test_a_faulty_line_is_located(tmp_path, line, code, column, hint):
    report = sprue.check(write_tree(tmp_path, FILES | {"hero.fo3d": f"Model body.glb\n{line}\n"}))
    (fault,) = (each for each in report.diagnostics if each.severity == "error")
    assert (fault.code, fault.line, fault.column) == (code, 2, column) and hint in fault.hint


def test_migration_reports_events_as_a_loss(tmp_path):
    source = write_tree(
        tmp_path / "old", FILES | {"hero.fo3d": "Model body.glb Anim 1 3 ModelFile Walk Event Walk step 0"}
    )
    migrated = migrate(source, tmp_path / "new", "standard")
    assert migrated.errors == [] and "the engine has no Event" in migrated.report.text()
