"""Rules about `.fo3d` text and what it refers to."""

from sprue.core.rules.table import Rule

RULES: tuple[Rule, ...] = ()
