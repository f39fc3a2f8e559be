import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks import kits
from sprue.meshops.bounds import swept_box
from sprue.model import Anim, ClipRef, Definition, DisabledMesh, Link
from sprue.model.bounds import MeasuredBounds, padded
from tests.pack.samples import HERE, Shelf, block, body, random_asset, slide


def anim(pair, clip, **options):
    return Anim(pair, ClipRef("body", clip), HERE, **options)


def bounds_of(assets, *, default=None, **fields):
    shelf = Shelf(assets)
    model = shelf.add(Definition("hero", "body", default or Link("default", HERE), **fields))
    return MeasuredBounds(model, shelf)


def hiding(*meshes, kind="default", **fields):
    return Link(kind, HERE, disabled_meshes=tuple(DisabledMesh(mesh, HERE) for mesh in meshes), **fields)


def assert_box(box, low, high, margin=0.01):
    np.testing.assert_allclose(box, [np.subtract(low, margin), np.add(high, margin)], atol=1e-5)


@pytest.mark.parametrize(("reach", "margin"), [(1, 0.01), (10, 0.01), (200, 0.2)])
def test_the_margin_is_a_thousandth_of_the_largest_coordinate_or_a_centimetre(reach, margin):
    assert_box(padded(np.array([[-reach, 0, 0], [0, 1, 1.0]])), [-reach, 0, 0], [0, 1, 1], margin)


def test_an_endless_clip_is_measured():
    bounds = bounds_of({"body": body(slide("Drift", 5, seconds=1e8))}, anims=(anim((1, 1), "Drift"),))
    assert_box(bounds.aggregate, [0, 0, 0], [6, 3, 1])


@pytest.mark.parametrize("seed", range(3))
def test_the_patches_that_are_not_skinned_lie_inside(seed):
    rig, rng = kits.skeleton(64), np.random.default_rng(seed)
    skin = kits.tubes(rig, list(range(1, 65)), 3, rng)
    world = kits.moving(rig, 1, rng).pose(rig, np.linspace(0, 1, 24))
    points = skin.posed(world).reshape(-1, 3)
    np.testing.assert_allclose(swept_box([skin], np.split(world, 3)), [points.min(0), points.max(0)], 1e-6)


def test_without_mappings_every_box_is_the_rest_box_before_link_transforms():
    bounds = bounds_of({"body": body(slide("Walk", 5))}, default=Link("default", HERE, scale=(9, 9, 9)))
    assert_box(bounds.aggregate, [0, 0, 0], [1, 3, 1])
    assert_box(bounds.view, [0, 0, 0], [1, 3, 1])
    assert_box(bounds.clip(0), [0, 0, 0], [6, 3, 1])


def test_the_aggregate_joins_the_mapped_clips_only():
    assets = {"body": body(slide("A", 2), slide("B", -3), slide("Unmapped", 9))}
    bounds = bounds_of(assets, anims=(anim((1, 1), "A"), anim((1, 3), "B", reversed=True)))
    assert_box(bounds.aggregate, [-3, 0, 0], [3, 3, 1])


@pytest.mark.parametrize(
    ("pairs", "chosen"),
    [([(1, 3), (0, 1), (1, 1)], 2), ([(1, 3), (0, 1), (2, 1)], 1), ([(1, 3), (1, 5), (1, 4)], 0)],
)
def test_the_view_prefers_unarmed_idle_then_any_idle_then_the_first(pairs, chosen):
    assets = {"body": body(*(slide(str(index), index + 1) for index in range(3)))}
    bounds = bounds_of(assets, anims=tuple(anim(pair, str(index)) for index, pair in enumerate(pairs)))
    assert_box(bounds.view, [0, 0, 0], [chosen + 2, 3, 1])


@pytest.mark.parametrize(("hidden", "top"), [(["Head"], 1), ([""], 3), (["Head", "Trunk"], 3)])
def test_hidden_meshes_are_left_out_unless_nothing_remains(hidden, top):
    assert_box(bounds_of({"body": body()}, default=hiding(*hidden)).aggregate, [0, 0, 0], [1, top, 1])


def test_a_child_on_a_bone_is_carried_through_each_clip():
    link = Link("attach", HERE, 1, 1, "hat", "Head", move=(0, 1, 0), scale=(2, 2, 2))
    assets = {"body": body(slide("A", 2), slide("B", -3)), "hat": block()}
    bounds = bounds_of(assets, links=(link,), anims=(anim((1, 1), "A"), anim((1, 3), "B")))
    assert_box(bounds.link(0, 0), [0, 3, 0], [4, 5, 2], 0.03)
    assert_box(bounds.link(0), [-3, 3, 0], [4, 5, 2], 0.03)


def test_the_attaching_link_hides_meshes_of_the_child():
    link = hiding("Head", kind="attach", layer=1, value=1, child="twin", bone="Trunk")
    assert_box(bounds_of({"body": body(), "twin": body()}, links=(link,)).link(0), [0] * 3, [1] * 3, 0.02)


def test_a_shared_skeleton_child_is_posed_by_joint_name_and_its_own_joints_follow():
    link = Link("attach", HERE, 1, 1, "coat", move=(0, 0, 1))
    assets = {"body": body(slide("A", 2)), "coat": body(head="Hood")}
    bounds = bounds_of(assets, links=(link,), anims=(anim((1, 1), "A"),))
    assert_box(bounds.link(0), [0, 0, -1], [3, 3, 0], 0.02)


@settings(max_examples=40)
@given(st.integers(0, 2**32), st.booleans())
def test_every_vertex_lies_inside_the_box_and_some_touch_its_margin(seed, interpolate):
    asset = random_asset(seed)
    clip = asset.clips["clip0"]
    times = set(np.linspace(0, clip.duration, math.ceil(60 * clip.duration) + 1))
    timelines = [channel.times for channel in (*clip.channels(), *clip.curves)]
    for keys in [np.unique(np.concatenate([[], *timelines])), *timelines]:
        times |= {*keys, *((keys[1:] + keys[:-1]) / 2)}
    times = np.unique(np.clip(sorted(times), 0, clip.duration))
    world = clip.pose(asset.skeleton, times, nearest=not interpolate)
    curves = {
        c.name: c.channel.sample(times, nearest=not interpolate)[:, 0] for c in clip.curves if c.joint == 1
    }
    points = np.concatenate(
        [
            d.posed(pose, {name: weights[n] for name, weights in curves.items()})[d.triangles].reshape(-1, 3)
            for d in asset.drawables
            for n, pose in enumerate(world)
        ]
    )

    box = bounds_of({"body": asset}, anims=(anim((1, 1), "clip0"),), interpolate=interpolate).aggregate

    assert (points > box[0]).all() and (points < box[1]).all()
    assert_box(box, points.min(0), points.max(0), max(0.01, 0.001 * np.abs(points).max()))
