"""Rules about what a mesh reader repairs or drops."""

from sprue.core.rules.table import Rule

RULES: tuple[Rule, ...] = ()
