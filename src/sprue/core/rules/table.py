"""The shape of a row of the rule table."""

from typing import NamedTuple

from sprue.core.diagnostics import Severity

ERROR: Severity = "error"
WARN: Severity = "warning"
OFF: Severity = "off"


class Rule(NamedTuple):
    """A kind of fault, with its severity in each dialect."""

    code: str
    fonline: Severity
    standard: Severity
    legacy: Severity
    summary: str
    """One sentence, for the reference page and for the heading of a group of repeats."""
    fatal: bool = False
    """Nothing can be made of content with this fault, so `sprue.toml` cannot lower its severity."""
    stops_model: bool = True
    """Whether an error keeps its model from opening. If not, it fails only a check and a bake."""
    stops_bake: bool = True
    """Whether an error fails a bake. If not, it counts as a warning there."""
