"""Explains what a command line names: a dressed model, or the parts of an Entity."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from sprue.api.explain.entry import Entry
from sprue.api.explain.outfits import explain
from sprue.api.target import Target
from sprue.core.wording import counted

if TYPE_CHECKING:
    from sprue.entities import Entity, Part


def explain_subject(
    subject: Target, layers: dict[str, str] | None = None, anim: str | None = None, clip: str | None = None
) -> Entry:
    """A model or an Object, dressed and at the start of its animation."""
    if subject.object:
        entity = subject.entity()
        subject.dress(entity.instance, layers, anim, clip)
        return explain_entity(entity)
    instance = subject.instance(layers, anim, clip)
    return explain(subject.library.resources, instance.outfit, instance)


def explain_entity(entity: "Entity") -> Entry:
    """Each part stands under the one that carries it."""
    detail = f"{counted(len(entity.parts), 'part')}, seed {entity.seed}"
    return Entry("object", entity.name, "shown", detail, entity.type.source, _carried_by(entity, ""))


def _carried_by(entity: "Entity", host: str) -> tuple[Entry, ...]:
    parts = (part for part in entity.parts.values() if (part.at or "").partition(".")[0] == host)
    return tuple(_part(entity, part) for part in parts)


def _part(entity: "Entity", part: "Part") -> Entry:
    instance, declared = part.instance, entity.type.parts.get(part.name)
    worn = explain(instance.context.resources, instance.outfit, instance)
    variants = len(entity.catalog.registry.shapes(part.model).variants)
    facts = [
        f"Model {part.model.name}",
        f"at {part.at}" if part.at else "",
        part.mesh or "no mesh",
        f"one of {variants} variants" if variants > 1 else "",
    ]
    return replace(
        worn,
        kind="part",
        name=part.name,
        detail=", ".join(filter(None, facts)),
        source=declared.source if declared and not part.attached else None,
        children=(*worn.children, *_carried_by(entity, part.name)),
    )
