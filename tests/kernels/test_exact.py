"""The kernels in float64, against the NumPy that they stand in for."""

from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.animation import exact
from sprue.assets import Interpolation, Vertices
from sprue.meshops.bounds import swept_box
from sprue.model.bounds import MeasuredBounds
from tests.pack.samples import random_asset

SKIN = "positions", "normals", "uvs", "influences", "weights"


def without_cubics(clip):
    return clip.with_channels(
        c._replace(interpolation=Interpolation.LINEAR, tangents=None) if c.tangents is not None else c
        for c in clip.channels()
    )


@pytest.mark.parametrize("seed", range(12))
def test_samples_poses_and_boxes_match_numpy(seed):
    asset = random_asset(seed)
    rig, drawables = (
        asset.skeleton,
        [
            replace(each, vertices=Vertices(**{name: getattr(each, name) for name in SKIN}))
            for each in asset.drawables
        ],
    )
    for clip in (*asset.clips.values(), *map(without_cubics, asset.clips.values())):
        times = np.sort(np.append(np.linspace(-0.5, clip.duration + 0.5, 40), clip.times))
        np.testing.assert_allclose(
            exact.sample(clip, rig.trs, times), clip.sample(rig.trs, times), atol=1e-12
        )
        np.testing.assert_allclose(exact.pose(clip, rig, times), world := clip.pose(rig, times), atol=1e-9)
        batches = np.array_split(world, 3)
        np.testing.assert_allclose(
            exact.KernelSweeper().box(drawables, batches, {}), swept_box(drawables, batches), atol=1e-9
        )


def test_a_models_boxes_are_the_same_by_either_sweeper(demo_root):
    library = sprue.open(demo_root)
    model = library.model("hero.fo3d")
    usual = MeasuredBounds(model, library.resources)
    swept = MeasuredBounds(model, library.resources).swept_by(exact.KernelSweeper())
    links = [n for n, link in enumerate(model.definition.links) if link.kind == "attach"]
    for ours, theirs in [
        (swept.aggregate, usual.aggregate),
        *((swept.link(n, 1), usual.link(n, 1)) for n in links),
    ]:
        np.testing.assert_allclose(ours, theirs, rtol=2e-7)
