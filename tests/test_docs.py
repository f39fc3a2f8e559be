"""The manual's examples run, and its links lead somewhere.

Each page runs from the top, beside the sample project in `demo`. A block's info string says what it is:

    python          runs, in one namespace for the page
    sh              its `sprue`, `mkdir` and `cp` lines run; one that ends in `# exits with 1` must do that
    KIND a/b.c      is saved as that file
    text output     was printed by the last command
    KIND no-run     is left alone
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.support import REPOSITORY, run_sprue

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*) *(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def run_line(line):
    """Run one line of a shell block, and return what it prints."""
    program, *arguments = shlex.split(line, comments=True) or [""]
    if program == "mkdir":
        Path(*arguments).mkdir()
    elif program == "cp" and arguments[0] == "-r":
        shutil.copytree(*arguments[1:])
    elif program == "cp":
        for source in arguments[:-1]:
            shutil.copy(source, arguments[-1])
    elif program == "sprue":
        result = run_sprue(*arguments)
        assert result.returncode == line.endswith("# exits with 1"), f"{line}\n{result.stdout}{result.stderr}"
        return result.stdout + result.stderr
    return ""


def has_examples(page):
    return any(
        kind in ("python", "sh") and not note for kind, note, _ in BLOCK.findall(page.read_text("utf-8"))
    )


@pytest.mark.parametrize("page", [*filter(has_examples, PAGES)], ids=lambda page: page.name)
def test_the_examples_run(page, demo_root, tmp_path, monkeypatch):
    shutil.copytree(demo_root, tmp_path / "demo")
    monkeypatch.chdir(tmp_path)
    namespace, printed = {"__name__": "example"}, ""
    for kind, note, text in BLOCK.findall(page.read_text("utf-8")):
        if note == "output":
            assert text in printed
        elif "." in note:
            Path(note).parent.mkdir(parents=True, exist_ok=True)
            Path(note).write_text(text, "utf-8")
        elif kind == "python" and not note:
            exec(compile(text, page.name, "exec"), namespace)
        elif kind == "sh" and not note:
            for line in text.replace("\\\n", " ").splitlines():
                printed = run_line(line)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for target in re.findall(r"\]\(([^):]+)\)", BLOCK.sub("", page.read_text("utf-8"))):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), target


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
