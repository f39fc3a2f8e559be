"""Rewrites the old dialect's words in today's terms. Nothing here looks at another file."""

import re

from sprue.core.enums import ACTION, STATE
from sprue.core.rules import RULES
from sprue.core.settings import Settings
from sprue.fo3d.arguments import ALL
from sprue.fo3d.directives import FAULTY
from sprue.fo3d.numbers import engine_reading, format_float, parse_float, parse_int
from sprue.migrate.report import explained
from sprue.migrate.revision import Revision, Rewrite

_MENDED = (
    "directive-case",
    "directive-removed",
    "enum-dotted",
    "include-unpaired",
    "name-undefined",
    "path-case",
)
"""The faults that migration mends, so that the statement need not become a comment."""
_ENUMS = {"state": STATE, "action": ACTION, "int": "", "layer": "", "slot": ""}
"""The kinds of argument that are whole numbers, each with the enum in which a bare name is sought first."""
_ALIASES = {1: ("StateAnimEqual", STATE), 2: ("ActionAnimEqual", ACTION)}
_PLAIN_FORMS = {"AnimExt": ("Anim", 4), "AnimSpeedExt": ("AnimSpeed", 3)}
_MEMBER = re.compile(r"(?:([A-Za-z_]\w*)(?:::|\.))?([A-Za-z_]\w*)")


def disable_faulty(revision: Revision) -> None:
    """Comment out what cannot be parsed, and what never had an effect."""
    for code, finding in revision.description.faults:
        if code == "modifier-lost":  # it might reach another link, once a faulty line before it has gone
            revision.disable(revision.at(finding.source), "no effect", finding.message, "change")
        elif RULES[code].fonline == "error" and code not in _MENDED:
            revision.disable(revision.at(finding.source), "faulty", explained(finding))
    for rewrite in revision.live():
        if rewrite.statement.directive is FAULTY or None in rewrite.statement.values:
            revision.disable(rewrite, "faulty")


def modernise(revision: Revision, settings: Settings) -> None:
    """Rewrite removed directives, and spell keywords and names as the engine does."""
    flags, description = settings.flags, revision.description
    hiding = {
        item.source for link in (description.default, *description.links) for item in link.disabled_meshes
    }
    for code, finding in description.faults:
        if code == "name-undefined":
            revision.say("loss", finding.source, explained(finding))
    for rewrite in revision.live():
        directive, texts = rewrite.statement.directive, rewrite.texts
        texts[0] = (
            "Speed*"
            if flags.speed_plus_multiplies and directive.name == "Speed+"
            else directive.name or texts[0]
        )
        for index, (_, kind) in enumerate(directive.arguments[: len(texts) - 1], 1):
            if kind in _ENUMS:
                texts[index] = _integer(texts[index], _ENUMS[kind], settings)
            elif kind == "float" and engine_reading(texts[index], whole=False) != texts[index]:
                texts[index] = format_float(parse_float(texts[index]) or 0)
            elif kind in ("layers", "cut"):
                items = texts[index].split("-")
                texts[index] = "-".join(
                    item if item == ALL else _integer(item, "", settings) for item in items
                )
        if flags.numbered_meshes and texts == ["Mesh", "-1"]:
            texts[1] = ALL
        elif directive.name == "Include" and len(texts) % 2:
            texts[-1] = ""
        elif directive.name == "DisableSubset" and rewrite.statement.arguments[0].source in hiding:
            texts[0] = "DisableMesh"  # its numbers become names when its link is revised
        elif directive.successor:
            _replace_removed(revision, rewrite, settings)


def _replace_removed(revision: Revision, rewrite: Rewrite, settings: Settings) -> None:
    directive, texts = rewrite.statement.directive, rewrite.texts
    if directive.name in _PLAIN_FORMS:
        texts[0], count = _PLAIN_FORMS[directive.name]
        revision.say("loss", rewrite.statement.source, f"the combat variant, {' '.join(texts[count + 1 :])}")
        texts[count + 1 :] = [""] * len(texts[count + 1 :])
    elif directive.name == "AnimEqual" and (kind := _value(texts[1], settings)) in _ALIASES:
        name, enum = _ALIASES[kind]
        texts[:] = name, "", *(_integer(text, enum, settings) for text in texts[2:])
    elif directive.action in ("", "nothing"):
        revision.disable(rewrite, "removed", f"{directive.name} is no longer needed", "change")
    else:
        words = " ".join(texts)
        revision.disable(rewrite, "removed", f"{words} has no counterpart ({directive.summary.rstrip('.')})")


def _integer(text: str, enum: str, settings: Settings) -> str:
    """Return a whole-number argument with any name as `Type::Member`. An undefined name becomes 0."""
    member = _MEMBER.fullmatch(text)
    if (value := parse_int(text)) is not None:
        return text if engine_reading(text, whole=True) == text else str(value)
    if not member:
        return text
    owners = [member[1]] if member[1] else [kind for kind, names in settings.enums.items() if text in names]
    return f"{enum if enum in owners else owners[0]}::{member[2]}" if owners else "0"


def _value(text: str, settings: Settings) -> int:
    text = _integer(text, "", settings)
    kind, _, name = text.partition("::")
    return parse_int(text) or settings.enums.get(kind, {}).get(name, 0)
