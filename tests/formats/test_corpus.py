"""Every file of the corpus against what independent tools read from it."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from sprue.assets.transforms import box_of
from sprue.core.tree import FolderTree
from sprue.formats import parse_assets
from tests.support import CORPUS, needs_shared

pytestmark = needs_shared

FILES = Path(__file__).with_name("corpus_files.txt").read_text("utf-8").splitlines()
"""Listed in the repository, so that a checkout without the corpus counts each file that it skips."""
INEXACT = {"dual_quaternion", "missing_bones"}


@cache
def references():
    return json.loads((CORPUS / "expected.json").read_bytes())["files"]


@cache
def assets():
    return parse_assets(FILES, FolderTree(CORPUS))


def test_the_list_has_every_file_that_has_a_reference():
    assert [*references()] == FILES, "bring corpus_files.txt up to date"


def assert_box(box, expected, tolerance):
    wanted = np.array([expected["min"], expected["max"]])
    assert np.abs(box - wanted).max() <= tolerance * np.linalg.norm(wanted[1] - wanted[0])


@pytest.mark.parametrize("path", FILES)
def test_file_agrees_with_its_reference(path):
    asset, expected = assets()[path], references()[path]
    if isinstance(asset, Exception):
        raise asset
    assert asset.triangle_count == expected["triangles"]
    if "drawable_nodes" in expected:
        assert sorted(drawable.name for drawable in asset.drawables) == expected["drawable_nodes"]
    if "subsets" in expected:
        assert sum(len(np.unique(d.triangle_materials)) for d in asset.drawables) == expected["subsets"]
    if "textures" in expected:
        external = {m.texture for d in asset.drawables for m in d.materials} - {None, *asset.images}
        assert external <= set(expected["textures"])
        assert "subsets" not in expected or external == set(expected["textures"])
    if "axes" in expected:
        assert asset.axes == tuple(expected["axes"][way] for way in ("right", "up", "front"))
        assert asset.unit_metres == pytest.approx(expected["unit_meters"])
    if isinstance(expected.get("clips"), list):
        assert [*asset.clips] == [clip["name"] or f"clip{i}" for i, clip in enumerate(expected["clips"])]
        for clip, wanted in zip(asset.clips.values(), expected["clips"], strict=True):
            assert (clip.start, clip.duration) == pytest.approx(
                (wanted["start"], wanted["duration"]), abs=1e-6
            )
    if expected.get("rest") and not INEXACT & set(expected.get("features", ())):
        assert_boxes(asset, expected, 1e-2 if path.endswith(".fbx") else 1e-4)


def assert_boxes(asset, expected, pose_tolerance):
    assert_box(asset.bounds(), expected["rest"], 1e-4)
    for pose in expected.get("poses", ()):
        clip = asset.clips[pose["clip"] or "clip0"]
        assert_box(asset.bounds(clip.name, pose["time"] - clip.start), pose, pose_tolerance)
        if node := pose.get("node"):
            drawable = next(d for d in asset.drawables if d.name == node["name"])
            assert_box(box_of(drawable.posed(clip.pose(asset.skeleton, [pose["time"]])[0])), node, 1e-4)
