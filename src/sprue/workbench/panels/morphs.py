"""The sliders of the Morphs tab."""

from typing import Any

from sprue.core.suggest import nearest_or_all
from sprue.workbench.preview import Preview
from sprue.workbench.view_state import ViewState


def panel(preview: Preview | None, state: ViewState) -> dict[str, Any]:
    """Return the `names` of the morph targets, and a hint for each held one that is `absent` from them."""
    names = preview.morph_names if preview else []
    absent = [name for name in state.morphs if name not in names]
    return {
        "names": names,
        "absent": [{"name": name, "hint": nearest_or_all(name, names)} for name in absent],
    }
