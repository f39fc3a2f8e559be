"""Rules about Models and Objects in Lua."""

from sprue.core.rules.table import Rule

RULES: tuple[Rule, ...] = ()
