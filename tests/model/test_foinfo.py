import numpy as np
import pytest

from sprue.model import Anim, ClipRef, Definition, Link, foinfo
from sprue.model.bounds import WHOLE, MeasuredBounds
from tests.pack.samples import HERE, Shelf, body, slide


def section(mappings, known=None, **fields):
    shelf = Shelf({"body": body(slide("Idle", 1, seconds=2), slide("Walk", 2, seconds=1))})
    anims = tuple(Anim(pair, ClipRef("body", clip), HERE, speed=speed) for pair, clip, speed in mappings)
    model = shelf.add(Definition("a/b.fo3d", "body", Link("default", HERE, speed=3), anims=anims, **fields))
    return foinfo.section(model, MeasuredBounds(model, shelf, known))


def rows(text):
    return dict(line.split(" = ") for line in text.splitlines()[1:-1])


def box_lines(prefix, *values):
    sides = ("MinX", "MinY", "MinZ", "MaxX", "MaxY", "MaxZ")
    return "".join(f"{prefix}{side} = {value}\n" for side, value in zip(sides, values, strict=True))


def test_the_layout_is_the_engines():
    assert section([((1, 1), "Idle", 1), ((1, 3), "Walk", 2)], action_aliases={5: 3}) == (
        "[a/b.fo3d]\nBoundsVersion = 2\n"
        + box_lines("ModelBounds", -0.01, -0.01, -0.01, 3.01, 3.01, 1.01)
        + box_lines("ViewBounds", -0.01, -0.01, -0.01, 2.01, 3.01, 1.01)
        + "StateAnimations = 1 1 1\nActionAnimations = 1 3 5\nDurationsMs = 2000 500 500\n"
        + "BoundsStateAnimations = 1 1\nBoundsActionAnimations = 1 3\n"
        + box_lines("Bounds", *["-0.01 -0.01"] * 3, "2.01 3.01", "3.01 3.01", "1.01 1.01")
        + "\n"
    )


def test_empty_groups_are_left_out():
    assert list(rows(section([])))[-1] == "ViewBoundsMaxZ"


def test_states_are_outer_and_a_value_that_is_aliased_away_is_not_listed():
    found = rows(
        section([((1, 3), "Walk", 1)], state_aliases={0: 1, 1: 1}, action_aliases={3: 1, 5: 3, 4: 3})
    )
    assert (found["StateAnimations"], found["ActionAnimations"]) == ("0 0 1 1", "5 4 5 4")


@pytest.mark.parametrize(
    ("aliases", "listed"), [({5: 3, 4: 3}, "3 5 4"), ({5: 3, 3: 3, 4: 3}, "5 3 4"), ({3: 3, 5: 3}, "3 5")]
)
def test_a_value_that_is_its_own_alias_is_listed_where_that_alias_stands(aliases, listed):
    assert rows(section([((1, 3), "Walk", 1)], action_aliases=aliases))["ActionAnimations"] == listed


def test_a_mapping_that_nothing_reaches_keeps_its_box():
    found = rows(section([((1, 3), "Walk", 1)], action_aliases={3: 1}))
    assert "DurationsMs" not in found and found["BoundsActionAnimations"] == "3"


def test_half_a_millisecond_rounds_up():
    assert rows(section([((1, 3), "Walk", 16)]))["DurationsMs"] == "63"


def test_the_speed_is_a_float32():
    # As a float32, 3.2 is 3.20000005, so a second lasts just under 312.5 ms.
    assert rows(section([((1, 3), "Walk", 3.2)]))["DurationsMs"] == "312"


@pytest.mark.parametrize(
    ("number", "text"), [(1, "1"), (-0.0, "0"), (1 / 3, "0.33333334"), (1500, "1500"), (2e-7, "2e-07")]
)
def test_floats_take_their_shortest_form(number, text):
    assert rows(section([], {(WHOLE, WHOLE): np.full((2, 3), number)}))["ModelBoundsMinX"] == text
