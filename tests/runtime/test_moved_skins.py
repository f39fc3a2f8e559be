"""A skin that was moved after binding, in a live model."""

import sprue
from sprue.assets.transforms import box_of, translation
from tests.formats.fbx_files import Fbx, curve
from tests.formats.reading import close
from tests.formats.test_fbx_meshes import leg, moved


def test_a_moved_skin_plays_a_clip_of_another_file(tmp_path):
    body, clips = Fbx(), Fbx()
    leg(body, Lcl_Translation=(0, 0, 7))
    knee = clips.node("Knee", clips.node("Hip", Lcl_Translation=(0, 1, 0)), Lcl_Translation=(0, 2, 0))
    clips.take(0, 1)
    clips.animate(knee, "Lcl Rotation", Z=curve({0: 0, 1: -90}))
    (tmp_path / "leg.fbx").write_bytes(body.binary())
    (tmp_path / "kick.fbx").write_bytes(clips.binary())
    (tmp_path / "leg.fo3d").write_text("Model leg.fbx\nAnim 1 1 kick.fbx Move\n")
    instance = sprue.open(tmp_path).instance("leg.fo3d")
    instance.play(1, 1)
    instance.update(0.5)
    close(box_of(instance.batches[0].positions), box_of(moved(translation(0, 0, 7), -0.5)))
