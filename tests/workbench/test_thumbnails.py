"""Thumbnails are drawn off the session's thread, and kept by the content of their files."""

import io
import os
import threading

import numpy as np
import pytest
from PIL import Image

from sprue.assets.material import BASE_COLOR
from sprue.workspace import thumbnails
from tests.support import write_tree
from tests.workbench.client import Client
from tests.workbench.squares import glb, linking, material, rising, square


def png(colour):
    stream = io.BytesIO()
    Image.new("RGB", (2, 2), colour).save(stream, "png")
    return stream.getvalue()


@pytest.fixture
def client(tmp_path, monkeypatch):
    files = {
        "a.glb": linking(square(material(maps={BASE_COLOR: "skin.png"}))),
        "skin.png": png("red"),
        "blue.fo3d": "Model b.glb Tint 0 0 1",
        "broken.glb": b"glTF",
        "moves.glb": glb(clips=rising("Tall")),
        **{f"{name}.glb": glb(square(material(), size=size)) for size, name in enumerate("bcd", 1)},
    }
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(thumbnails, "file_stamp", lambda root, path, _: "old enough")
    return Client(write_tree(tmp_path / "kit", files))


@pytest.fixture
def drawn(monkeypatch):
    """The model and the thread of each picture that is rendered."""
    calls, render = [], thumbnails.render

    def recording(instance, *args, **options):
        calls.append((instance.model.path, threading.current_thread()))
        return render(instance, *args, **options)

    monkeypatch.setattr(thumbnails, "render", recording)
    return calls


def delivered(client):
    rows = {}
    while client["jobs"]:
        rows |= {
            row["path"]: row for row in client._take(client._turns.get(timeout=300)()).get("thumbnails", ())
        }
    return rows


def asked(client, *paths, version=""):
    client.do("thumbnails.want", paths=[[path, version] for path in paths])
    return delivered(client)


def strongest_channel(row):
    pixels = np.asarray(Image.open(io.BytesIO(row["png"].tobytes())))
    assert pixels.shape == (144, 144, 4)
    return "rgb"[pixels[pixels[..., 3] == 255, :3].mean(0).argmax()]


def test_each_file_gets_its_picture_or_the_reason_why_not(client, drawn):
    rows = asked(client, "broken.glb", "a.glb", "moves.glb", "blue.fo3d")
    assert [strongest_channel(rows[path]) for path in ("a.glb", "blue.fo3d")] == ["r", "b"]
    assert rows["broken.glb"]["png"] is None and "broken.glb" in rows["broken.glb"]["fault"]
    assert (rows["moves.glb"]["fault"], rows["moves.glb"]["note"]) == ("", "It has only clips.")
    assert threading.current_thread() not in dict(drawn).values()


def test_a_picture_is_kept_across_sessions_until_a_file_that_it_shows_changes(client, drawn):
    first = asked(client, "a.glb")["a.glb"]
    os.utime(client.root / "a.glb")
    client = Client(client.root)
    assert asked(client, "a.glb")["a.glb"]["png"].tobytes() == first["png"].tobytes()
    assert asked(client, "a.glb", version=first["version"])["a.glb"]["png"] is None and len(drawn) == 1
    generation = client["thumbnails"]
    client.save_file("skin.png", png("lime"))
    assert client["thumbnails"] != generation
    assert strongest_channel(asked(client, "a.glb", version=first["version"])["a.glb"]) == "g"


def test_a_description_is_drawn_with_its_unsaved_edits(client):
    assert strongest_channel(asked(client.go("model=blue.fo3d"), "blue.fo3d")["blue.fo3d"]) == "b"
    client.do("modifiers.tint", part=0, colour="#ff0000")
    assert strongest_channel(asked(client, "blue.fo3d")["blue.fo3d"]) == "r"


def test_the_latest_request_goes_first_and_what_has_scrolled_away_is_dropped(client, drawn, monkeypatch):
    has_begun, may_go_on, render = threading.Event(), threading.Event(), thumbnails.render

    def slowly(*args, **options):
        has_begun.set()
        assert may_go_on.wait(300)
        return render(*args, **options)

    monkeypatch.setattr(thumbnails, "render", slowly)
    client.do("thumbnails.want", paths=[["a.glb", ""], ["b.glb", ""]])
    assert has_begun.wait(300)
    client.do("thumbnails.want", paths=[["d.glb", ""], ["c.glb", ""]])
    may_go_on.set()
    delivered(client)
    assert [path for path, _ in drawn] == ["a.glb", "d.glb", "c.glb"]


def test_nothing_outside_the_root_is_drawn_and_nothing_inside_is_written(client, drawn, tmp_path):
    outside = write_tree(tmp_path, {"out.glb": glb(square(material())), "kit/.git/in.glb": b""}) / "out.glb"
    (client.root / "link.glb").symlink_to(outside)
    before = sorted(client.root.rglob("*"))
    paths = ["../out.glb", str(outside), "link.glb", ".git/in.glb", "skin.png", "", "a\0.glb"]
    rows = asked(client, *paths, "b.glb")
    assert all("no mesh file" in rows[path]["fault"] for path in paths) and len(drawn) == 1
    assert sorted(client.root.rglob("*")) == before
