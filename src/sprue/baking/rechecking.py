"""Checks a description again after an edit, without opening the attachments that the edit left alone.

A bake keeps a `Verdict` on each description without errors. An `Attach` link that the verdict lists is
*settled* for as long as the link, the files behind it and the wearer stay as they were. Rules do not find
a settled link among `children`, so a rule that goes through those must judge each child on its own.

The bake needs to know only whether there are errors or warnings. Where settled links might change that
answer, the whole description is checked.
"""

import re
from collections.abc import Collection, Iterable
from dataclasses import fields

import msgspec

from sprue.baking import checking
from sprue.baking.baker import Baker
from sprue.baking.check_result import CheckResult
from sprue.baking.resolved import ResolvedDescription
from sprue.core import limits
from sprue.core.diagnostics import Source
from sprue.core.dialects import is_template
from sprue.core.digests import digest
from sprue.fo3d import NO_LAYER, Description, is_description
from sprue.model import Definition, Link

_PLACE = re.compile(rb'"(?<!\\"),\d+,\d+,\d+,\d+,(?=null]|\[")')
"""The line, the column and the span of a `Source` in JSON."""
_WARNED_LINKS = 4
"""How many links with warnings are left unsettled, to show cheaply that there are warnings still."""


class Verdict(msgspec.Struct):
    """What a check without errors rested on. No place in a file is part of it."""

    wearer: str = ""
    """A digest of the description without its `Attach` links."""
    files: set[str] = set()
    """The paths behind the wearer, and any that a rule sought for no link in particular."""
    links: dict[str, list[str]] = {}
    """The digest of each link that need not be checked again, with the paths behind it."""
    warnings: int = 0
    """0 if there are none, and otherwise at least their number."""


class Recheck:
    """One check of a description, which skips what an earlier verdict settles."""

    def __init__(self, baker: Baker, path: str, earlier: Verdict, changed: set[str]) -> None:
        """Run the rules. `changed` has the paths whose state differs from that of the earlier check."""
        self.model = whole = baker.resolve(path)
        attached = [link for link in whole.description.links if link.kind == "attach"]
        self._links = list(zip(attached, _digests(attached), strict=True))
        self._wearer = _wearer_digest(whole.description)
        self.same_wearer = self._wearer == earlier.wearer and changed.isdisjoint(earlier.files)
        """Whether nothing but attachments has changed, so that the model's own boxes still hold."""
        held = earlier.links.items() if self.same_wearer else ()
        self._settled = {key: files for key, files in held if changed.isdisjoint(files)}
        self._earlier = earlier
        if self._settled:
            settled = {link.source for link, key in self._links if key in self._settled}
            self.model = ResolvedDescription(whole.context, whole.description, settled)
            self.result = checking.check_model(self.model)
            if _is_conclusive(self.result, earlier):
                return
        self.model, self.result = whole, baker.check(path)
        self._settled, self._earlier = {}, Verdict()

    def verdict(self, definition: Definition) -> tuple[Verdict, set[str]]:
        """Return the verdict on a description without errors, and every path that it depends on."""
        model, behind = self.model, self.model.context.files_behind
        links = {key: self._settled[key] for _, key in self._links if key in self._settled}
        checked = [
            (link, key, behind(model.sought_for(link))) for link, key in self._links if key not in links
        ]
        of_links = set().union(*links.values(), *(files for _, _, files in checked))
        own = model.sought_for_wearer() | (model.files - model.description.files - of_links)
        files = self._earlier.files | behind(own)

        warned = _warned(model.description, self.result, ((link, files) for link, _, files in checked))
        faulty = {(skipped.layer, skipped.value) for skipped in definition.skipped}
        links |= {
            key: sorted(files)
            for link, key, files in checked
            if link.layer != NO_LAYER
            and (link.layer, link.value) not in faulty
            and link.source not in warned
            and _stands_alone(model.child(link))
        }
        verdict = Verdict(self._wearer, files, links, self._earlier.warnings + self.result.count)
        return verdict, {*files, *of_links, *model.description.files}


def _is_conclusive(partial: CheckResult, earlier: Verdict) -> bool:
    """Whether the settled links cannot alter what a check without them says: no errors, and any warnings."""
    return (
        all(found.severity != "error" for found in partial.faults.values())
        and bool(partial.count or not earlier.warnings)
        and partial.count + earlier.warnings <= limits.FAULTS.most
    )


def _digests(values: Iterable[object]) -> list[str]:
    """Return a digest of each value, without the lines, columns and spans that it holds."""
    lines = _PLACE.sub(b'",', msgspec.json.Encoder().encode_lines(list(values)))
    return [digest(line) for line in lines.splitlines()]


def _wearer_digest(description: Description) -> str:
    """Return a digest of what a rule may set beside an attachment, the layers that others disable too."""
    parts = {field.name: getattr(description, field.name) for field in fields(description)}
    for name in ("statements", "files", "faults", "size"):
        del parts[name]
    parts["flags"], parts["speeds"] = sorted(description.flags), [*description.speeds.items()]
    parts["links"] = [
        (link.layer, link.value, link.disabled_layers) if link.kind == "attach" else link
        for link in description.links
        if link.kind != "attach" or link.disabled_layers
    ]
    return _digests([parts])[0]


def _warned(
    description: Description, result: CheckResult, links: Iterable[tuple[Link, Collection[str]]]
) -> list[Source]:
    """Return the sources of the last few links that have a warning on one of their lines or files."""
    if not result.faults:
        return []
    lines = {(found.file, found.line) for found in result.faults.values()}
    files = {file for file, line in lines if not line}
    marked = {
        s.link for s in description.statements if (s.keyword.source.file, s.keyword.source.line) in lines
    }
    warned = [link.source for link, behind in links if link.source in marked or not files.isdisjoint(behind)]
    return warned[-_WARNED_LINKS:]


def _stands_alone(child: ResolvedDescription | None) -> bool:
    """Whether a child is baked itself and attaches no description, whose depth other links bear on."""
    if child is None or is_template(child.path):
        return False
    return not any(is_description(link.child) for link in child.description.links)
