"""Layers and their values, as callers give them: by number, or by the names in `sprue.toml`."""

from collections.abc import Mapping
from typing import Any

from sprue.core.errors import SprueError
from sprue.core.settings import Settings
from sprue.core.suggest import nearest_or_all

Layers = tuple[tuple[int, int], ...]
"""The layers that are not zero, each with its value, in ascending order."""

LayerChoice = Mapping[Any, Any]
"""A mapping from layer to value, each a number or a name."""


def resolve_layers(settings: Settings, choice: LayerChoice) -> Layers:
    """Check a caller's layers, and turn names into numbers."""
    if not isinstance(choice, Mapping):
        raise SprueError(f"layers must be a mapping of layer to value, not {choice!r}", "for example {3: 2}")
    values = {}
    for name, value in choice.items():
        layer = layer_index(settings, name)
        values[layer] = layer_value(settings, layer, value)
    return tuple(sorted(item for item in values.items() if item[1]))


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


def _integer(value: Any) -> int | None:
    try:
        return int(value) if isinstance(value, str) else int(value.__index__())
    except (AttributeError, TypeError, ValueError):
        return None
