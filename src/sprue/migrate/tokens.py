"""Rewrites the old dialect's words in today's terms. Nothing here looks at another file."""

from sprue.core.dialects import Dialect
from sprue.core.enums import ACTION, STATE
from sprue.core.rules import RULES
from sprue.fo3d.arguments import ALL, without_plus
from sprue.fo3d.builder import MODEL_FILE
from sprue.fo3d.directives import FAULTY
from sprue.fo3d.numbers import engine_reading, format_float, parse_float
from sprue.migrate.enums import NewEnums
from sprue.migrate.report import explained
from sprue.migrate.revision import Revision, Rewrite

_MENDED = (
    "directive-case",
    "directive-not-in-engine",
    "directive-removed",
    "enum-dotted",
    "include-unpaired",
    "name-undefined",
    "path-case",
)
"""The faults that migration mends, so that the statement need not become a comment."""
_LOST = {
    "cover": "the engine has no Cover, so skin may show through; hide it with DisableMesh or Cut",
    "enable_meshes": "the engine has no EnableMesh, so these stay hidden; attach them as files of their own",
    "event": "the engine has no Event; give the game's script this phase for an animation callback",
}
"""The actions of the directives that cannot be worked into files, each with its line of the report."""
_ENUMS = {"state": STATE, "action": ACTION, "int": "", "layer": "", "slot": ""}
"""The kinds of argument that are whole numbers, each with the enum in which a bare name is sought first."""
_ALIASES = {1: ("StateAnimEqual", STATE), 2: ("ActionAnimEqual", ACTION)}
_PLAIN_FORMS = {"AnimExt": ("Anim", 4), "AnimSpeedExt": ("AnimSpeed", 3)}
_PAIRED = ("anim", "old_anim", "anim_speed", "old_anim_speed", "state_alias", "action_alias", "old_alias")
"""The actions of the directives whose first two arguments, once they are modern, are states or actions."""
_TAKING_ALL = ("drawable", "meshes", "shapes", "cut-layers")


def disable_faulty(revision: Revision) -> None:
    """Comment out what cannot be parsed, what never had an effect, and what the engine has nothing for."""
    for code, finding in revision.description.faults:
        if code == "modifier-lost":  # it might reach another link, once a faulty line before it has gone
            revision.disable(revision.at(finding.source), "no effect", finding.message, "change")
        elif RULES[code].fonline == "error" and code not in _MENDED:
            revision.disable(revision.at(finding.source), "faulty", explained(finding))
    for rewrite in revision.live(*_LOST):
        revision.disable(rewrite, "removed", _LOST[rewrite.statement.directive.action])
    for rewrite in revision.live():
        if rewrite.statement.directive is FAULTY or None in rewrite.statement.values:
            revision.disable(rewrite, "faulty")


def modernise(revision: Revision, flags: Dialect, enums: NewEnums) -> None:
    """Rewrite removed directives, and spell keywords and names as the engine does."""
    description = revision.description
    hiding = {
        item.source for link in (description.default, *description.links) for item in link.disabled_meshes
    }
    undefined = {finding.source: finding for code, finding in description.faults if code == "name-undefined"}
    for source, finding in undefined.items():
        revision.say("loss", source, explained(finding))
    for rewrite in revision.live():
        directive, texts = rewrite.statement.directive, rewrite.texts
        texts[0] = (
            "Speed*"
            if flags.speed_plus_multiplies and directive.name == "Speed+"
            else directive.name or texts[0]
        )
        if directive.action == "disable_layers":
            _drop_absent_layers(revision, rewrite)
        if flags.old_spellings:
            _respell(rewrite)
        for index, (_, kind) in enumerate(directive.arguments[: len(texts) - 1], 1):
            if kind in _ENUMS:
                texts[index] = enums.spell(texts[index], _ENUMS[kind])
            elif kind == "float" and engine_reading(texts[index], whole=False) != texts[index]:
                texts[index] = format_float(parse_float(texts[index]) or 0)
            elif kind in ("layers", "cut"):
                items = texts[index].split("-")
                texts[index] = "-".join(item if item == ALL else enums.spell(item) for item in items)
        if flags.numbered_meshes and texts == ["Mesh", "-1"]:
            texts[1] = ALL
        elif directive.name == "Include" and len(texts) % 2:
            texts[-1] = ""
        elif directive.name == "DisableSubset" and rewrite.statement.arguments[0].source in hiding:
            continue  # its numbers become names when its link is revised
        elif directive.successor:
            _replace_removed(revision, rewrite, enums)
        nameless = any(word.source in undefined for word in rewrite.statement.arguments)
        if nameless and directive.action in _PAIRED and [*filter(None, texts)][1:3] == ["0", "0"]:
            revision.disable(rewrite, "faulty")


def _drop_absent_layers(revision: Revision, rewrite: Rewrite) -> None:
    """Leave a `DisableLayer` with only those items that are in range."""
    written, kept = rewrite.texts[1].split("-"), rewrite.statement.values[0]
    if kept is not None and len(kept) < len(written) - written.count(""):
        rewrite.texts[1] = "-".join(item.text for _, item in kept)
        if not kept:
            revision.disable(rewrite, "no effect", "it names no layer that exists", "change")


def _respell(rewrite: Rewrite) -> None:
    """Spell keywords, floats and clips as today's engine does."""
    directive, texts = rewrite.statement.directive, rewrite.texts
    for index, (name, kind) in enumerate(directive.arguments[: len(texts) - 1], 1):
        if kind == "float":
            texts[index] = without_plus(texts[index])
        elif name in _TAKING_ALL:
            texts[index] = "-".join(
                ALL if item.lower() == "all" else item for item in texts[index].split("-")
            )
    if directive.action in ("anim", "old_anim") and len(texts) > 4:
        texts[3] = MODEL_FILE if texts[3].lower() == MODEL_FILE.lower() else texts[3]
        texts[4] = texts[4].removeprefix("-") or texts[4]


def _replace_removed(revision: Revision, rewrite: Rewrite, enums: NewEnums) -> None:
    directive, texts = rewrite.statement.directive, rewrite.texts
    if directive.name in _PLAIN_FORMS:
        texts[0], count = _PLAIN_FORMS[directive.name]
        revision.say("loss", rewrite.statement.source, f"the combat variant, {' '.join(texts[count + 1 :])}")
        texts[count + 1 :] = [""] * len(texts[count + 1 :])
    elif directive.name == "AnimEqual" and (kind := enums.value(texts[1])) in _ALIASES:
        name, enum = _ALIASES[kind]
        texts[:] = name, "", *(enums.spell(text, enum) for text in texts[2:])
    elif directive.action in ("", "nothing"):
        revision.disable(rewrite, "removed", f"{directive.name} is no longer needed", "change")
    else:
        words = " ".join(texts)
        revision.disable(rewrite, "removed", f"{words} has no counterpart ({directive.summary.rstrip('.')})")
