"""The BVH reader, against arithmetic and against Blender."""

import numpy as np
import pytest

import sprue
from sprue.core.errors import SprueError
from sprue.core.tree import MemoryTree
from sprue.demo.capture import dance_bvh
from sprue.formats import parse_asset
from tests.peers import in_blender

TEXT = """HIERARCHY
ROOT Bip01 Pelvis
{
  OFFSET 0 5 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Arm {
    OFFSET 2 0 0
    CHANNELS 3 Yrotation Zrotation Xrotation
    End Site
    {
      OFFSET 0 1 0
    }
  }
}
MOTION
Frames: 3
Frame Time: 0.5
0 5 0 0 0 0 0 0 0
1 7 3 90 0 90 0 0 0
0 0 0 0 0 0 90 90 0
"""


def read(text=TEXT):
    return parse_asset(text.encode() if isinstance(text, str) else text, "takes/wave.bvh", MemoryTree({}))


def poses(asset):
    return asset.clips["wave"].pose(asset.skeleton, [0, 0.5, 1])[:, 1:, :3, 3]


def test_a_position_replaces_the_offset_and_the_first_angle_is_the_outermost():
    asset = read()
    assert asset.skeleton.names == ("", "Bip01 Pelvis", "Arm", "Arm_end") and asset.notes == ()
    assert asset.clips["wave"].duration == 1 and asset.drawables == ()
    expected = [
        [[0, 5, 0], [2, 5, 0], [2, 6, 0]],
        [[1, 7, 3], [1, 7, 1], [0, 7, 1]],  # Rz·Ry takes +X to −Z, and +Y to −X
        [[0, 0, 0], [2, 0, 0], [2, 0, 1]],  # Ry·Rz takes +Y to +Z
    ]
    assert poses(asset) == pytest.approx(np.array(expected), abs=1e-5)


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
        TEXT.replace("\n", "\r").encode(),
        TEXT.encode("utf-16"),
        TEXT.replace("  ", "\t").replace("0 0", "0\xa00").encode("cp1252"),
        TEXT.replace("JOINT", "joint")
        .replace("End Site", "END SITE")
        .replace("position", "POSITION")
        .encode(),
        TEXT.replace("1 7 3 ", "1 7 3\n").encode() + b"\n\n\0\0",
    ],
)
def test_a_file_as_people_save_it_reads_the_same(saved):
    assert np.array_equal(poses(read(saved)), poses(read())) and read(saved).notes == ()


@pytest.mark.parametrize(
    ("text", "duration"),
    [(TEXT[:-8], 0.5), (TEXT.replace("Frames: 3", "Frames: 2"), 1)],
    ids=["cut", "longer"],
)
def test_a_wrong_number_of_frames_is_noted(text, duration):
    asset = read(text)
    assert asset.clips["wave"].duration == duration and "whole ones" in asset.notes[0].message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("HIERARCHY", "HIERARKY", "does not start with HIERARCHY"),
        ("OFFSET 2 0 0", "OFFSET 2,5 0 0", "line 7: '2,5' has a decimal comma"),
        ("3 Yrotation", "3 Wrotation", "line 8: 'Wrotation' is not a channel"),
        ("CHANNELS 3", "CHANNELS -3", "cannot have '-3' channels"),
        ("}\nMOTION", "MOTION", "'Bip01 Pelvis' lacks its }"),
        ("}\nMOTION", "}}\nMOTION", "'}' is out of place"),
        ("Arm {", "Arm", "'Arm' lacks its {"),
        ("MOTION", "", "out of place"),
        ("Time: 0.5", "Time: 0", "Frame Time is 0"),
        ("1 7 3 ", "1 7 ", "frame 2 has 8 numbers, for 9 channels"),
        ("1 7 3 ", "1 nan 3 ", "not finite"),
    ],
)
def test_damage_is_named(old, new, words):
    with pytest.raises(SprueError, match=r"takes/wave\.bvh") as error:
        read(TEXT.replace(old, new))
    assert words in error.value.message


def test_blender_poses_the_demos_file_alike(tmp_path):
    (file := tmp_path / "dance.bvh").write_bytes(dance_bvh())
    (theirs,) = in_blender("bvh_in_blender.py", {"path": str(file), "frame": 10})
    asset = sprue.read_asset(file)
    ours = asset.clips["dance"].pose(asset.skeleton, [10 / 30])[0, :, :3, 3]
    assert len(theirs) == 17
    for name, place in theirs.items():
        assert ours[asset.skeleton.index[name]] == pytest.approx(place, abs=1e-2)
