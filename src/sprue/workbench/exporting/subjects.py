"""Sets up the subject of an export as the commands do, so that both give the same bytes."""

import numpy as np

from sprue.api.lookup import find_clip, find_pair
from sprue.scene.subjects import stand_upright
from sprue.workbench.preview import Preview
from sprue.workbench.view_state import ViewState
from sprue.workspace.workspace import Workspace

_EXPORTED = ("layers", "seed", "values", "look", "move", "gait", "mix")


def exported_state(state: ViewState, preview: Preview) -> ViewState:
    """Return what an export takes from a view: no animation, and only the morphs that the outfit has."""
    morphs = {name: weight for name, weight in state.morphs.items() if name in preview.morph_names}
    kept = {name: getattr(state, name) for name in _EXPORTED}
    return ViewState(state.kind, state.name, morphs=morphs, **kept)


def is_steered(state: ViewState) -> bool:
    """Return whether a state sets a direction or a gait."""
    return (state.look, state.move, state.gait) != (None, None, "stand")


def spawned(workspace: Workspace, state: ViewState) -> Preview:
    """Return a new subject with the attributes that are being tried. A bare mesh keeps its file's axes."""
    preview = Preview(workspace, state)
    preview.top.placement = np.eye(4)
    for path, text in state.values.items():
        preview.assign(path, text)
    return preview


def dressed(workspace: Workspace, state: ViewState, anim: str | None, clip: str | None) -> Preview:
    """Return a new subject with its layers and morphs. Each part that has `anim` or `clip` plays it."""
    preview = spawned(workspace, state)
    if state.layers:
        preview.dress(state)
    preview.hold_morphs(state)
    parts = preview.top.walk()
    models = [part.model for part in parts]
    if anim:
        pair = find_pair(anim, models, workspace.library.settings.enums, state.name)
        for part in parts:
            part.play(*pair, fade=0)
    elif clip:
        find_clip(clip, models, state.name)
        for part in (part for part in parts if part.model.find_clip(clip) is not None):
            part.play_clip(clip, fade=0)
    return preview


def set_going(preview: Preview, state: ViewState, *, has_animation: bool) -> None:
    """Give the subject of a loop the view's directions, gait and mix. A chosen animation replaces a blend."""
    if not has_animation:
        preview.play(preview.with_default_animation(state))
    if preview.entity is None:
        stand_upright(preview.top)  # a mix's goals are points of the model as it is shown
    preview.steer(state)
    for step in preview.player.steps(state.mix.without_blend() if has_animation else state.mix):
        step()
