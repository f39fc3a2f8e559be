"""Gives layers and their values names and numbers. All the bodies of a kit share them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import NamedTuple

from sprue.core.names import Names
from sprue.core.settings import LayerNames
from sprue.kits.slots import SLOTS, words_of
from sprue.kits.wardrobe import Item, Wardrobe

_FILLERS = {"male", "female", "man", "woman", "acc", "accessory", "gear", "sk", "sm", "mesh"}
_SIDES = {"l", "r", "left", "right"}
_PLACES = {"head", "body", "feet", *SLOTS}


class Value(NamedTuple):
    """One value of a layer of one body."""

    name: str
    number: int
    items: list[Item]
    """One item, or a left and a right one."""


Layers = dict[str, list[Value]]
"""The values of each of a body's layers, by the layer's name."""


class Numbering:
    """The layers of a project. Those that its `sprue.toml` has already keep their numbers."""

    def __init__(self, known: Mapping[str, LayerNames], wardrobes: Iterable[Wardrobe]) -> None:
        self.indices = {name: layer.index for name, layer in known.items()}
        self.values = {name: dict(layer.values) for name, layer in known.items()}
        used = {item.slot.name for wardrobe in wardrobes for item in wardrobe.items}
        free = (index for index in count(1) if index not in self.indices.values())
        for name in (name for name in SLOTS if name in used and name not in known):
            self.indices[name], self.values[name] = next(free), {}

    def layers_of(self, wardrobe: Wardrobe) -> Layers:
        """Return a body's layers in order. A value gets its number when the first body has it."""
        layers: Layers = {}
        for layer in sorted({item.slot.name for item in wardrobe.items}, key=self.indices.__getitem__):
            items, numbers = [item for item in wardrobe.items if item.slot.name == layer], self.values[layer]
            free = count(max(numbers.values(), default=0) + 1)
            layers[layer] = [
                Value(name, numbers.get(name) or numbers.setdefault(name, next(free)), own)
                for name, own in _named(items, set(words_of(wardrobe.body.stem)))
            ]
        return layers


def _named(items: list[Item], body_words: set[str]) -> Iterator[tuple[str, list[Item]]]:
    """Yield the shortest name that tells each value of a layer from the others, with its items."""
    groups: dict[tuple[object, ...], list[Item]] = {}
    for item in items:
        words = words_of(item.name)
        is_half = item.path and not item.hung and not _SIDES.isdisjoint(words)
        groups.setdefault(
            tuple(w for w in words if w not in _SIDES) if is_half else (item.name, item.path), []
        ).append(item)
    starts = {words_of(item.name)[0] if len(words_of(item.name)) > 1 else "" for item in items}
    prefix = starts if len(starts) == 1 < len(groups) else set()
    choices = [_choices(own, prefix | (set() if own[0].path else body_words)) for own in groups.values()]
    counts = Counter(name for names in choices for name in set(names))
    taken = Names(["all"])
    for names, own in zip(choices, groups.values(), strict=True):
        yield taken.claim(next((name for name in names if counts[name] == 1), names[-1])), own


def _choices(items: list[Item], known: set[str]) -> list[str]:
    """List names for a value, from the one that leaves out most of what goes without saying."""
    slot, words = items[0].slot, [w for w in words_of(items[0].name) if len(items) == 1 or w not in _SIDES]
    plain = _FILLERS | known | _PLACES
    dropped = [plain | slot.words] * (not slot.is_held) + [plain, _FILLERS]
    names = ("_".join(word for word in words if word not in each) for each in dropped)
    return [f"{slot.name}_{name}" if name.isdigit() else name for name in names if name] or [slot.name]
