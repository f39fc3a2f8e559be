"""Morph weights that clips animate, and the bounds that hold them."""

import numpy as np
import pytest

from sprue.assets import Interpolation
from sprue.model import Morph
from tests.runtime.faces import MASK, clip, curve, head, kit
from tests.runtime.kit import HERE, IDLE, RUN, WALK, anim, close, link


def weights(subject):
    return np.ravel([subject.morph_weight("Smile"), subject.morph_weight("Frown")])


@pytest.fixture(params=["instance", "crowd"])
def make(request):
    return lambda made: made.instance() if request.param == "instance" else made.crowd(1)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [0.25, 0.5, 0.75, 2]),
        ({"interpolation": Interpolation.STEP}, [0, 0, 0, 1]),
        # Hermite's cubic with level ends is 3t² − 2t³.
        ({"interpolation": Interpolation.CUBIC, "tangents": np.zeros((3, 2))}, [5 / 32, 0.5, 27 / 32, 2]),
    ],
)
def test_a_weight_follows_its_curve(make, options, expected):
    subject = make(kit(head(clip("Talk", 2.0, curve("Smile", (0, 0), (1, 1), (2, 3), **options)))))
    subject.play_clip("Talk", fade=0)
    for seconds, weight in zip([0.25, 0.25, 0.25, 0.75], expected, strict=True):
        subject.update(seconds)
        close(weights(subject), [weight, 0.25])


def test_weights_fade_with_their_clips(make):
    subject = make(kit())
    subject.play_clip("Scowl", fade=0)
    subject.update(0.1)
    close(weights(subject), [-1, 1])
    subject.play_clip("Grin", fade=1)
    subject.update(0.25)
    close(weights(subject), 0.75 * np.array([-1, 1]) + 0.25 * np.array([0.125, 0.25]))
    subject.update(0.75)
    close(weights(subject), [0.5, 0.25])


def test_a_clip_without_curves_fades_back_to_the_weights_of_the_file(make):
    subject = make(kit())
    subject.play_clip("Scowl", fade=0)
    subject.update(0.1)
    subject.play_clip("Nod", fade=1)
    subject.update(0.5)
    close(weights(subject), [-0.5, 0.625])


def test_a_reversed_mapping_plays_its_weights_backwards(make):
    subject = make(kit())
    subject.play(*RUN, fade=0)
    subject.update(0.5)
    close(weights(subject), [0.75, 0.25])


def test_a_batch_has_the_deltas_and_weights_that_give_its_positions():
    hero = kit().instance(MASK)
    hero.play_clip("Grin", phase=0.3, fade=0)
    hero.set_morph("Flap", -2)
    (batch,) = hero.batches
    positions = batch.bind_positions.copy()
    for target, weight in zip(batch.morphs, batch.morph_weights, strict=True):
        positions[target.rows] += weight * target.deltas["positions"]
    close(positions, [(0, 0, 0.3), (1.25, 0, 0), (0, 1, 0), (0, 0, 0.6), (1, 0, 0), (0, -1, 0)])
    close(batch.positions, positions)


def test_a_group_has_the_weights_of_each_member():
    crowd = kit().crowd(2)
    crowd.set_morph("Smile", [0.1, 0.9])
    close(crowd.groups[0].batches[0].morph_weights, [(0.1, 0.25), (0.9, 0.25)])


@pytest.mark.parametrize("weight", [4, -4])
def test_live_bounds_hold_a_set_weight(weight):
    hero, crowd = kit().instance(MASK), kit().crowd(2, MASK)
    hero.set_morph("Smile", weight)
    crowd.set_morph("Smile", weight, which=1)
    close(hero.bounds(), [(0, 0, min(2 * weight, 0)), (1.25, 1, max(2 * weight, 0))])
    calm, smiling = crowd.bounds()
    assert (smiling[0] <= hero.bounds()[0] + 1e-5).all() and (smiling[1] >= hero.bounds()[1] - 1e-5).all()
    assert np.ptp(calm[:, 2]) < 0.1


def test_a_models_boxes_hold_what_its_clips_and_lines_morph():
    made = kit(default=link("default", morphs=(Morph("Frown", 2, HERE),)))
    model = made.model("hero.fo3d")
    bounds, grin, margin = made.bounds(model), model.clip_named("Grin"), 0.011
    close(bounds.clip(grin), [(0, 0, 0), (3, 1, 1)], margin)
    close(bounds.clip(model.clip_named("Nod")), [(0, 0, 0), (3, 2, 0)], margin)
    close(bounds.link(0, grin)[:, 2], [0, 2], 2 * margin)


def test_the_frame_of_a_sprite_grows_with_a_set_weight():
    hero = kit(anims=(anim(IDLE, "Nod"), anim(WALK, "Grin"))).instance()
    before = hero.frame_rectangle()
    hero.set_morph("Frown", 9)
    assert hero.frame_rectangle().width > 4 * before.width
    hero.set_morph("Frown", None)
    assert hero.frame_rectangle() == before
