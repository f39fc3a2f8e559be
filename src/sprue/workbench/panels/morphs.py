"""The sliders of the Morphs tab."""

from typing import Any

from sprue.api.wording import layer_names
from sprue.core.suggest import nearest_or_all
from sprue.fo3d.rewriting import why_lacking
from sprue.workbench.preview import Preview
from sprue.workbench.view_state import ViewState


def panel(preview: Preview | None, state: ViewState) -> dict[str, Any]:
    """Return the `names` of the morph targets, and a hint for each held one that is `absent` from them.

    Weights can be written into the worn `values`, unless the dialect is `lacking` the word.
    """
    names = preview.morph_names if preview else []
    absent = [name for name in state.morphs if name not in names]
    return {
        "names": names,
        "absent": [{"name": name, "hint": nearest_or_all(name, names)} for name in absent],
        "values": _worn_values(preview) if preview and names else [],
        "lacking": why_lacking("Morph", preview.library.settings) if preview else "",
    }


def _worn_values(preview: Preview) -> list[dict[str, Any]]:
    """Return an option for each layer on which the model wears a value of its own."""
    settings, options = preview.library.settings, []
    for layer, value in preview.top.outfit.layers:
        if preview.top.model.links_of_all(((layer, value),)):
            name, value_name = layer_names(settings, layer, value)
            label = f"while {name or f'layer {layer}'} = {value_name or value}"
            options.append({"value": layer, "label": label})
    return options
