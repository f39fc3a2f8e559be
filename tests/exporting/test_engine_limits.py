"""What an FBX export says of a clip that is too long for FOnline's engine."""

import pytest

import sprue
from sprue.formats.gltf_writer import write_glb
from tests.long_clips import captured
from tests.support import write_tree


@pytest.mark.parametrize(("seconds", "refused"), [(20, False), (600, True)])
def test_export_warns_of_a_clip_whose_times_the_engine_refuses(tmp_path, seconds, refused):
    files = {"take.glb": write_glb(captured(seconds, 3, 10, noise=0.1)), "x.fo3d": "Model take.glb"}
    source = write_tree(tmp_path / "source", files)
    output = write_tree(tmp_path / "output", {"x.fo3d": "Model take.fbx\nAnim 1 1 ModelFile Take"})
    report = sprue.export(sprue.open(source, "legacy").instance("x.fo3d"), output / "take.fbx")
    assert [loss.code for loss in report.diagnostics] == ["export-fbx-key-times"] * refused
    assert [fault.code for fault in sprue.check(output, dialect="fonline").errors] == [
        "keys-collide"
    ] * refused
