import json
from pathlib import PurePosixPath

import pytest

from sprue.cli.diagnostics import as_annotation, as_json, as_text, tally
from sprue.core.diagnostics import Diagnostic, Source
from tests.baking.trees import found


def text(diagnostics, **options):
    return "\n\n".join(paragraph.plain for paragraph in as_text(diagnostics, **options))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_marks_stand_under_the_word(encoding):
    faults = found("Model body.obj\r\n\tMesh 頭 Mesh All Scale 0,5 # é\r\n".encode(encoding))
    assert text(faults[-1:]).splitlines()[2:] == [
        "2 |  Mesh 頭 Mesh All Scale 0,5 # é",
        "  |                         ^^^ that is a decimal comma; write a decimal point",
    ]


def test_a_long_line_is_cut_and_a_file_cannot_drive_the_terminal():
    shown = text(found(f"Model body.obj {' ' * 9000} Scale \x1b[2J # {'x' * 9000}"))
    assert "\x1b" not in shown and "Scale ·[2J" in shown and len(shown) < 700


@pytest.mark.parametrize(("count", "excerpts", "named"), [(5, 5, 5), (12, 1, 12), (13, 1, 4)])
def test_repeats_are_abridged(count, excerpts, named):
    faults = found("Model body.obj\n" + "".join(f"FastTransitionBone Q{n}\n" for n in range(count)))
    shown = text(faults)
    assert (shown.count("| FastTransitionBone"), shown.count("no bone")) == (excerpts, named)
    assert ("and 9 in x.fo3d" in shown) == (count == 13)
    assert text(faults, grouped=False).count("| FastTransitionBone") == count


def test_errors_come_last_and_are_counted():
    faults = found("Model body.obj Scale x Subset 1 Subset 2")
    assert [line[:5] for line in text(faults).splitlines() if "]: " in line] == ["warni", "warni", "error"]
    assert (tally(faults), tally([])) == ("1 error, 2 warnings", "no faults")


FAULT = Diagnostic(
    "warning",
    "path-case",
    Source("a,b:c.fo3d", 3, 7, included_from=Source("x.fo3d", 2, 1)),
    "100%",
    "try",
    ("x.fo3d",),
)


def test_json():
    assert json.loads(as_json([FAULT]))["diagnostics"] == [
        {
            "severity": "warning",
            "code": "path-case",
            "file": "a,b:c.fo3d",
            "line": 3,
            "column": 7,
            "message": "100%",
            "hint": "try",
            "models": ["x.fo3d"],
            "included_from": [{"file": "x.fo3d", "line": 2, "column": 1}],
        }
    ]


def test_an_annotation_is_escaped_as_github_asks():
    assert as_annotation(FAULT, PurePosixPath("art")) == (
        "::warning file=art/a%2Cb%3Ac.fo3d,line=3,col=7,title=path-case::"
        "100%25%0Atry%0Aincluded from x.fo3d:2"
    )
    whole = Diagnostic("error", "model-missing", Source("a\n::error::.fo3d"), "b\n::error::c")
    assert len(as_annotation(whole, PurePosixPath()).splitlines()) == 1
