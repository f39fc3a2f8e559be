"""The Python that gives a game's own instance what the Mix tab shows."""

import numpy as np

from sprue.workbench.calls import Call, literal
from sprue.workbench.mix import BLEND
from sprue.workbench.preview import Preview
from sprue.workbench.view_state import ViewState


def snippet(preview: Preview, state: ViewState) -> str:
    """Return the calls that have been made on the preview, as lines for an instance named `hero`."""
    mixed = preview.player.calls
    lines = [*(() if BLEND in mixed else _animation(state)), *preview.steering(state), *mixed.values()]
    placement = preview.top.placement  # a bare mesh has been stood upright
    turned = [] if np.array_equal(placement, np.eye(4)) else [f"placement = {literal(placement.tolist())}"]
    return "\n".join(f"hero.{line}" for line in (*turned, *lines))


def _animation(state: ViewState) -> list[Call]:
    if state.anim:
        return [Call("play", tuple(state.anim.split(":")))]
    return [Call("play_clip", (state.clip,))] if state.clip else []
