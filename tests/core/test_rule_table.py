"""The table of rules."""

from collections import Counter

from sprue.core.rules import descriptions, entities, exports, meshes


def test_no_two_rules_have_one_code():
    codes = Counter(rule.code for topic in (descriptions, meshes, entities, exports) for rule in topic.RULES)
    assert [code for code, count in codes.items() if count > 1] == []
