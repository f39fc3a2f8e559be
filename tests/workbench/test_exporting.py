"""The export dialog's session: its figures, its files, and the command that makes the same ones."""

import base64
import io
import json
import shlex
import sys
import zipfile

import numpy as np
import pytest
from PIL import Image

import sprue
from sprue.workbench.exporting.losses import Loss, grouped
from tests.cards import card
from tests.support import run_sprue, write_tree
from tests.workbench.client import Client
from tests.workbench.test_starting import contents

KNIGHT = "model=hero.fo3d&layer.1=2&layer.3=1&morph.Bushy=0.5&anim=Unarmed:Walk&time=0.25"
SHIP = "object=shuttle&seed=3&set.alert=1"
SMALL = {"kind": "sprites", "directions": 2, "fps": 3, "scale": 12}
WALK = SMALL | {"anims": ["Unarmed:Walk"]}
PALETTE = "my colours/it's.hex"


def previewed(client, **options):
    client.do("export.preview", options=options)
    client.finish_jobs()
    assert client["export_job"]["state"] == "done", client["export_job"]
    return client["export"]["result"]


def failure(client, **options):
    client.do("export.preview", options=options)
    client.finish_jobs()
    assert client["export"]["result"] is None and client.refused("export.download")
    return client["export_job"]["error"]["text"]


def downloaded(client):
    """The bytes of each file, by name."""
    client.do("export.download")
    name, data = client.last["download"]["name"], client.last["download"]["data"].tobytes()
    assert (name, len(data)) == (client["export"]["result"]["name"], client["export"]["result"]["bytes"])
    if not name.endswith(".zip"):
        return {name: data}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {file: archive.read(file) for file in archive.namelist()}


def made_by(command, folder):
    folder.mkdir()
    done = run_sprue(*shlex.split(command)[1:], cwd=folder)
    assert done.returncode == 0, done.stderr
    return {file.name: file.read_bytes() for file in folder.rglob("[!.]*") if file.is_file()}


def data_of(url):
    return base64.b64decode(url.partition(",")[2])


@pytest.mark.skipif(sys.platform == "win32", reason="the test splits the command as a POSIX shell does")
@pytest.mark.parametrize(
    ("query", "options"),
    [
        (KNIGHT, {"kind": "mesh"}),
        (KNIGHT, {"kind": "mesh", "atlas": 256, "lod": [1, 0.3], "in_place": True, "clip": "Run"}),
        (
            KNIGHT,
            {"kind": "mesh", "all_layers": True, "target": "godot", "loops": ["*:Idle"], "max_texture": 8},
        ),
        (KNIGHT, {"kind": "mesh", "suffix": ".fbx", "anim": "Unarmed:Attack"}),
        ("model=art/gear_axe.glb", {"kind": "mesh"}),
        (SHIP, {"kind": "mesh"}),
        (
            KNIGHT,
            WALK | {"palette": PALETTE, "outline": "#1a1423", "shadow_sheet": True, "sockets": ["R_Hand"]},
        ),
        (KNIGHT, SMALL | {"clips": ["Run"], "once": ["Run"], "normals": True, "first_direction": -45.5}),
        (KNIGHT, WALK | {"split": True, "shadow": True, "unlit": True, "in_place": True, "camera_angle": 0}),
        (SHIP, SMALL | {"scale": 4}),
        (
            KNIGHT,
            {"kind": "loop", "size": 32, "fps": 4, "facing": -70, "anim": "Unarmed:Wave", "shadow": False},
        ),
        (KNIGHT, {"kind": "loop", "size": 32, "fps": 4, "suffix": ".webp", "background": "white"}),
        (SHIP, {"kind": "loop", "size": 32, "fps": 4}),
    ],
)
def test_the_command_makes_the_bytes_of_the_download(kit, tmp_path, query, options):
    root = write_tree(kit, {PALETTE: "1a1423 ffffff aa5533 777777"}).rename(tmp_path / "Ann's $kit [1]")
    files, client = contents(root), Client(root).go(query)
    result = previewed(client, **options)
    assert downloaded(client) == made_by(result["command"], tmp_path / "out")
    assert [*downloaded(client)] == result["files"] and contents(root) == files


def test_the_command_has_the_options_of_the_workbench_and_numbers_for_odd_names(kit, tmp_path):
    settings = (
        (kit / "sprue.toml").read_text().replace("knight = 2", "all = 2").replace("sword = 1", '"a,b" = 1')
    )
    enums = write_tree(tmp_path, {"enums.json": '{"CritterActionAnim": {"Attack": 40, "Wave": 41}}'})
    client = Client(write_tree(kit, {"sprue.toml": settings}), "legacy", enums / "enums.json").go(KNIGHT)
    command = previewed(client, **WALK)["command"]
    assert "--dialect legacy --enums" in command and "--layer outfit=2 --layer weapon=1" in command
    assert downloaded(client) == made_by(command, tmp_path / "out")


def test_earlier_requests_leave_no_trace_in_a_later_one(client, tmp_path):
    client.go(KNIGHT)
    for options in (
        {"kind": "mesh", "atlas": 128, "in_place": True},
        WALK,
        {"kind": "mesh", "lod": [0.5]},
        WALK,
    ):
        result = previewed(client, **options)
        folder = tmp_path / str(len([*tmp_path.iterdir()]))
        assert downloaded(client) == made_by(result["command"], folder)


def test_no_command_is_shown_where_none_would_do(client):
    assert "not a Model" in previewed(client.go("type=beacon"), kind="mesh")["why_no_command"]
    result = previewed(client.go(f"{KNIGHT}&look=90&move=90"), kind="loop", size=32, fps=2)
    assert result["command"] == "" and data_of(result["picture"]) == downloaded(client)["hero.gif"]


def test_the_figures_are_those_of_the_files(client, tmp_path):
    result = previewed(client.go(KNIGHT), kind="mesh", atlas=256, lod=[1, 0.3])
    files = downloaded(client)
    for level in result["levels"]:
        data = files[level["name"]]
        gltf = json.loads(data[20 : 20 + int.from_bytes(data[12:16], "little")])
        primitives = [primitive for mesh in gltf["meshes"] for primitive in mesh["primitives"]]
        assert level["triangles"] == sum(gltf["accessors"][p["indices"]]["count"] for p in primitives) / 3
        assert (level["draws"], level["materials"]) == (len(primitives), len(gltf["materials"]))
        assert (level["bones"], level["bytes"]) == (len(gltf["skins"][0]["joints"]), len(data))
        assert Image.open(io.BytesIO(data_of(level["picture"]))).getbbox()
    whole, third = result["levels"]
    assert third["triangles"] == pytest.approx(0.3 * whole["triangles"], rel=0.1)
    plain = previewed(client, kind="mesh")
    assert plain["plain"] is None and result["plain"]["bytes"] == len(downloaded(client)["hero.glb"])


def test_the_preview_is_the_sheet_that_is_downloaded(client):
    result = previewed(client.go(KNIGHT), **WALK, clips=["Run"], shadow_sheet=True, max_size=32)
    files, (walk, run) = downloaded(client), result["sheets"]
    assert walk["frames"] + run["frames"] == result["plan"]["frames"] and len(walk["pages"]) > 1
    assert walk["bytes"] == sum(len(data) for name, data in files.items() if "Walk" in name)
    client.do("export.watch", sheet=run["sheet"])
    images = {name: data_of(url) for name, url in client["export"]["reel"]["images"].items()}
    assert images == {name: data for name, data in files.items() if "Run" in name and name.endswith(".png")}
    assert ".shadow." in client["export"]["reel"]["documents"][0]["meta"]["image"]


def test_only_the_last_request_counts(client):
    previewed(client.go(KNIGHT), **WALK)
    for directions in (8, 5, 3):
        client.do("export.preview", options=WALK | {"directions": directions})
        assert client["export_job"]["state"] == "working" and client.refused("export.download")
    client.finish_jobs()
    assert client["export"]["result"]["plan"]["directions"] == 3 and downloaded(client)
    client.do("export.preview", options=WALK)
    client.do("export.close")
    client.finish_jobs()
    assert (client["export_job"]["state"], client["export"]["result"]) == ("idle", None)


def test_a_result_is_not_downloaded_once_the_files_or_the_outfit_have_changed(client, kit):
    previewed(client.go(KNIGHT), kind="mesh")
    client.do("view.wear", layers={2: 1})
    assert client.refused("export.download")
    previewed(client, kind="mesh")
    client.save_file("hero.fo3d", (kit / "hero.fo3d").read_text() + "# more\n")
    assert client["export_job"]["state"] == "stale" and client.refused("export.download")


def test_unsaved_edits_are_exported(client, tmp_path):
    client.go("").do("descriptions.create", name="axe", mesh="art/gear_axe.glb")
    client.session._edits.apply("Scale", {"axe.fo3d": b"Model art/gear_axe.glb Scale 3"})
    previewed(client, kind="mesh")
    sizes = [
        np.ptp(sprue.read_asset(path).bounds(), axis=0)
        for path in (write_tree(tmp_path, downloaded(client)) / "axe.glb", client.root / "art/gear_axe.glb")
    ]
    np.testing.assert_allclose(sizes[0], 3 * sizes[1], rtol=1e-4)


def test_bad_options_are_errors_of_the_dialog(client, kit, tmp_path):
    write_tree(
        tmp_path, {"private.hex": "ffffff", "kit/.hidden/a.hex": "ffffff", "kit/notes.txt": "Dear Ann"}
    )
    (kit / "link.hex").symlink_to(tmp_path / "private.hex")
    client.go(KNIGHT).do("export.open")
    assert client["export"]["choices"]["palettes"] == [] and "R_Hand" in client["export"]["choices"]["joints"]
    for palette in ("../private.hex", str(tmp_path / "private.hex"), "link.hex", ".hidden/a.hex", "", "a\0"):
        assert "no file of the tree" in failure(client, **WALK, palette=palette)
    for options, words in [
        ({"kind": "mesh", "lod": [0.3, 1]}, "`lod` must be ratios that fall"),
        ({"kind": "mesh", "atlas": 2.5}, "`atlas` must be"),
        ({"kind": "mesh", "suffix": ".fbx", "all_layers": True}, "needs a GLB"),
        ({"kind": "mesh", "clip": "Rnu"}, "no clip 'Rnu'"),
        (WALK | {"directions": 0}, "`directions` must be"),
        (WALK | {"scale": 1e5}, "the limit is 2,048"),
        (WALK | {"outline": "<b>"}, "`outline` must be"),
        (WALK | {"palette": "notes.txt"}, "is not a colour"),
        (WALK | {"sockets": ["Nose!"]}, "no joint 'Nose!'"),
        ({"kind": "loop", "size": 10**30}, "`size` must be"),
    ]:
        assert words in failure(client, **options)
    assert "not usable" in client.refused("export.preview", options=WALK | {"scheduler": "x"})


@pytest.mark.parametrize("options", [{"kind": "mesh"}, SMALL, {"kind": "loop", "size": 16}])
def test_every_loss_is_shown_and_those_alike_share_a_row(tmp_path, options):
    files = {"a.fo3d": "Model body.obj\nLayer 1 Value 1\n", **card("skin.png", "body")}
    for n in range(15):
        files["a.fo3d"] += f"Attach gone{n}.obj\n"
    client = Client(write_tree(tmp_path, files), "legacy").go("model=a.fo3d&layer.1=1")
    rows = previewed(client, **options)["losses"]
    [gone] = [row for row in rows if "gone" in row[0]["message"]]
    assert [loss["place"].split(":")[1] for loss in gone] == [str(line) for line in range(3, 18)]
    assert sum("skin.png" in loss["message"] for row in rows for loss in row) == 1


def test_warnings_are_alike_by_their_code_and_their_first_or_last_words():
    losses = [
        Loss("the texture a b.png was not found", code="x"),
        Loss("a map is left out: a.png"),
        Loss("the texture c.png was not found", code="x"),
        Loss("the texture c.png was not found", code="x"),
        Loss("the texture c.png was not found", code="y"),
        Loss("a map is left out: b.png"),
        Loss("cameras are not read", code="x"),
    ]
    assert [[losses.index(Loss(**loss)) for loss in row] for row in grouped(losses)] == [
        [0, 2],
        [1, 5],
        [4],
        [6],
    ]


@pytest.mark.parametrize(
    ("query", "words"), [("model=cub.fo3d", "cub.fo3d"), ("object=shuttle", "--object shuttle")]
)
def test_the_command_is_short_where_the_workbench_was_started_in_the_root(client, monkeypatch, query, words):
    monkeypatch.chdir(client.root)
    assert previewed(client.go(query), kind="mesh")["command"].startswith(f"sprue export {words} -o ")


def test_sprite_sheets_leave_a_mix_out_and_say_so(client):
    previewed(client.go(KNIGHT), **WALK)
    plain = downloaded(client)
    result = previewed(client.go(f"{KNIGHT}&track=Attack&aim.Head=1,1,1,1"), **WALK)
    assert downloaded(client) == plain and "Mix tab" in str(result["losses"])


@pytest.mark.skipif(sys.platform == "win32", reason="the test splits the command as a POSIX shell does")
def test_the_command_does_not_write_over_the_mesh_beside_a_description(kit, monkeypatch):
    (kit / "sprue.toml").unlink()
    root = write_tree(kit / "art", {"fox.fo3d": "Model fox.glb\n"})
    monkeypatch.chdir(root)
    client = Client(root).go("model=fox.fo3d")
    command = previewed(client, kind="mesh")["command"]
    assert command == "sprue export fox.fo3d -o exported/fox.glb"
    assert run_sprue(*shlex.split(command)[1:], cwd=root).returncode == 0
    assert (root / "exported/fox.glb").read_bytes() == downloaded(client)["fox.glb"]
