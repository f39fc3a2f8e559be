"""Layers and links in the words of a description and its `sprue.toml`."""

from sprue.core.layers import value_names
from sprue.core.settings import Settings
from sprue.core.wording import listed
from sprue.fo3d import format_float, link_fields
from sprue.fo3d.quoting import spelt, spelt_list
from sprue.model import Link


def layer_names(settings: Settings, layer: int, value: int) -> tuple[str | None, str | None]:
    """Return the names of a layer and of one of its values, with `None` for one that has no name."""
    name = next((name for name, names in settings.layers.items() if names.index == layer), None)
    return name, next((key for key, number in value_names(settings, layer).items() if number == value), None)


def layer_label(settings: Settings, layer: int, value: int) -> str:
    """Return `layer 2=1`, or `layer 2=1 (hat=cap)` if there are names."""
    name, value_name = layer_names(settings, layer, value)
    return f"layer {layer}={value}" + (f" ({name}={value_name or value})" if name else "")


def link_label(settings: Settings, link: Link) -> str:
    """Name a link, in words that can end a sentence."""
    if link.kind == "default":
        return "the default link"
    directive = "Root" if link.kind == "root" else "Attach"
    return f"the {directive} of {layer_label(settings, link.layer, link.value)}"


def placement(link: Link) -> str:
    """Say where an attachment goes."""
    return f"at {link.bone}" if link.bone else "on the shared skeleton"


def numbers(link: Link) -> str:
    """Return a link's final transforms and speed, as a description would set them."""
    fields = {name: value for name, value in link_fields(link).items() if value and isinstance(value, float)}
    if any(link.scale) and len(set(link.scale)) == 1:
        fields = {name.rstrip("XYZ") if name.startswith("Scale") else name: v for name, v in fields.items()}
    return " ".join(f"{name} {format_float(value)}" for name, value in fields.items())


def changes(link: Link) -> str:
    """List what a link's modifiers do."""
    materials = (
        f"Effect {spelt(item.name)}" if item.slot is None else f"Texture {item.slot} {spelt(item.name)}"
        for item in link.overrides
    )
    layers = "-".join(str(item.layer) for item in link.disabled_layers)
    meshes, shown = (
        spelt_list(item.mesh or "All" for item in items)
        for items in (link.disabled_meshes, link.enabled_meshes)
    )
    return listed(
        [
            numbers(link),
            layers and f"DisableLayer {layers}",
            meshes and f"DisableMesh {meshes}",
            shown and f"EnableMesh {shown}",
            *materials,
            *(f"Tint {' '.join(map(format_float, tint.color))}" for tint in link.tints),
            *(f"Morph {spelt(morph.name)} {format_float(morph.weight)}" for morph in link.morphs),
            *(f"Cut {spelt(cut.file)}" for cut in link.cuts),
        ]
    )
