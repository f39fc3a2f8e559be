"""Explains a dressed instance, or the parts of an Entity."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from sprue.api.explain.entry import Entry
from sprue.api.explain.outfits import explain_instance
from sprue.core.wording import counted
from sprue.runtime import Instance

if TYPE_CHECKING:
    from sprue.entities import Entity, Part


def explain(subject: "Instance | Entity") -> Entry:
    """Return a tree of what is shown or hidden now, and why. An Entity's parts stand under their hosts."""
    if isinstance(subject, Instance):
        return explain_instance(subject)
    detail = f"{counted(len(subject.parts), 'part')}, seed {subject.seed}"
    return Entry("object", subject.name, "shown", detail, subject.type.source, _carried_by(subject, ""))


def _carried_by(entity: "Entity", host: str) -> tuple[Entry, ...]:
    parts = (part for part in entity.parts.values() if (part.at or "").partition(".")[0] == host)
    return tuple(_part(entity, part) for part in parts)


def _part(entity: "Entity", part: "Part") -> Entry:
    worn, declared = explain_instance(part.instance), entity.type.parts.get(part.name)
    facts = [
        f"Model {part.model.name}",
        f"at {part.at}" if part.at else "",
        part.mesh or "no mesh",
        f"one of {len(part.variants)} variants" if len(part.variants) > 1 else "",
    ]
    return replace(
        worn,
        kind="part",
        name=part.name,
        detail=", ".join(filter(None, facts)),
        source=declared.source if declared and not part.attached else None,
        children=(*worn.children, *_carried_by(entity, part.name)),
    )
