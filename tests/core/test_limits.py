"""The manual states every limit, and each is enforced somewhere."""

import re

from sprue.core import limits
from tests.support import REPOSITORY

LIMITS = {name: limit for name, limit in vars(limits).items() if isinstance(limit, limits.Limit)}


def test_the_table_in_the_manual_is_current():
    rows = re.findall(
        r"^\| ([\d,]+)( MiB)? \| (.*) \|$", (REPOSITORY / "docs/limits.md").read_text("utf-8"), re.M
    )
    stated = [(what, int(most.replace(",", "")) * (limits.MIB if unit else 1)) for most, unit, what in rows]
    assert stated == [(limit.what.removeprefix("bytes "), limit.most) for limit in LIMITS.values()]


def test_every_limit_is_used():
    source = "".join(path.read_text("utf-8") for path in (REPOSITORY / "src").rglob("*.py"))
    assert set(LIMITS) <= set(re.findall(r"limits\.(\w+)", source))
