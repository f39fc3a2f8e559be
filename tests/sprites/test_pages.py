"""An animation that is too large for one image."""

import re

import numpy as np
import pytest

from sprue.rendering.sheets.atlas import Cel, arrange
from tests.pack.kit import contents
from tests.sprites.sheets import draw, pages, wholes

JOB = {"anims": ["Unarmed:Walk"], "directions": 3, "fps": 5}


@pytest.mark.parametrize(
    ("run", "count", "stops"),
    [(3, 9, [9]), (3, 12, [9, 12]), (4, 20, [8, 16, 20]), (9, 27, [9, 18, 27]), (12, 24, [9, 12, 21, 24])],
)
def test_a_page_ends_with_a_direction_where_it_can(run, count, stops):
    """Three cels of 10 pixels and two gaps of 2 make 34, so a page holds nine."""
    cels = [Cel(0, 0, np.full((10, 10, 4), n, np.uint8)) for n in range(count)]
    assert [page.stop for page, _ in arrange(cels, run, 34)] == stops


@pytest.mark.parametrize("most", [80, 130])
@pytest.mark.parametrize("options", [{}, {"split": True, "normals": True, "sockets": ["Head"]}])
def test_the_pages_have_the_frames_of_one_sheet(demo_root, tmp_path, most, options):
    [one], [many] = (
        draw(demo_root / "hero.fo3d", tmp_path / str(side), max_size=side, **JOB, **options).sheets
        for side in (8192, most)
    )
    [whole], parts = pages(one), pages(many)
    assert len(parts) > 1 and max(max(page.color.shape) for page in parts) <= most
    assert (wholes(many) == wholes(one)).all()
    joined, frames = {}, {}
    for page in parts:
        assert page.about["pages"] == parts[0].about["pages"]
        frames |= {key: frame | {"frame": None} for key, frame in page.json["frames"].items()}
        for tag in page.json["meta"]["frameTags"]:
            keys = [str(n) for n in range(tag["from"], tag["to"] + 1)]
            assert keys == page.json["animations"][tag["name"]]
            joined.setdefault(tag["name"], []).extend(keys)
    assert joined == whole.json["animations"]
    assert frames == {key: frame | {"frame": None} for key, frame in whole.json["frames"].items()}
    for name in ("normal", "depth") if options else ():
        ours, theirs = (
            [p.whole(n, getattr(p, name)) for p in each for n in range(len(p.frames))]
            for each in (parts, [whole])
        )
        assert np.array_equal(ours, theirs)


def test_godot_gets_each_direction_once_with_the_frames_of_all_pages_in_order(demo_root, tmp_path):
    [path] = draw(demo_root / "hero.fo3d", tmp_path, max_size=75, **JOB | {"fps": 9}).sheets
    text, parts = (tmp_path / "hero.tres").read_text(), pages(path)
    assert len(parts) > 10
    assert re.findall(r'path="(.+?)"', text) == [page.json["meta"]["image"] for page in parts]
    assert re.findall(r'"name": &"(.+)"', text) == [f"Unarmed_Walk_{n}" for n in range(3)]
    assert re.findall(r'"texture": SubResource\("frame_(\d+)"', text) == [
        key for page in parts for key in page.json["frames"]
    ]


def test_a_lost_page_is_drawn_again_and_pages_that_are_left_over_are_removed(demo_root, tmp_path):
    def job(folder, most):
        return draw(demo_root / "hero.fo3d", tmp_path / folder, max_size=most, **JOB)

    expected = contents(job("out", 80).folder)
    assert job("out", 80).kept == 1
    (tmp_path / "out/hero.Unarmed_Walk~3.png").unlink()
    assert job("out", 80).drawn == 1 and contents(tmp_path / "out") == expected
    assert contents(job("out", 130).folder) == contents(job("fresh", 130).folder)
    edited = tmp_path / "out/hero.Unarmed_Walk~2.png"
    edited.write_bytes(b"mine")
    assert "~" not in (job("out", 8192).folder / "hero.tres").read_text()
    assert [*tmp_path.glob("out/*~*")] == [edited]
