"""The rule table: every diagnostic code, with a column for each dialect."""

from sprue.core.rules import descriptions, entities, exports, meshes
from sprue.core.rules.table import Rule

__all__ = ["RULES", "Rule"]

RULES: dict[str, Rule] = {
    rule.code: rule for topic in (descriptions, meshes, entities, exports) for rule in topic.RULES
}
