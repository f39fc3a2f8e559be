"""Levels of detail of whole outfits."""

import numpy as np
import pytest

import sprue
from benchmarks.bench_detail import silhouette_change
from sprue import SprueError
from sprue.outfit import sections
from tests.outfit.test_covers import project, wearing
from tests.runtime.kit import close
from tests.support import CORPUS, needs_shared

KNIGHT = {"outfit": "knight", "hat": "helmet", "weapon": "sword"}


@pytest.fixture(scope="module")
def library(demo_root):
    return sprue.open(demo_root)


def triangles(batches):
    return sum(len(batch.geometry.triangles) for batch in batches)


@pytest.mark.parametrize("ratio", [1, 0.5, 0.3, 0.1])
def test_a_level_has_that_part_of_the_triangles(library, ratio):
    hero = library.instance("hero.fo3d", KNIGHT)
    whole = triangles(hero.batches)
    assert whole * ratio - 8 < triangles(hero.lod(ratio)) <= whole * ratio
    assert triangles(hero.batches) == whole


def test_a_group_has_the_levels_of_an_instance(library):
    hero, (group,) = library.instance("hero.fo3d", KNIGHT), library.crowd("hero.fo3d", 2, KNIGHT).groups
    for one, many in zip(hero.lod(0.3), group.lod(0.3), strict=True):
        assert np.array_equal(one.bind_positions, many.bind_positions)
        close(many.palettes[1], one.palette)


def test_the_silhouette_of_the_knight_in_motion(library):
    hero = library.instance("hero.fo3d", KNIGHT)
    hero.play_clip("Attack", fade=0)
    assert silhouette_change(hero, 0.5) < 0.025
    assert silhouette_change(hero, 0.3) < 0.03


@needs_shared
def test_the_silhouette_of_a_real_character_in_motion():
    hero = sprue.open(CORPUS / "kaykit/characters").instance("Knight.glb")
    hero.play_clip("Walking_A", fade=0)
    assert silhouette_change(hero, 0.3) < 0.03


def test_covered_skin_stays_away(tmp_path):
    hero = wearing(project(tmp_path, "Attach tight.glb Cover 0"), 1)
    skin = [b.positions[b.faces(span)] for b in hero.lod(0.2) for span in b.ranges if span.part == 0]
    heights = np.concatenate(skin)[..., 1]
    assert ((heights < 0.6).all(1) | (heights > 1.4).all(1)).all()


def test_a_bake_stores_the_levels_if_it_is_asked_to(tmp_path, monkeypatch):
    links = "Attach tight.glb Cover 0", "Attach tent.glb"
    source = project(tmp_path / "source", *links, **{"sprue.toml": "[bake]\nlod = true"})
    sprue.bake(source, tmp_path / "baked", workers=1)
    expected = [batch.positions for batch in wearing(source, 1, 2).lod(0.2)]
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path / "empty"))
    monkeypatch.setattr(sections, "collapses_of", None)
    for batch, positions in zip(wearing(tmp_path / "baked", 1, 2).lod(0.2), expected, strict=True):
        assert np.array_equal(batch.positions, positions)


@pytest.mark.parametrize("ratio", [0, -1, 1.5, np.nan, "half", None])
def test_a_wrong_ratio_is_refused(library, ratio):
    with pytest.raises(SprueError, match="ratio"):
        library.instance("hero.fo3d").lod(ratio)
