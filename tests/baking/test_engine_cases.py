"""What FOnline's own bakers said of small trees, and the `.foinfo` that they wrote."""

import json
from pathlib import Path

import pytest

import sprue
from sprue.model import foinfo
from tests.baking.trees import image
from tests.foinfo_text import assert_same_section, sections
from tests.support import CONFORMANCE, REPOSITORY, write_tree

CASES = json.loads((CONFORMANCE / "engine-cases.json").read_bytes())


def cases(*musts):
    chosen = [case for case in CASES if case["must"] in musts]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["name"])


def written(case, folder):
    return write_tree(
        folder, {path: image() if text is None else text for path, text in case["files"].items()}
    )


@cases("verdict", "foinfo")
def test_the_verdict_is_the_engines(case, tmp_path):
    faults = sprue.check(written(case, tmp_path), [Path(case["target"])], "fonline").errors
    assert bool(faults) == (case["expect"] == "error"), faults
    if case["error_at"]:
        assert [faults[0].source.file, faults[0].source.line] == case["error_at"]


@cases("foinfo")
def test_the_foinfo_is_the_engines(case, tmp_path):
    out, target = tmp_path / "baked", case["target"]
    sprue.bake(written(case, tmp_path / "source"), out, "fonline", workers=1)
    ours = sections((out / foinfo.FILE_NAME).read_text("utf-8"))
    assert_same_section(ours[target], sections(case["foinfo"])[target])


@cases(None)
def test_the_manual_lists_each_place_where_sprue_is_stricter(case, tmp_path):
    manual = (REPOSITORY / "docs" / "engine.md").read_text("utf-8")
    table = manual.partition("## Where Sprue stays stricter")[2].partition("\n## ")[0]
    faults = sprue.check(written(case, tmp_path), [Path(case["target"])], "fonline").errors
    assert case["expect"] == "ok"
    assert not faults or any(f"`{fault.code}`" in table for fault in faults), faults
