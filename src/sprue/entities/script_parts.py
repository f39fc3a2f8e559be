"""Finds the parts that the scripts of an Object name, and reports a name that no part can have."""

from collections.abc import Iterable, Iterator

from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.suggest import nearest_or_all
from sprue.entities.data import holders_of
from sprue.entities.faults import errors, fault
from sprue.entities.lua.traced import OneOf, choices, one_of
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.script_facts import Facts

_LONGEST_NAME = 100


class KnownParts:
    """The parts that an Object declares, and those that its scripts attach."""

    def __init__(self, declared: ObjectType, facts: Facts) -> None:
        self._declared, self._facts = declared, facts

    def named(self, name: object) -> OneOf | None:
        """Return the part of a name, if its Models are known."""
        if not isinstance(name, str):
            return None
        facts, declared = self._facts, self._declared.parts.get(name)
        attached = facts.models_attached_as(name)
        if declared:
            return part_of([declared.model, *attached] if facts.may_detach(name) else [declared.model])
        return part_of(attached) if name in facts.attached_names else None

    def named_in(self, path: str) -> str | None:
        """Return the first step of a path such as `pod1.load`, if that can only be the name of a part."""
        head, _, rest = path.partition(".")
        if not rest or rest not in self._declared.variables:
            return None
        holders: list[ModelType | ObjectType] = [self._declared]
        holders += [model for _, model in self._facts.attached if model]
        is_table = any(head in holders_of(known) for holder in holders for known in holder.variables)
        return None if is_table else head

    def faults(self, source: Source, name: object, always_runs: bool) -> Iterator[Diagnostic]:
        """Yield a fault for each value of a traced name that no part can have."""
        facts = self._facts
        is_certain = always_runs and isinstance(name, str) and not facts.has_gaps
        for each in (each for each in choices(name) if isinstance(each, str)):
            if not (each in self._declared.parts or each in facts.tested or facts.models_attached_as(each)):
                yield self._missing(source, each, is_certain)

    def _missing(self, source: Source, name: str, is_certain: bool) -> Diagnostic:
        known = [*self._declared.parts, *self._facts.attached_names]
        message = f"Object {self._declared.name!r} has no part {name!r}"
        if meant := next((other for other in known if _is_slip(name, other)), None):
            return fault("part-missing", source, message, f"did you mean {meant!r}?")
        later = f'if the game attaches it, test entity:has_part("{name}") first'
        code = "part-missing" if is_certain else "part-doubtful"
        return fault(code, source, message, f"{nearest_or_all(name, known)}; {later}")


def part_of(models: Iterable[ModelType | None]) -> OneOf | None:
    """Return a part of one of these Models, unless one is unknown or faulty, and so may have any function."""
    return one_of(model if model and not errors(model.faults) else None for model in models)


def models_of(value: object) -> list[ModelType]:
    """Return the Models that a part may have. Any other value has none."""
    models = [choice for choice in choices(value) if isinstance(choice, ModelType)]
    return models if len(models) == len(choices(value)) else []


def _is_slip(typed: str, meant: str) -> bool:
    """Return whether a name is another but for case, or for one letter swapped, doubled or dropped inside.

    Names of parts that belong together differ otherwise: `pod3`, `gun_l`, `guns`.
    """
    if abs(len(typed) - len(meant)) > 1 or len(meant) > _LONGEST_NAME:
        return False
    typed, meant = typed.lower(), meant.lower()
    letters = [index for index, letter in enumerate(meant) if letter.isalpha()]
    doubled = [meant[: i + 1] + meant[i:] for i in letters]
    dropped = [meant[:i] + meant[i + 1 :] for i in letters[1:-1]]
    swapped = [meant[:i] + meant[i + 1] + meant[i] + meant[i + 2 :] for i in letters if i + 1 in letters]
    return typed in (meant, *doubled, *dropped, *swapped)
