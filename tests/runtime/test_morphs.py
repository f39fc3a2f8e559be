"""Morph weights and tints on instances and crowds."""

import numpy as np
import pytest

from sprue.core.errors import SprueError
from sprue.scene import Timeline, capture, capture_rigs
from tests.runtime.faces import HAT, MASK, kit
from tests.runtime.kit import close


def lifts(hero):
    """How far Smile has lifted the first vertex of each mesh."""
    return np.concatenate([batch.positions[::3, 2] for batch in hero.batches])


def test_a_mesh_starts_with_the_weights_of_its_file():
    hero = kit().instance()
    assert hero.morph_names == ("Smile", "Frown")
    assert (hero.morph_weight("Smile"), hero.morph_weight("Frown")) == (0, 0.25)
    close(hero.batches[0].positions, [(0, 0, 0), (1.25, 0, 0), (0, 1, 0)])
    close(hero.batches[0].bind_positions[1], (1, 0, 0))


@pytest.mark.parametrize("weight", [0.7, -1.5, 3])
def test_a_set_weight_moves_positions_normals_and_tangents(weight):
    hero = kit().instance()
    hero.set_morph("Smile", weight)
    (batch,), (item,) = hero.batches, capture(hero).items
    assert hero.morph_weight("Smile") == weight
    length = np.hypot(1, weight)
    for found in [
        (batch.positions, batch.normals, batch.posed_tangents),
        (item.positions(0), item.normals(0), item.tangents(0)),
    ]:
        close(found[0][0], (0, 0, weight))
        close(found[1], [(weight / length, 0, 1 / length), (0, 0, 1), (0, 0, 1)])
        close(found[2][:2, :3], [(1 / length, weight / length, 0), (1, 0, 0)])
        close(found[2][:, 3], batch.tangents[:, 3])


def test_a_set_weight_overrules_the_clip_until_it_is_let_go():
    hero = kit().instance()
    hero.play_clip("Grin", fade=0)
    hero.set_morph("Smile", 0)
    hero.update(1)
    close(lifts(hero), [0])
    hero.set_morph("Smile", None)
    close(lifts(hero), [0.5])


def test_a_garment_follows_its_wearer_whenever_it_is_put_on():
    hero = kit().instance(MASK)
    close(lifts(hero), [0, 0])
    hero.play_clip("Grin", fade=0)
    hero.update(0.5)
    close(lifts(hero), [0.25, 0.5])
    hero.set_layers({})
    hero.set_morph("Smile", 0.4)
    hero.set_layers(MASK | HAT)
    close(lifts(hero), [0.4, 0.8, 0])


def test_a_weight_of_a_garment_alone_is_kept_while_that_is_off():
    hero = kit().instance(MASK)
    assert hero.morph_names == ("Smile", "Frown", "Flap")
    hero.set_morph("Flap", 2)
    hero.set_layers({})
    assert hero.morph_names == ("Smile", "Frown") and hero.morph_weight("Flap") == 2
    hero.set_layers(MASK)
    close(hero.batches[0].positions[5], (0, 3, 0))


@pytest.mark.parametrize(("bone", "follows"), [(None, True), ("Neck", False)])
def test_a_joined_instance_follows_only_a_host_whose_skeleton_it_shares(bone, follows):
    made = kit()
    hero, mask = made.instance(), made.instance(path="mask.glb")
    hero.attach(mask, bone)
    hero.play_clip("Grin", fade=0)
    hero.update(0.5)
    close(lifts(mask), [0.5 if follows else 1])
    close(Timeline(hero).at(1).items[1].positions(0)[0, 2], 1.5 if follows else 1)
    mask.set_morph("Smile", 0.1)
    close(lifts(mask), [0.2])


@pytest.mark.parametrize("count", [None, 2])
@pytest.mark.parametrize(
    ("call", "arguments", "message"),
    [
        ("set_morph", ("Smlie", 1), r"hero.fo3d has no morph target 'Smlie'.*did you mean 'Smile'"),
        ("set_morph", ("Flap", None), "no morph target 'Flap'.*choose from"),
        ("set_morph", (["Smile"], 1), "no morph target"),
        ("morph_weight", ("frown",), "did you mean 'Frown'"),
        ("set_morph", ("Smile", np.nan), "the weight of morph target 'Smile' must be .*, not nan"),
        ("set_morph", ("Frown", np.inf), "the weight of morph target 'Frown' must be .*, not inf"),
        ("set_morph", ("Smile", [1, np.nan]), "the weight of morph target 'Smile'"),
        ("set_morph", ("Smile", [1, 1, 1]), "the weight of morph target 'Smile'"),
        ("set_morph", ("Smile", "1"), "the weight of morph target 'Smile'"),
        ("set_tint", ((255, 0, 0),), "the tint must be from 0 to 1, not 255"),
        ("set_tint", ((1, np.nan, 0),), "the tint must be from 0 to 1, not nan"),
        ("set_tint", ((1, 0, 0, 1),), r"the tint must be of shape \(3,\)"),
    ],
)
def test_a_wrong_call_is_refused_by_name_and_changes_nothing(count, call, arguments, message):
    subject = kit().crowd(count) if count else kit().instance()
    subject.set_morph("Smile", 0.5)
    subject.set_tint((0, 1, 0))
    with pytest.raises(SprueError, match=f"(?s){message}"):
        getattr(subject, call)(*arguments)
    for rig in capture_rigs(subject):
        assert (rig.set_morphs, rig.tint) == ({"Smile": 0.5}, (0, 1, 0))


def test_each_member_of_a_crowd_has_its_own_weights():
    crowd = kit().crowd(4)
    crowd.set_layers(MASK, which=[1, 3])
    crowd.play_clip("Grin", phase=0.25, fade=0)
    crowd.set_morph("Smile", [0.9, -1], which=[3, 0])
    crowd.set_morph("Flap", 1, which=2)
    assert crowd.morph_names == ("Smile", "Frown", "Flap")
    close(crowd.morph_weight("Smile"), [-1, 0.25, 0.25, 0.9])
    close(crowd.morph_weight("Flap", [2, 0, 1]), [1, 0, 0])
    close(crowd.skin([1, 3])[:, ::3, 2], [(0.25, 0.5), (0.9, 1.8)])
    crowd.set_morph("Smile", None, which=0)
    close(crowd.skin([0])[0, 0, 2], 0.25)


def test_weights_and_tints_stay_with_their_members_as_others_come_and_go():
    crowd = kit().crowd(3)
    crowd.set_morph("Smile", [1, 2, 3])
    crowd.set_tint(np.eye(3))
    crowd.remove(0)
    crowd.add(1, MASK)
    close(crowd.morph_weight("Smile"), [2, 3, 0])
    close(crowd.tints(), [(0, 1, 0), (0, 0, 1), (1, 1, 1)])
    assert [(hero.morph_weight("Smile"), hero.tint) for hero in crowd.instances([2])] == [(3, (0, 0, 1))]
    crowd.remove(crowd.ids)
    crowd.add(1)
    assert not crowd.customised


def test_a_tint_needs_no_new_outfit_or_group():
    crowd = kit().crowd(3, HAT)
    (group,) = crowd.groups
    assert capture(crowd).items[0].tints is None
    crowd.set_tint((1, 0.5, 0), which=[0, 2])
    expected = [(1, 0.5, 0), (1, 1, 1), (1, 0.5, 0)]
    assert crowd.groups == [group] and crowd.customised
    for tints in (group.tints, group.batches[0].tints, capture(crowd).items[0].tints):
        close(tints, expected)
    close([rig.tint for rig in capture_rigs(crowd)], np.repeat(expected, 2, 0))
    crowd.set_tint(None)
    assert capture(crowd).items[0].tints is None


@pytest.mark.parametrize("count", [None, 1])
def test_a_copy_has_weights_and_a_tint_of_its_own(count):
    subject = kit().crowd(count) if count else kit().instance()
    subject.set_morph("Frown", 1)
    subject.set_tint((0.5, 0.5, 0.5))
    subject.play_clip("Grin", fade=0)
    timeline = Timeline(subject)
    subject.set_morph("Frown", 2)
    subject.set_tint(None)
    (item,) = timeline.at(1).items
    close(item.positions(0)[:2], [(0, 0, 0.5), (2, 0, 0)])
    close(item.tints, [(0.5, 0.5, 0.5)])
    assert timeline.seconds == 2 and not item.morph_weights.flags.writeable


def test_rigs_have_the_weights_of_their_models_targets():
    hero = kit().instance(MASK)
    hero.play_clip("Grin", phase=0.5, fade=0)
    hero.set_morph("Flap", 0.7)
    rigs = capture_rigs(hero)
    assert [rig.set_morphs for rig in rigs] == [{"Flap": 0.7}] * 2
    assert [[*rig.morph_weights] for rig in rigs] == [[*rig.part.model.morphs] for rig in rigs]
    assert [[*rig.morph_weights.values()] for rig in rigs] == [[0.5, 0.25], [0.5, 0.7]]
