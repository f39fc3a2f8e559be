"""The reference pages are current, and true of what the code does."""

import re

import msgspec
import pytest

from benchmarks import page as performance
from benchmarks.chart import chart
from benchmarks.harness import Result
from docs.generate import PAGES, current
from sprue.core.rules import RULES
from sprue.core.settings import Convert, Engine, LayerNames, ModelLimits, Settings, Sidecar
from tests.baking.trees import found
from tests.support import REPOSITORY


def page(name):
    return (REPOSITORY / "docs" / name).read_text("utf-8")


def generated(name):
    return "".join(re.findall(r"(?s)<!-- generated.*?<!-- end -->", page(name)))


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_generated_page_is_current(path):
    assert path.read_text("utf-8") == current(path), "run `python docs/generate.py`"


def codes(line, dialect):
    return {diagnostic.code for diagnostic in found(f"Model body.obj\n{line}\n", dialect)}


def test_each_directive_takes_as_many_arguments_as_its_row_shows():
    rows = re.findall(r"(?m)^\| `([A-Z]\w*[+*]?)((?: <[\w-]+>)*)` \|", generated("fo3d.md"))
    assert len(rows) > 59  # the engine's contract has 59, and `legacy` adds more
    for name, arguments in rows:
        count = arguments.count("<")
        assert not codes(name + " 1" * count, "legacy") & {"argument-missing", "directive-unknown"}, name
        short = name + " 1" * (count - 1)  # `legacy` alone knows old words, and lets a `Cut` be short
        assert not count or "argument-missing" in codes(short, "legacy") | codes(short, "standard"), name


def test_the_page_lists_the_codes_that_the_source_reports():
    listed = set(re.findall(r"(?m)^\| `([a-z0-9-]+)`", generated("diagnostics.md")))
    tables = REPOSITORY / "src/sprue/core/rules"
    files = [file for file in (REPOSITORY / "src").rglob("*.py") if file.parent != tables]
    source = "".join(file.read_text("utf-8") for file in files)
    assert listed == set(RULES)
    spelt = set(re.findall(r'"([a-z0-9-]+)"', source))
    # A code may be pieced together, as in f"{kind}-out-of-range".
    templates = re.findall(r'f"((?:[a-z]+-|\{[^{}]+\}-)+(?:[a-z]+|\{[^{}]+\}))"', source)
    pieced = [re.sub(r"\{.*?\}", "[a-z]+", each) for each in templates if re.sub(r"\{.*?\}|-", "", each)]
    unused = [code for code in listed - spelt if not any(re.fullmatch(each, code) for each in pieced)]
    assert unused == [], "nothing reports these"


@pytest.mark.parametrize("section", [Settings, ModelLimits, Engine, LayerNames, Sidecar, Convert])
def test_every_setting_is_described_with_its_default(section):
    for field in msgspec.structs.fields(section):
        default = rf"` \| {field.default:g} \|" if type(field.default) in (int, float) else r"\b"
        assert re.search(rf"(?m)(^|[`\[]){field.name}{default}", page("project.md")), field.name


def test_a_run_of_the_benchmarks_fills_the_performance_page_and_its_chart():
    results = [Result("posing", 12.345, "faster than Panda3D", "1 ms"), Result("reading", 2500, "the time")]
    for name in performance.BENCHMARKS:
        text = performance.with_tables(page("performance.md"), {name: performance.table(results)})
        assert "| posing | 12.3× faster than Panda3D | 1 ms |\n| reading | 2,500× the time |  |\n" in text, (
            name
        )
        assert ">12.3× Panda3D<" in chart(text) and ">reading<" not in chart(text)
    assert performance.CHART.read_text("utf-8") == chart(page("performance.md"))
