"""Layers and their values, as callers give them: by number, or by the names in `sprue.toml`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from sprue.core.arguments import wrong
from sprue.core.arrays import Array
from sprue.core.errors import SprueError, UsageError
from sprue.core.settings import Settings
from sprue.core.suggest import nearest_or_all

Layers = tuple[tuple[int, int], ...]
"""The layers that are not zero, each with its value, in ascending order."""

LayerChoice = Mapping[Any, Any]
"""A mapping from layer to value, each a number or a name."""

LayerChoices = LayerChoice | Sequence[LayerChoice]
"""For k members: one mapping, in which each value may be k values; or k mappings."""


class Chosen(NamedTuple):
    """The layers of k members."""

    distinct: list[Layers]
    picks: Array
    """(k,): each member's place in `distinct`."""


def resolve_layers(settings: Settings, choice: LayerChoice) -> Layers:
    """Check a caller's layers, and turn names into numbers."""
    if not isinstance(choice, Mapping):
        raise SprueError(f"layers must be a mapping of layer to value, not {choice!r}", "for example {3: 2}")
    values = {}
    for name, value in choice.items():
        layer = layer_index(settings, name)
        values[layer] = layer_value(settings, layer, value)
    return tuple(sorted(item for item in values.items() if item[1]))


def resolve_choices(settings: Settings, choices: LayerChoices, count: int) -> Chosen:
    """Check a caller's layers for `count` members, and turn names into numbers."""
    if isinstance(choices, list | tuple) and all(isinstance(choice, Mapping) for choice in choices):
        if len(choices) != count:
            raise UsageError(
                f"a list of layers must have one for each of {count:,} members, not {len(choices):,}"
            )
        each = [resolve_layers(settings, choice) for choice in choices]
    elif isinstance(choices, Mapping) and any(map(_is_several, choices.values())):
        given = {layer_index(settings, name): values for name, values in choices.items()}
        layers = sorted(given)
        rows = zip(*(_column(settings, layer, given[layer], count) for layer in layers), strict=True)
        each = [tuple(filter(None, row)) for row in rows]
    else:
        return Chosen([resolve_layers(settings, cast(LayerChoice, choices))], np.zeros(count, np.intp))
    places: dict[Layers, int] = {}
    picks = np.array([places.setdefault(layers, len(places)) for layers in each], np.intp)
    return Chosen([*places], picks)


def layer_index(settings: Settings, layer: int | str) -> int:
    """Return the number of a layer that is given by name or number. It must be in range."""
    named = settings.layers.get(layer) if isinstance(layer, str) else None
    index = named.index if named else _integer(layer)
    if index is None:
        hint = nearest_or_all(str(layer), settings.layers) if settings.layers else "give its number"
        raise SprueError(f"no layer is named {layer!r}", hint)
    if not 0 <= index < settings.limits.layers:
        raise SprueError(
            f"layer {index} is out of range", f"layers run from 0 to {settings.limits.layers - 1}"
        )
    return index


def layer_value(settings: Settings, layer: int, value: int | str) -> int:
    """Return the number of a layer's value that is given by name or number."""
    names = value_names(settings, layer) if isinstance(value, str) else {}
    number = names[value] if isinstance(value, str) and value in names else _integer(value)
    if number is None:
        hint = nearest_or_all(str(value), names) if names else "give a whole number"
        raise SprueError(f"layer {layer} has no value named {value!r}", hint)
    return number


def value_names(settings: Settings, layer: int) -> dict[str, int]:
    """Return the named values of a layer."""
    return next((names.values for names in settings.layers.values() if names.index == layer), {})


def _is_several(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _column(settings: Settings, layer: int, given: Any, count: int) -> list[tuple[int, int] | None]:
    """Return each member's item of `Layers` for one layer, or `None` where its value is 0."""
    values = given.tolist() if isinstance(given, np.ndarray) else given
    values = values if _is_several(values) else [values] * count
    if len(values) != count:
        raise wrong(given, f"the values of layer {layer}", f"one value, or one for each of {count:,} members")
    try:
        numbers = {value: layer_value(settings, layer, value) for value in set(values)}
    except TypeError:
        raise wrong(given, f"the values of layer {layer}", "names or whole numbers") from None
    items = {value: (layer, number) for value, number in numbers.items() if number}
    return list(map(items.get, values))


def _integer(value: Any) -> int | None:
    try:
        return int(value) if isinstance(value, str) else int(value.__index__())
    except (AttributeError, TypeError, ValueError):
        return None
