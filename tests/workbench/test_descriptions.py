"""Descriptions are made, copied, renamed and deleted, and whatever names them follows."""

import numpy as np
import pytest

from tests.support import write_tree
from tests.workbench.client import Client, checked
from tests.workbench.test_starting import contents

KNIGHT = "model=hero.fo3d&layer.1=2&layer.3=1&anim=Unarmed:Walk&time=0.25"
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def drafts(client):
    return {path: draft.after for path, draft in client.session.workspace.tree.drafts.items()}


def opened(root, files, dialect=None):
    return Client(write_tree(root, {"a.obj": TRIANGLE, **files}), dialect).go("")


def test_a_new_description_names_its_body_from_its_own_folder(tmp_path):
    client = opened(tmp_path, {"My Kit/b #1.obj": TRIANGLE})
    client.do("descriptions.create", name="heroes/elf", mesh="My Kit/b #1.obj")
    assert drafts(client) == {"heroes/elf.fo3d": b'Model "../My Kit/b #1.obj"\n'}
    assert client["view"]["name"] == "heroes/elf.fo3d" and client["parts"]["triangles"] == 1
    assert not (tmp_path / "heroes").exists()
    client.do("edits.undo")
    assert drafts(client) == {} and client["view"]["is_shown"]


@pytest.mark.parametrize("action", ["copy", "rename"])
def test_in_another_folder_it_is_the_same_character(client, kit, action):
    before, files = client.go(KNIGHT).points, contents(kit)
    old = {"original" if action == "copy" else "path": "hero.fo3d"}
    client.do(f"descriptions.{action}", name="cast/main/lead", **old)
    assert client["view"]["name"] == "cast/main/lead.fo3d" and contents(kit) == files
    np.testing.assert_array_equal(client.points, before)
    text = files["hero.fo3d"].replace(b"Model art", b"Model ../../art").replace(b"e TEMP", b"e ../../TEMP")
    assert drafts(client) == {
        "cast/main/lead.fo3d": text,
        **({"hero.fo3d": None} if action == "rename" else {}),
    }
    client.do("edits.save")
    assert (kit / "hero.fo3d").exists() == (action == "copy") and checked(kit).instance("cast/main/lead.fo3d")
    client.do("edits.undo")
    assert contents(kit) == files and client["view"]["name"] == "hero.fo3d"


def test_whatever_names_it_follows_and_no_other_byte_changes(tmp_path):
    lua = (
        "-- gear/hat.fo3d\nlocal HAT = '../gear/hat.fo3d'\nModel 'm' { mesh = { HAT, --[[x]] '../a.obj' } }\n"
    )
    files = {
        "gear/hat.fo3d": "\ufeffModel  ./../a.obj ; тулья\r\n".encode(),
        "one.fo3d": "Model a.obj # шляпа gear/hat.fo3d\r\nLayer 1 Value 1 Attach\tgear\\hat.fo3d\r\n".encode(
            "cp1251"
        ),
        "gear/two.fo3d": "Include hat.fo3d\nInclude ../TEMPLATE_t.fo3d part gear/hat.fo3d\n",
        "TEMPLATE_t.fo3d": "Layer 1 Value 1 Attach %part%\n",
        "TEMPLATE_unused.fo3d": "Layer 2 Value 1 Attach gear/hat.fo3d\n",
        "lua/m.lua": lua,
        "sprue.toml": '[visibility."gear/hat.fo3d"]  # mine\nfile = "hat.nnl"\n',
    }
    client = opened(tmp_path, files)
    notice = client.do("descriptions.rename", path="gear/hat.fo3d", name="gear/old cap")["notice"]
    assert drafts(client) == {
        "gear/hat.fo3d": None,
        "gear/old cap.fo3d": files["gear/hat.fo3d"],
        "one.fo3d": files["one.fo3d"].replace(b"gear\\hat.fo3d", b'"gear/old cap.fo3d"'),
        "gear/two.fo3d": b'Include "old cap.fo3d"\nInclude ../TEMPLATE_t.fo3d part "gear/old cap.fo3d"\n',
        "TEMPLATE_unused.fo3d": b'Layer 2 Value 1 Attach "gear/old cap.fo3d"\n',
        "lua/m.lua": lua.replace("../gear/hat", "../gear/old cap").encode(),
        "sprue.toml": b'[visibility."gear/old cap.fo3d"]  # mine\nfile = "hat.nnl"\n',
    }
    assert "lua/m.lua" in notice["hint"]
    client.do("edits.undo")
    assert drafts(client) == {}


def test_a_move_respells_each_kind_of_path_from_where_it_starts(tmp_path):
    lines = "Model {0}a.obj Texture 0 t.png Effect fx/e.fofx\nClips {0}clips/*.bvh\nAnim 1 1 ModelFile Base\n"
    lines += (
        "Anim 1 3 {0}w.bvh Base\nCut {0}a.obj 0 All - - -\nLayer 1 Value 1 AttachParticles p.spk Link x\n"
    )
    client = opened(tmp_path, {"d.fo3d": lines.format("")})
    client.do("descriptions.rename", path="d.fo3d", name="sub/d.fo3d")
    assert drafts(client)["sub/d.fo3d"].decode() == lines.format("../")


def test_what_cannot_follow_is_named_first(tmp_path):
    files = {
        "d.fo3d": "Model a.obj\nInclude TEMPLATE_clips.fo3d\n",
        "e.fo3d": "Model a.obj\nInclude TEMPLATE_clips.fo3d\nInclude TEMPLATE_wear.fo3d part d all d.fo3d\n",
        "TEMPLATE_clips.fo3d": "Anim 1 1 w.bvh Base\n",
        "TEMPLATE_wear.fo3d": "Layer 1 Value 1 Attach %part%.fo3d\nValue 2 Attach %all% Mesh %all%\n",
        "m.lua": 'Model "m" { mesh = "d" .. ".fo3d" }\n',
        "sprue.toml": '[retarget."d.*"]\n',
    }
    client = opened(tmp_path, files)
    asked = client.attempt("descriptions.rename", path="d.fo3d", name="sub/f")
    assert drafts(client) == {} and asked["question"]["items"] == [
        "TEMPLATE_clips.fo3d:1: Anim w.bvh",
        "TEMPLATE_wear.fo3d:1: Attach %part%.fo3d",
        "TEMPLATE_wear.fo3d:2: Attach %all%",
        'm.lua:1: Model "m"',
        "sprue.toml: [retarget] d.*",
    ]
    copy = client.attempt("descriptions.copy", original="d.fo3d", name="sub/g")
    assert copy["question"]["items"] == ["TEMPLATE_clips.fo3d:1: Anim w.bvh"]
    client.answer(asked, "Rename anyway")
    assert drafts(client) == {
        "d.fo3d": None,
        "sub/f.fo3d": b"Model ../a.obj\nInclude ../TEMPLATE_clips.fo3d\n",
    }


def test_a_copy_has_the_visibility_of_its_original(client, kit):
    settings = (kit / "sprue.toml").read_text().replace('visibility."art/fox.glb"', 'visibility."hero.fo3d"')
    client.save_file("sprue.toml", settings)
    before = client.go(KNIGHT).points
    client.do("descriptions.copy", original="hero.fo3d", name="twin")
    np.testing.assert_array_equal(client.points, before)
    assert drafts(client)["sprue.toml"].decode().startswith(settings) and client["problems"]["errors"] == 0


def test_deleting_says_what_uses_it_and_opens_something_else(tmp_path):
    files = {
        "a.fo3d": "Model a.obj\n",
        "b.fo3d": "Model a.obj\nLayer 1 Value 1 Attach a.fo3d\n",
        "m.lua": 'Model "m" { mesh = "a.fo3d" }\nModel "child" { parent = "m" }\n',
        "sprue.toml": '# mine\n[retarget."a.fo3d"]\nx = "y"\n',
    }
    client = opened(tmp_path, files)
    assert "Nothing uses it" in client.attempt("descriptions.delete", path="b.fo3d")["question"]["text"]
    asked = client.attempt("descriptions.delete", path="a.fo3d")
    assert asked["question"]["items"] == ["b.fo3d:2: Attach a.fo3d", 'm.lua:1: Model "m"'] and not drafts(
        client
    )
    client.answer(asked, "Delete")
    assert drafts(client) == {"a.fo3d": None, "sprue.toml": b"# mine\n"} and (tmp_path / "a.fo3d").exists()
    assert client["view"]["name"] == "b.fo3d"


def test_names_that_cannot_be_are_refused_by_every_action(tmp_path):
    root = tmp_path / "root"
    write_tree(tmp_path, {"private/secret.fo3d": "Model a.obj", "private/a.obj": TRIANGLE})
    write_tree(root, {".git/x.fo3d": "Model ../a.obj"})
    (root / "out").symlink_to(tmp_path / "private")
    client = opened(root, {"d.fo3d": "Model a.obj\n", "e.fo3d": "Model a.obj\n"})
    files = contents(tmp_path)
    outside = ["../x", "/x", "C:\\x", "C:x", "out/x", ".git/y", "sub/../../x"]
    for name in [*outside, "", " ", "E", "a.obj/x", "TEMPLATE_x", "x\ny", "%x%", "a|b"]:
        assert client.refused("descriptions.create", name=name, mesh="a.obj")
        assert client.refused("descriptions.copy", name=name, original="d.fo3d")
        assert client.refused("descriptions.rename", name=name, path="d.fo3d")
    for path in ["../private/secret.fo3d", "out/secret.fo3d", ".git/x.fo3d", "a.obj", "nothing.fo3d"]:
        assert "no description" in client.refused("descriptions.copy", name="x", original=path)
        assert "no description" in client.refused("descriptions.rename", name="x", path=path)
        assert "no description" in client.refused("descriptions.delete", path=path, sure=True)
    for mesh in ["../private/a.obj", "out/a.obj", "d.fo3d", ""]:
        assert "no mesh file" in client.refused("descriptions.create", name="x", mesh=mesh)
    assert drafts(client) == {} and contents(tmp_path) == files


def test_a_name_that_differs_only_in_letter_case_waits_for_a_save(tmp_path):
    client = opened(tmp_path, {"d.fo3d": "Model a.obj\n"})
    client.do("descriptions.rename", path="d.fo3d", name="x")
    assert "only in letter case" in client.refused("descriptions.rename", path="x.fo3d", name="D")
    client.do("descriptions.rename", path="x.fo3d", name="d")
    assert drafts(client) == {}


def test_the_engine_cannot_name_a_file_with_a_space(tmp_path):
    files = {"d.fo3d": "Model a.obj\n", "e.fo3d": "Model a.obj\nLayer 1 Value 1 Attach d.fo3d\n"}
    client = opened(tmp_path, files, "fonline")
    assert "cannot name" in client.refused("descriptions.rename", path="d.fo3d", name="d 2")


def test_going_back_to_the_name_before_a_rename_keeps_the_view(client):
    client.go(KNIGHT).do("descriptions.rename", path="hero.fo3d", name="lead")
    assert "renamed or deleted" in client.do("view.restore", query=KNIGHT)["notice"]["text"]
    assert client["view"]["name"] == "lead.fo3d" and client["view"]["is_shown"]
    for _ in range(2):  # one that was never there is an error each time
        assert not client.go("model=nobody.fo3d")["view"]["is_shown"] and client.go("")["view"]["is_shown"]
