"""What any script of an Object does that bears on its other scripts, such as attaching a part."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product

from sprue.entities.lua.traced import OneOf, Prefix, choices
from sprue.entities.model_type import ModelType


@dataclass
class Facts:
    """The facts of one Object. They only grow."""

    attached: dict[tuple[str | Prefix, ModelType | None], None] = field(default_factory=dict)
    """The name and the Model of each part that is attached. A computed Model is `None`."""
    detached: set[str | Prefix] = field(default_factory=set)
    tested: set[str] = field(default_factory=set)
    """The parts that `has_part` or `has` asks about, or that are looked up in `parts()`."""
    read: set[str] = field(default_factory=set)
    """The fields that are read without being called, as in `if gun.aim then`."""
    replaced: set[str] = field(default_factory=set)
    """The fields that are assigned on a proxy, and so hide its function of that name."""
    extended: set[object] = field(default_factory=set)
    """The Entity, and the Models of the parts, that are given fields with computed names."""
    has_gaps: bool = False
    """Whether parts may be attached unseen, as by a function that gets the Entity and cannot be read."""

    @property
    def size(self) -> int:
        """A number that rises with each new fact."""
        tables = (self.attached, self.detached, self.tested, self.read, self.replaced, self.extended)
        return sum(map(len, tables)) + self.has_gaps

    @property
    def attached_names(self) -> list[str]:
        """The names of attached parts that are known in full."""
        return [name for name, _ in self.attached if isinstance(name, str)]

    def models_attached_as(self, name: str) -> list[ModelType | None]:
        """Return each Model that a script may attach under a name."""
        return [model for pattern, model in self.attached if _matches(pattern, name)]

    def may_detach(self, name: str) -> bool:
        """Return whether a script may detach the part of a name."""
        return any(_matches(pattern, name) for pattern in self.detached)

    def note(self, call: str, given: list[object], models: Mapping[str, ModelType]) -> None:
        """Add what a call does if it is made on the Entity, even where that is not certain."""
        first = given[0] if given else None
        if call in ("has_part", "has"):
            self.tested |= {name.partition(".")[0] for name in choices(first) if isinstance(name, str)}
        elif call == "detach":
            self.detached.add(_pattern(first))
        elif call == "attach" and given:
            self._note_attach(given, models)

    def _note_attach(self, given: list[object], models: Mapping[str, ModelType]) -> None:
        model, last = given[0], given[-1]
        has_options = len(given) > 2 or not all(isinstance(each, str | Prefix) for each in choices(last))
        options = last if has_options else {}
        name = options.get("name", model) if isinstance(options, dict) and None not in options else None
        known = [models.get(each) if isinstance(each, str) else None for each in choices(model)]
        self.attached |= dict.fromkeys(product(map(_pattern, choices(name)), known))
        self.has_gaps |= not isinstance(model, str) or isinstance(name, OneOf)


def _pattern(name: object) -> str | Prefix:
    return name if isinstance(name, str | Prefix) else Prefix("")


def _matches(pattern: str | Prefix, name: str) -> bool:
    return name.startswith(pattern.text) if isinstance(pattern, Prefix) else name == pattern
