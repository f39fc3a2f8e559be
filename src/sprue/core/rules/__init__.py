"""The rule table: every diagnostic code, with a column for each dialect."""

from sprue.core.rules import descriptions, entities, meshes
from sprue.core.rules.table import DIALECTS, Dialect, Rule

__all__ = ["DIALECTS", "RULES", "Dialect", "Rule"]

RULES: dict[str, Rule] = {
    rule.code: rule for topic in (descriptions, meshes, entities) for rule in topic.RULES
}
