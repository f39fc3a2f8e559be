"""The demo's `.x` writer, against the reader that the corpus holds to account."""

import numpy as np

import sprue
from sprue.demo.directx import write_x
from sprue.demo.rigging import Armature, Joint
from sprue.demo.shapes import box, turn


def test_frames_faces_and_keys_come_back(tmp_path):
    rig = Armature({"Arm": Joint("", (1, 2, 3), (10, 20, 30)), "Hand": Joint("Arm", (0, 0, 2))})
    times = np.linspace(0, 1, 5)
    swing = rig.clip("Swing", times, {"Arm": turn(40 * times, 50 * times, -30 * times)})
    asset = rig.asset({"Hand": box("red", 1, 2, 3).moved(z=1)}, "palette.png", [swing])
    (tmp_path / "arm.x").write_bytes(write_x(asset))
    read = sprue.read_asset(tmp_path / "arm.x")
    for look in [(None, 0), ("Swing", 0.3), ("Swing", 1)]:
        assert np.allclose(read.bounds(*look), asset.bounds(*look), atol=1e-3)
    [before], [after] = asset.drawables, read.drawables
    for name in ("positions", "normals", "uvs"):
        corners = [getattr(drawable, name)[drawable.triangles] for drawable in (before, after)]
        assert np.allclose(*corners, atol=1e-4)
    assert after.materials[0].texture == "palette.png"
