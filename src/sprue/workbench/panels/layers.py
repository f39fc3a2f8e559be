"""The pickers of the Look tab: layers with readable names, and animations."""

from collections.abc import Iterator, Mapping
from typing import Any

from sprue.core.enums import pair_name
from sprue.core.layers import value_names
from sprue.core.settings import Settings
from sprue.model import Link, Model
from sprue.workbench.panels.naming import Values, layer_names, value_labels
from sprue.workbench.preview import Preview
from sprue.workspace.workspace import Workspace


def layers(workspace: Workspace, preview: Preview) -> list[dict[str, Any]]:
    """Return the layers of the model and of the descriptions that it wears now, each with its values."""
    models = tuple(
        dict.fromkeys(part.model for part in preview.top.outfit.parts if part.model.definition.links)
    )
    return workspace.keep(("layers", models), lambda: _layers(preview.library.settings, models))


def pickers(settings: Settings, links: Mapping[int, Values]) -> list[dict[str, Any]]:
    """Return the `index`, the `name` and the `options` of each layer, given the links of its values."""
    names = layer_names(links) | {layer.index: name for name, layer in settings.layers.items()}
    return [
        {"index": layer, "name": names[layer], "options": _options(settings, layer, values)}
        for layer, values in sorted(links.items())
    ]


def worn(preview: Preview) -> dict[int, dict[str, Any]]:
    """Return the value of each layer, with a note if that value has no effect."""
    outfit = preview.top.outfit
    top, notes = outfit.parts[0], {layer: "nothing has this value" for layer, _ in outfit.unused_layers}
    notes |= {
        item.layer: f"this animation sets it to {item.value}, at {item.source}" for item in top.overrides
    }
    notes |= {layer: f"turned off at {item.source}" for layer, item in top.suppressed.items()}
    return {layer: {"value": value, "note": notes.get(layer, "")} for layer, value in outfit.layers}


def first_outfit(preview: Preview) -> dict[int, int]:
    """Return, for each layer that `sprue.toml` names, the first named value that the model has."""
    had = {(link.layer, link.value) for link in preview.top.model.definition.links}
    return {
        layer.index: next((value for value in layer.values.values() if (layer.index, value) in had), 0)
        for layer in preview.library.settings.layers.values()
    }


def animations(preview: Preview) -> Iterator[dict[str, Any]]:
    """Yield the mapped pairs of each instance, and then its clips that no pair maps."""
    instances = preview.instances
    for part, instance in instances.items():
        model, note = instance.model, part if len(instances) > 1 else None
        for pair, anim in model.anims.items():
            name = pair_name(preview.library.settings.enums, pair)
            yield {
                "anim": name,
                "clip": None,
                "part": part,
                "note": note or "~" * anim.reversed + anim.clip.name,
            }
        mapped = {model.clip_index[anim.clip] for anim in model.anims.values()}
        for index, (name, clip) in enumerate(zip(model.clip_names, model.clips, strict=True)):
            if index not in mapped:
                yield {"anim": None, "clip": name, "part": part, "note": note or f"{clip.duration:.2f} s"}


def _layers(settings: Settings, models: tuple[Model, ...]) -> list[dict[str, Any]]:
    links: dict[int, dict[int, list[Link]]] = {}
    for model in models:
        for link in model.definition.links:
            links.setdefault(link.layer, {}).setdefault(link.value, []).append(link)
        for skipped in (skipped for skipped in model.definition.skipped if skipped.value):
            links.setdefault(skipped.layer, {}).setdefault(skipped.value, [])
    return pickers(settings, links)


def _options(settings: Settings, layer: int, values: Values) -> list[dict[str, Any]]:
    names = {value: name for name, value in reversed(value_names(settings, layer).items())}
    labels = {0: "none"} | value_labels(values) | names
    return [{"value": value, "label": labels[value]} for value in (0, *sorted(values))]
