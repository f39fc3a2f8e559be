"""The reference pages say what the tables in the code say."""

import re

import msgspec
import pytest

from docs.generate import PAGES, current
from sprue.core.rules import RULES
from sprue.core.settings import Convert, Engine, LayerNames, ModelLimits, Settings, Sidecar
from sprue.fo3d import DIRECTIVES
from tests.support import REPOSITORY


def page(name):
    return (REPOSITORY / "docs" / name).read_text("utf-8")


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_a_generated_page_is_current(path):
    assert path.read_text("utf-8") == current(path), "run `python docs/generate.py`"


def test_every_directive_and_rule_has_a_row():
    assert [row.name for row in DIRECTIVES.values() if f"| `{row.syntax}` |" not in page("fo3d.md")] == []
    assert [code for code in RULES if f"| `{code}`" not in page("diagnostics.md")] == []


@pytest.mark.parametrize("section", [Settings, ModelLimits, Engine, LayerNames, Sidecar, Convert])
def test_every_setting_is_described_with_its_default(section):
    for field in msgspec.structs.fields(section):
        default = rf"` \| {field.default:g} \|" if type(field.default) in (int, float) else r"\b"
        assert re.search(rf"(?m)(^|[`\[]){field.name}{default}", page("project.md")), field.name
