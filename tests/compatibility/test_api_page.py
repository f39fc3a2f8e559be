"""docs/api.md lists exactly the promised names, each with the signature that it really has."""

import inspect
import re

from tests.compatibility.surface import NAMES, parameters_of, samples, split
from tests.support import REPOSITORY


def documented():
    """Each name in the first column of a table, after the kind that its section is about."""
    kind = None
    for line in (REPOSITORY / "docs/api.md").read_text("utf-8").splitlines():
        if heading := re.fullmatch(r"## `(.+)`", line):
            kind = heading[1]
        elif line.startswith("| `"):
            yield from (f"{kind}.{name}" for name in re.findall(r"`(.+?)`", line.split(" | ")[0]))


def test_the_page_lists_each_promised_name_once_and_no_other():
    assert sorted(split(line)[:2] for line in documented()) == sorted({split(line)[:2] for line in NAMES})


def test_each_call_on_the_page_has_its_real_signature(demo_root, tmp_path):
    things, page, live = samples(demo_root, tmp_path), list(documented()), []
    for line in page:
        owner, name, written = split(line)
        value = getattr(things[owner], name)
        is_call = written is not None or inspect.isroutine(value)
        live.append(f"{owner}.{name}" + (f"({parameters_of(value)})" if is_call else ""))
    assert page == live
