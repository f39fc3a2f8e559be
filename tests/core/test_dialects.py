"""Dialects differ by named flags, and by nothing else in the code."""

import ast

import pytest

from sprue.core.dialects import DIALECTS, Dialect, is_template
from tests.support import REPOSITORY

SOURCES = {path: path.read_text("utf-8") for path in (REPOSITORY / "src" / "sprue").rglob("*.py")}


def name_tests(source):
    """The lines that compare or match something with a dialect's name."""
    tests = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Compare | ast.MatchValue)]
    return [t.lineno for t in tests if any(getattr(n, "value", None) in [*DIALECTS] for n in ast.walk(t))]


@pytest.mark.parametrize(
    "line", ['a.dialect == "legacy"', 'name not in ("fonline", "x")', 'match d:\n case "standard": pass']
)
def test_the_search_finds_each_way_to_test_a_name(line):
    assert name_tests(line)


def test_no_source_file_tests_the_name_of_a_dialect():
    assert {path.name: lines for path, text in SOURCES.items() if (lines := name_tests(text))} == {}


@pytest.mark.parametrize("flag", Dialect._fields)
def test_every_flag_is_set_in_one_dialect_and_is_read(flag):
    assert any(getattr(dialect, flag) for dialect in DIALECTS.values())
    assert any(f".{flag}" in text for text in SOURCES.values())


@pytest.mark.parametrize(
    ("path", "dialects"),
    [
        ("a/TEMPLATE_b.FO3D", [*DIALECTS]),
        ("a/_b.fo3d", ["legacy"]),
        ("TEMPLATE_a/b.fo3d", []),
        ("TEMPLATE_b.glb", []),
    ],
)
def test_a_template_is_known_by_its_file_name(path, dialects):
    assert [name for name in DIALECTS if is_template(path, name)] == dialects
