"""From a folder of meshes to drafts of its project."""

import shutil

import pytest

import sprue
from tests.support import CORPUS, needs_shared, write_tree
from tests.workbench.client import Client, checked


@pytest.fixture
def art(demo_root, tmp_path):
    """The demo's meshes, as a kit that has just been unpacked."""
    return shutil.copytree(demo_root / "art", tmp_path / "art")


def contents(root):
    return {
        file.relative_to(root).as_posix(): file.read_bytes() for file in root.rglob("*") if file.is_file()
    }


def after(client, action="kit.sort", **args):
    """The review, once the job that an action starts is done."""
    client.do(action, **args)
    client.finish_jobs()
    return client["kit"]["review"]


def sorting(root, **options):
    client = Client(root, **options).go("")
    after(client)
    return client


def row(client, path):
    return next(file for file in client["kit"]["review"]["files"] if file["path"] == path)


def saved_as_init_would(root, twin):
    shutil.copytree(root, twin)
    sprue.init(twin)
    before, client = contents(root), sorting(root)
    shown = {text["path"]: text["text"].encode() for text in client["kit"]["review"]["texts"]}
    client.do("kit.accept")
    assert contents(root) == before and client["problems"]["errors"] == 0
    client.do("edits.save")
    assert contents(root) == contents(twin) == shown | before
    return client


def test_the_drafts_are_those_of_init_and_the_character_opens_dressed(art, tmp_path):
    view = saved_as_init_would(art, tmp_path / "twin")["view"]
    assert (view["name"], view["layers"]) == ("fox.fo3d", {"1": 1, "2": 1, "3": 1, "4": 1})


@needs_shared
@pytest.mark.parametrize("name", ["quaternius", "kaykit"])
def test_real_kits_get_the_files_of_init(name, tmp_path):
    root = write_tree(tmp_path / name, contents(CORPUS / name))
    assert len(saved_as_init_would(root, tmp_path / "twin")["view"]["layers"]) >= 4


def test_each_file_is_listed_with_what_it_was_taken_for(art):
    client = sorting(write_tree(art, {"broken.glb": b"glTF?"}))
    facts = {
        path: [row(client, path)[key] for key in ("role", "layers", "bones", "bodies")]
        for path in ("fox.glb", "outfit_knight.glb", "gear_sword.glb", "Dance.bvh", "broken.glb")
    }
    assert facts == {
        "fox.glb": ["body", [], [], []],
        "outfit_knight.glb": ["garment", ["outfit"], [], ["fox"]],
        "gear_sword.glb": ["prop", ["weapon"], ["R_Grip"], ["fox"]],
        "Dance.bvh": ["clips", [], [], ["fox"]],
        "broken.glb": ["none", [], [], []],
    }
    assert "cannot be read" in row(client, "broken.glb")["note"] and row(client, "broken.glb")["roles"] == []


def test_corrections_add_up_reach_the_text_and_are_one_step_to_undo(art):
    client = sorting(art)
    client.do("kit.correct", path="gear_axe.glb", layer="back")
    client.do("kit.correct", path="gear_axe.glb", bone="Head")
    client.do("kit.correct", path="hat_cap.glb", role="none")
    client.do("kit.correct", path="gear_staff.glb", role="none")
    assert "still being sorted" in client.refused("kit.accept")
    text = after(client, "kit.guess", path="gear_staff.glb")["texts"][0]["text"]
    assert "# back\nValue 1 Attach gear_axe.glb Link Head" in text
    assert "hat_cap" not in text and "gear_staff" in text
    client.do("kit.accept")
    assert client.session.workspace.tree.read("fox.fo3d").decode() == text
    client.do("edits.undo")
    assert (
        client["edits"]["unsaved"] == client["browser"]["descriptions"] == [] and client["view"]["is_shown"]
    )
    client.do("edits.redo")
    client.do("edits.save")
    assert checked(art).instance("fox.fo3d", {"back": "axe"}).outfit.parts[1].link.bone == "Head"


@pytest.mark.parametrize(
    ("correction", "words"),
    [
        ({"path": "../fox.glb", "role": "body"}, "no mesh file"),
        ({"path": "Dance.bvh", "role": "body"}, "has no faces"),
        ({"path": "hat_cap.glb", "role": "clips"}, "has no clips"),
        ({"path": "hat_cap.glb", "role": "copy"}, "not usable"),
        ({"path": "hat_cap.glb", "layer": "hta"}, "no layer 'hta'"),
        ({"path": "hat_cap.glb", "bone": "Haed\nModel x"}, "no body has a bone"),
    ],
)
def test_a_correction_that_cannot_be_is_refused(demo_root, correction, words):
    client = sorting(demo_root / "art")
    assert words in client.refused("kit.correct", **correction) and client["kit"]["corrections"] == {}


def test_a_kit_without_a_body_says_so_and_can_be_given_one(art):
    (art / "fox.glb").unlink()
    for outfit in art.glob("outfit_*"):
        outfit.unlink()
    client = sorting(art)
    assert "has no body: it has 9 rigid props" in client["kit"]["review"]["no_body"]["text"]
    assert "has no body" in client.refused("kit.accept")
    assert after(client, "kit.correct", path="gear_shield.glb", role="body")["no_body"] is None
    client.do("kit.accept")
    assert client["view"]["name"] == "gear_shield.fo3d" and client["view"]["is_shown"]


def test_a_file_that_comes_or_goes_makes_the_plan_stale(art):
    client = sorting(art)
    after(client, "kit.correct", path="hat_cap.glb", role="body")
    (art / "hat_cap.glb").rename(art / "hat_beret.glb")
    client.save_file("hat_beret.glb", (art / "hat_beret.glb").read_bytes())
    assert client["kit_job"]["state"] == "stale" and client.refused("kit.accept")
    assert [text["path"] for text in after(client)["texts"]] == ["fox.fo3d", "sprue.toml"]
    assert row(client, "hat_beret.glb")["layers"] == ["hat"]


def test_settings_that_are_there_are_kept_or_only_given_names(art, tmp_path):
    own = "# mine\r\n[layers]\r\nhat = { index = 7, values = { helmet = 4 } }  # as in the game\r\n"
    client = saved_as_init_would(write_tree(art, {"sprue.toml": own}), tmp_path / "twin")
    assert len(client["view"]["layers"]) == 4 and "7" in client["view"]["layers"]
    assert after(client)["unnamed_layers"] and "exists already" in client.refused("kit.accept")
    client.do("kit.accept", name_layers=True)
    client.do("edits.save")
    text = (art / "sprue.toml").read_bytes().decode()
    assert (
        text.startswith("# mine\r\n[layers]\r\nhat = { index = 7, values = { helmet = 4,")
        and "game\r\n" in text
    )
    worn = checked(art).instance("fox.fo3d", {"hat": "cap", "weapon": "sword"}).outfit.parts[1:]
    assert {part.model.path for part in worn} == {"hat_cap.glb", "gear_sword.glb"}


@pytest.mark.parametrize("by_option", [False, True])
def test_under_fonline_the_way_on_is_one_body(art, by_option):
    write_tree(art, {} if by_option else {"sprue.toml": 'dialect = "fonline"'})
    client = sorting(art, dialect="fonline" if by_option else None)
    assert "lacks Clips and Cover" in client["kit_job"]["error"]["text"] and client.refused("kit.accept")
    write_tree(art, {"rock.obj": "o rock\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"})
    client.save_file("rock.obj", (art / "rock.obj").read_bytes())
    client.do("descriptions.create", name="rock", mesh="rock.obj")
    assert client["view"]["name"] == "rock.fo3d" and client["view"]["is_shown"]


def test_a_link_that_leads_out_is_neither_read_nor_written(art, tmp_path):
    write_tree(tmp_path, {"private/fox.fo3d": "mine", "private/wolf.glb": (art / "fox.glb").read_bytes()})
    (art / "fox.fo3d").symlink_to(tmp_path / "private/fox.fo3d")
    (art / "more").symlink_to(tmp_path / "private")
    client = sorting(art)
    assert not any("wolf" in file["path"] for file in client["kit"]["review"]["files"])
    assert "outside the root" in client.refused("kit.accept") and client["edits"]["unsaved"] == []


def test_a_page_that_is_reloaded_brings_its_corrections_back(art):
    first = sorting(art)
    review = after(first, "kit.correct", path="gear_axe.glb", layer="back")
    unfounded = {"gone.glb": {"role": "body"}, "hat_cap.glb": {"layer": "no such layer"}}
    assert after(Client(art).go(""), earlier=first["kit"]["corrections"] | unfounded) == review
