"""Visibility groups at run time."""

from dataclasses import replace

import pytest

from sprue.model import VisibilitySidecar
from tests.runtime.kit import IDLE, WALK, Kit, X, anim, asset, described, drawable, skeleton, slide

RIG = skeleton(Arm=("", X), Open=("Arm", X), Fist=("Arm", 2 * X))
BODY = asset(
    RIG,
    *(drawable(RIG, name) for name in ("Arm", "Open", "Fist")),
    Grab=[slide(RIG, "Arm", (0, X), (1, X))],
    Hold=[slide(RIG, "Arm", (0, X), (1, X))],
)
SIDECAR = VisibilitySidecar(
    {0: ("Open",), 5: ("Fist",)},
    ({0: ((0, True), (9, False)), 5: ((0, False), (9, True))}, {0: ((0, False),), 5: ((0, True),)}),
)


def kit(**options):
    anims = (anim(IDLE, "Grab", **options), anim(WALK, "Hold"))
    return Kit({"body.glb": BODY}, described(anims=anims, sidecar=SIDECAR))


def shown(hero):
    (batch,) = hero.batches
    assert len(batch.triangles) == len(batch.ranges)
    return [hero.model.mesh.drawables[span.drawable].name for span in batch.ranges][1:]


def test_groups_switch_at_their_tick_on_every_loop_and_no_batch_is_rebuilt():
    hero, seen = kit().instance(), []
    batches = hero.batches
    hero.play(*IDLE)
    for _ in range(60):
        seen += shown(hero)
        hero.update(1 / 30)
    assert seen == (["Open"] * 9 + ["Fist"] * 21) * 2 and hero.batches == batches


@pytest.mark.parametrize(("options", "seconds"), [({"speed": 3}, 0.1), ({"reversed": True}, 0.1)])
def test_groups_keep_step_with_the_clips_clock(options, seconds):
    hero = kit(**options).instance()
    hero.play(*IDLE)
    hero.update(seconds)
    assert shown(hero) == ["Fist"]


def test_bounds_hold_only_what_shows():
    hero = kit().instance()
    assert hero.bounds()[1, 0] == 3
    hero.play(*WALK)
    assert hero.bounds()[1, 0] == 4


def test_a_caller_can_force_a_group_or_choose_the_animation():
    hero = kit().instance()
    hero.show_group(5, True)
    assert shown(hero) == ["Open", "Fist"]
    hero.show_group(0, False)
    hero.show_group(5, None)
    assert shown(hero) == []
    hero.show_group(0, None)
    hero.choose_visibility(1)
    assert shown(hero) == ["Fist"]
    hero.choose_visibility(None)
    assert shown(hero) == ["Open"]


def test_a_hidden_node_hides_those_below_it():
    blink = replace(BODY.clips["Grab"], visibility={RIG.index["Arm"]: ((0.0, True), (0.5, False))})
    body = replace(BODY, clips={"Grab": blink}, visible={RIG.index["Fist"]: False})
    hero = Kit({"body.glb": body}).instance(path="body.glb")
    hero.play_clip("Grab")
    assert shown(hero) == ["Open"]
    hero.update(0.5)
    assert hero.batches[0].triangles.shape == (0, 3)


def test_each_member_of_a_crowd_has_its_own_groups():
    crowd = kit().crowd(4)
    crowd.play(*IDLE, phase=[0, 0.5, 0, 0])
    crowd.show_group(5, True, which=[2])
    crowd.choose_visibility(1, which=[3])
    assert crowd.groups[0].batches[0].visible.tolist() == [[1, 1, 0], [1, 0, 1], [1, 1, 1], [1, 0, 1]]
