import codecs

import numpy as np
import pytest

import sprue
from sprue.assets.transforms import rotation
from tests.support import write_tree
from tests.workbench.client import Client, points_of

HEAD = "Model art/fox.glb\nLayer 1 Value 1\n"
SWORD = "Attach art/gear_sword.glb Link R_Grip"


def fitting(kit, text, **more):
    """A client that has chosen the first attachment of a description."""
    write_tree(kit, {"own.fo3d": text, **{f"{name}.fo3d": other for name, other in more.items()}})
    client = Client(kit).go("model=own.fo3d&layer.1=1&clip=Attack&time=0.3")
    client.do("fit.choose", part=1)
    return client


def worn(kit):
    own = sprue.open(kit).instance("own.fo3d", {1: 1})
    own.play_clip("Attack", fade=0)
    own.update(0.3)
    return own


def drag(client, tool, axis, amount):
    """Returns the frame of the handles. What is seen during the drag is what the saved text gives."""
    handles = client.last["frame"]["gizmo"][tool]["matrix"].reshape(4, 4).T.astype(float)
    client.do("fit.drag", tool=tool, axis=axis, amount=amount / 2)
    client.do("fit.drag", tool=tool, axis=axis, amount=amount)
    seen = client.points
    client.do("fit.drop", keep=True)
    client.do("edits.save")
    np.testing.assert_allclose(points_of(worn(client.root)), seen, atol=1e-3)
    return handles


@pytest.mark.parametrize("axis", [0, 1, 2])
@pytest.mark.parametrize("tool", ["move", "rotate", "scale"])
@pytest.mark.parametrize("start", ["", "MoveZ 0.2 RotX 20 RotY -50 RotZ 70 Scale 1.5", "RotY 90 RotZ 60"])
def test_a_part_follows_the_handle_that_is_dragged(kit, tool, axis, start):
    child = "Model art/gear_sword.glb MoveY 0.1 RotZ 15"
    client = fitting(kit, f"{HEAD}Attach blade.fo3d Link R_Grip {start}\n", blade=child)
    before = worn(kit).children[0].matrices[0]
    handles = drag(client, tool, axis, 90 if tool == "rotate" else 0.5)
    change = rotation(axis, 90) if tool == "rotate" else np.eye(4)
    if tool != "rotate":
        change[axis, 3 if tool == "move" else axis] = 0.5
    expected = handles @ change @ np.linalg.inv(handles) @ before
    np.testing.assert_allclose(worn(kit).children[0].matrices[0], expected, atol=1e-3)


def test_the_engine_negates_move_z_and_rot_x(kit):
    client = fitting(kit, f"{HEAD}{SWORD}\n")
    bone = worn(kit).joint("R_Grip")
    np.testing.assert_allclose(drag(client, "move", 2, 0.25)[:3, 2], -bone[:3, 2], atol=1e-5)
    np.testing.assert_allclose(drag(client, "rotate", 0, 30)[:3, 0], bone[:3, 0], atol=1e-5)
    drag(client, "scale", None, 2)
    assert (kit / "own.fo3d").read_text() == f"{HEAD}{SWORD} MoveZ 0.25 RotX -30 Scale 2\n"


@pytest.mark.parametrize(
    ("mark", "encoding"), [(b"", "cp1251"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")]
)
def test_saving_changes_no_other_byte_and_undo_brings_all_back(kit, mark, encoding):
    def saved(bone, move, more):
        text = f"# Меч героя\r\n{HEAD}\tAttach art/gear_sword.glb   Link {bone}{more} # рука\r\n"
        text += f"  MoveY\t{move} RotZ 05.0"
        return mark + text.encode(encoding)

    client = fitting(kit, saved("R_Grip", "0.10", ""))
    client.do("fit.link", bone="Head")
    client.do("fit.set", field="MoveY", value=-0.5)
    client.do("fit.set", field="RotX", value=45)
    assert (kit / "own.fo3d").read_bytes() == saved("R_Grip", "0.10", "")
    client.do("edits.save")
    assert (kit / "own.fo3d").read_bytes() == saved("Head", "-0.5", " RotX 45")
    client.do("edits.undo")
    assert (kit / "own.fo3d").read_bytes() == saved("R_Grip", "0.10", "")
    assert client["fit"]["chosen"]["bone"] == "R_Grip"


def test_a_shared_template_is_named_before_it_is_saved(kit):
    include = "Model art/fox.glb\nInclude TEMPLATE_arms.fo3d\n"
    client = fitting(kit, include, other=include, TEMPLATE_arms=f"Layer 1 Value 1 {SWORD}\n")
    assert "other.fo3d" in client["fit"]["chosen"]["shared"]
    client.do("fit.set", field="MoveX", value=1)
    asked = client.attempt("edits.save")
    assert asked["question"]["items"] == ["other.fo3d"]
    assert "MoveX" not in (kit / "TEMPLATE_arms.fo3d").read_text()
    client.answer(asked, "Save for all")
    assert (kit / "TEMPLATE_arms.fo3d").read_text() == f"Layer 1 Value 1 {SWORD} MoveX 1\n"
    assert (kit / "own.fo3d").read_text() == include


def test_values_from_a_placeholder_are_left_alone(kit):
    line = "Layer 1 Value 1 Attach art/gear_sword.glb Link %hand% MoveX %reach% RotY %turn% MoveY"
    include = "Model art/fox.glb\nInclude TEMPLATE_arms.fo3d hand R_Grip reach 0.3 turn 10\n"
    client = fitting(kit, include, TEMPLATE_arms=f"{line} 2\n")
    assert list(client["fit"]["chosen"]["locked"]) == ["Link", "MoveX", "RotY"]
    assert [tool["free"] for tool in client.last["frame"]["gizmo"].values()] == [[1, 2], [2], [0, 1, 2]]
    assert "%name%" in client.refused("fit.set", field="MoveX", value=1)
    assert "%name%" in client.refused("fit.link", bone="Head")
    client.do("fit.reset")
    drag(client, "rotate", 2, 40)
    assert (kit / "TEMPLATE_arms.fo3d").read_text() == f"{line} 0 RotZ 40\n"


def test_an_attachment_of_an_attachment_is_written_to_its_own_description(kit):
    blade = "Model art/gear_sword.glb\nLayer 1 Value 1 Attach art/hat_cap.glb Link Sword"
    client = fitting(kit, f"{HEAD}Attach blade.fo3d Link R_Grip\n", blade=blade)
    client.do("fit.choose", part=2)
    drag(client, "move", 1, 0.5)
    assert (kit / "blade.fo3d").read_text() == f"{blade} MoveY 0.5"


def test_a_cancelled_drag_and_a_scale_of_zero_change_nothing(kit):
    client = fitting(kit, f"{HEAD}{SWORD} Scale 2\n")
    before = client.points
    client.do("fit.drag", tool="move", axis=0, amount=1)
    client.do("fit.drop", keep=False)
    assert "cannot be 0" in client.refused("fit.set", field="ScaleX", value=0)
    np.testing.assert_allclose(client.points, before, atol=1e-6)
    assert not client["edits"]["unsaved"]


@pytest.mark.parametrize(
    ("answer", "ending"), [("Overwrite", " MoveX 1\n"), ("Drop my changes", " MoveX 2\n")]
)
def test_a_file_that_changed_on_disk_is_not_overwritten_without_asking(kit, answer, ending):
    client = fitting(kit, f"{HEAD}{SWORD}\n")
    client.do("fit.set", field="MoveX", value=1)
    client.save_file("own.fo3d", f"{HEAD}{SWORD} MoveX 2\n")
    assert client["edits"]["conflicts"] == ["own.fo3d"]
    asked = client.attempt("edits.save")
    assert (kit / "own.fo3d").read_text().endswith("MoveX 2\n")
    client.answer(asked, answer)
    assert (kit / "own.fo3d").read_text() == HEAD + SWORD + ending
    np.testing.assert_allclose(client.points, points_of(worn(kit)), atol=1e-5)


def test_fitting_waits_while_the_text_is_newer_than_the_model(kit):
    client = fitting(kit, f"{HEAD}{SWORD}\n")
    client.save_file("own.fo3d", f"Oops\n{HEAD}{SWORD}\n")
    assert "no attachment" in client.refused("fit.set", field="MoveX", value=1)
    client.save_file("own.fo3d", f"# fine\n{HEAD}{SWORD}\n")
    assert client["fit"]["chosen"]["excerpt"]["line"] == 4


def test_only_an_undo_or_redo_that_writes_says_so(kit):
    client = fitting(kit, f"{HEAD}{SWORD}\n")
    client.do("fit.set", field="MoveX", value=1)
    assert client.do("edits.undo")["notice"] is client.do("edits.redo")["notice"] is None
    client.do("edits.save")
    assert client.do("edits.undo")["notice"]["text"] == "Took back the save of own.fo3d"
    assert client.do("edits.redo")["notice"]["text"] == "Saved own.fo3d"


def test_the_tab_says_why_there_is_nothing_to_fit(client):
    assert "Choose a layer" in client.go("model=hero.fo3d")["fit"]["note"]
    assert "Dress tab" in client.go("model=art/fox.glb")["fit"]["note"]


def test_a_file_that_became_a_link_out_of_the_root_is_not_written_and_the_tab_goes_on(kit):
    client = fitting(kit, f"{HEAD}{SWORD}\n")
    client.do("fit.set", field="MoveX", value=1)
    outside = (kit / "own.fo3d").rename(kit.parent / "moved.fo3d")
    (kit / "own.fo3d").symlink_to(outside)
    assert "outside the root" in client.answer(client.attempt("edits.save"), "Overwrite")["notice"]["text"]
    assert outside.read_text() == f"{HEAD}{SWORD}\n" and client["edits"]["conflicts"] == ["own.fo3d"]
    assert client.go("model=hero.fo3d")["view"]["name"] == "hero.fo3d"
