"""The fault at which the engine stops reading a description. It reports no other."""

from sprue.baking.check_result import Faults
from sprue.baking.resolved import ResolvedDescription
from sprue.core.diagnostics import Diagnostic, Source
from sprue.fo3d import Description

_JUDGED_AFTER_PARSING = ("anim-value-unknown", "anim-speed-invalid")


def first_parse_error(model: ResolvedDescription, faults: Faults) -> str:
    """Return the key among `faults` of the first error that the engine's parser meets, or "".

    It is "" as well if the dialect lists faults by their place alone.
    """
    if not model.settings.flags.parse_error_first:
        return ""
    description = model.description
    errors = {(found.code, found.source): key for key, found in faults.items() if found.severity == "error"}
    keys = (errors.get((code, finding.source)) for code, finding in description.faults)
    return next((key for key in keys if key and _stops_parser(description, faults[key])), "")


def _stops_parser(description: Description, fault: Diagnostic) -> bool:
    if fault.code == "geometry-exception-repeated":
        return _repeats_spelling(description, fault.source)
    return fault.code not in _JUDGED_AFTER_PARSING


def _repeats_spelling(description: Description, source: Source) -> bool:
    """Return whether an `AllowAnimationGeometry` spells its file exactly as an earlier one does."""
    text = description.text(source)
    files = (s.arguments[0] for s in description.statements if s.directive.action == "allow_geometry")
    return next(file.source for file in files if file.text == text) != source
