"""Drafts that meet changes on disk, and drafts that outlast their tab."""

import json

import pytest

from tests.workbench.client import Client, replaced

HERO, TEMPLATE, MODELS = "model=hero.fo3d&layer.2=1", "TEMPLATE_fox.fo3d", "ships/models.lua"
FREIGHTER = "ships/freighter.lua"
CAP = "hat_cap.glb      Link Crown"


@pytest.fixture(autouse=True)
def drafts_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("sprue.workspace.journal.cache_dir", lambda: tmp_path / "cache")
    monkeypatch.setattr("sprue.workspace.journal._RELOAD_SECONDS", 0)
    return tmp_path / "cache" / "drafts"


def fitted(client, move=0.1):
    client.go(HERO).do("fit.choose", part=1)
    client.do("fit.set", field="MoveX", value=move)
    return client


def opened(kit, journal=None, is_new_page=True):
    client = Client(kit)
    client.do("edits.recover", journal=journal, is_new_page=is_new_page)
    return client


def moved(client):
    client.go(HERO).do("fit.choose", part=1)
    return round(client["fit"]["chosen"]["values"]["MoveX"], 4)


def test_dropping_takes_only_the_file_that_it_names(client, kit):
    fitted(client).go("type=hull").do("type.set_attribute", path="mass", text="77")
    theirs = replaced(kit / TEMPLATE, CAP, f"{CAP} MoveY 0.2")
    client.save_file(TEMPLATE, theirs)
    asked = client.attempt("edits.save", shared=True)
    assert TEMPLATE in asked["question"]["text"] and MODELS not in asked["question"]["text"]
    client.answer(asked, "Drop my changes")
    assert client["edits"]["unsaved"] == [MODELS]
    client.do("edits.save")
    assert "77" in (kit / MODELS).read_text() and (kit / TEMPLATE).read_text() == theirs


@pytest.mark.parametrize("line", [CAP, "hat_helmet.glb   Link Crown"], ids=["the same line", "another line"])
def test_an_unsaved_edit_hides_no_fault_that_is_saved_from_outside(client, kit, line):
    fitted(client).save_file(TEMPLATE, replaced(kit / TEMPLATE, line, line.replace("Crown", "Crwon")))
    first = client["problems"]["items"][0]
    assert (first["code"], first["excerpt"]["marked"]) == ("link-bone-missing", "Crwon")
    assert client["edits"]["conflicts"] == [TEMPLATE] * (line == CAP)


def test_each_tab_gets_its_own_edits_back_and_a_live_tab_keeps_its_own(kit):
    one, two = fitted(Client(kit), 0.1), fitted(Client(kit), 0.2)
    assert moved(opened(kit)) == moved(opened(kit, one["edits"]["journal"])) == 0
    for client in (one, two):
        client.session.close()
    assert moved(opened(kit, "0123", is_new_page=False)) == 0
    again, new = opened(kit, one["edits"]["journal"]), opened(kit)
    assert (moved(again), moved(new)) == (0.1, 0.2)


@pytest.mark.parametrize("end", [{"action": "edits.save", "shared": True}, {"action": "edits.discard"}])
def test_restored_edits_merge_with_the_disk_and_leave_nothing_behind(kit, drafts_folder, end):
    fitted(Client(kit)).session.close()
    theirs = "# A new first line\n" + (kit / TEMPLATE).read_text()
    (kit / TEMPLATE).write_text(theirs)
    client = opened(kit)
    client.do(**end)
    client.session.close()
    mine = theirs.replace(CAP, f"{CAP} MoveX 0.1")
    assert (kit / TEMPLATE).read_text() == (mine if "shared" in end else theirs)
    assert list(drafts_folder.glob("*/*")) == []


def test_stored_edits_that_cannot_be_read_are_told_once_and_kept(kit, drafts_folder):
    fitted(Client(kit)).session.close()
    [file] = drafts_folder.glob("*/*.json")
    file.write_text(newer := json.dumps(json.loads(file.read_text()) | {"version": 2}))
    assert "newer Sprue" in Client(kit).refused("edits.recover", journal=None, is_new_page=True)
    assert file.with_suffix(".unread").read_text() == newer and not opened(kit)["edits"]["unsaved"]


def test_a_cache_that_cannot_be_written_is_told(client, drafts_folder):
    drafts_folder.parent.write_text("a file, where the folder should be")
    assert "cannot be kept" in fitted(client)["edits"]["not_kept"] and moved(client) == 0.1


def test_undo_and_redo_put_on_what_was_worn_with_that_text(kit):
    (kit / "art/hat_new.glb").write_bytes((kit / "art/hat_helmet.glb").read_bytes())
    client = Client(kit).go(HERO)
    client.do("attaching.wear", path="art/hat_new.glb", layer=2)
    worn = [client["view"]["layers"]]
    for action in ("edits.undo", "edits.redo"):
        client.do(action)
        worn.append(client["view"]["layers"])
    assert worn == [{"2": 5}, {"2": 1}, {"2": 5}]


@pytest.mark.parametrize(
    ("edit", "path", "theirs", "words"),
    [
        ({"action": "object.set_attribute", "path": "alert", "text": "1"}, FREIGHTER, None, "bring it back"),
        ({"action": "object.delete"}, FREIGHTER, "-- theirs", "would delete it"),
        (
            {"action": "object.create", "name": "a", "template": None, "path": ""},
            "a.lua",
            "--",
            "would replace",
        ),
    ],
)
def test_save_says_what_it_would_do_to_a_file_that_is_new_or_gone(client, kit, edit, path, theirs, words):
    client.go("object=freighter").do(**edit)
    (kit / path).unlink() if theirs is None else (kit / path).write_text(theirs)
    assert words in client.attempt("edits.save")["question"]["text"]


def test_a_new_tab_says_that_another_closed_tab_has_left_edits_too(kit):
    for client in [fitted(Client(kit), move) for move in (0.1, 0.2)]:
        client.session.close()
    tabs = [Client(kit), Client(kit)]
    hints = [tab.do("edits.recover", journal=None, is_new_page=True)["notice"]["hint"] for tab in tabs]
    assert ["another closed tab (1 left)" in hint for hint in hints] == [True, False]


def test_undo_shows_the_model_whose_edit_it_takes_back(client):
    fitted(client).do("view.open", kind="object", name="freighter")
    client.do("edits.undo")
    assert (client["view"]["name"], client["view"]["layers"]) == ("hero.fo3d", {"2": 1})
