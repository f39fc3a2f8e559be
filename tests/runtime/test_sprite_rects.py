"""Frame and view rectangles. Boxes are padded by 0.01, and a unit is 40 pixels."""

import numpy as np
import pytest

from sprue import SprueError
from sprue.core.settings import Engine
from sprue.runtime import Batch
from tests.runtime.kit import (
    IDLE,
    WALK,
    Kit,
    X,
    Y,
    anim,
    asset,
    described,
    drawable,
    link,
    prop,
    skeleton,
    slide,
)

RIG = skeleton(Body=("", 0 * X), Hand=("Body", Y))
BODY = asset(
    RIG,
    drawable(RIG, "Body", [(-0.29, 0.01, -0.39), (0.29, 0.01, 0.39), (0, 1.98, 0)]),
    Idle=[slide(RIG, "Body", (0, 0 * Y), (1, 0 * Y))],
    Jump=[slide(RIG, "Body", (0, 0 * Y), (1, Y))],
    Sink=[slide(RIG, "Body", (0, -Y), (1, -Y))],
)
ANIMS = (anim(IDLE, "Idle"), anim(WALK, "Jump"), anim((1, 5), "Sink"))


def hero(angle=0, **fields):
    definition = described(
        link("attach", 1, 1, "prop.glb", bone="Hand", move=(2, 0, 0)), anims=ANIMS, **fields
    )
    return Kit(
        {"body.glb": BODY, "prop.glb": prop()}, definition, engine=Engine(camera_angle=angle)
    ).instance()


def test_the_frame_holds_the_box_at_every_facing_padded_and_rounded_up(monkeypatch):
    monkeypatch.delattr(Batch, "positions")
    figure = hero(shadow=False, default=link("default", scale=(0.99, 1, 0.99)))
    # The box sweeps a circle of just under 0.5 units: 20 px each way. It is 79.6 px high.
    assert figure.frame_rectangle()[:2] == (-22, -82) and figure.frame_rectangle()[2:] == (48, 96)


def test_the_frame_grows_with_the_active_clips_and_links():
    figure = hero(shadow=False)
    figure.play(*WALK, fade=0)
    assert figure.frame_rectangle().top == -122
    figure.play(*IDLE, fade=1)
    assert figure.frame_rectangle().top == -122
    figure.update(1)
    assert figure.frame_rectangle().top == -82
    figure.set_layers({1: 1})
    assert figure.frame_rectangle().left == -123


def test_the_shadow_reaches_below_the_feet():
    figure = hero()
    # A foot corner drops by 0.79054 · 0.43366 · 0.5 units, or 6.9 px: 82 + 7 + 2 rows in all.
    assert figure.frame_rectangle().height == 96
    figure.scale = 10
    assert figure.frame_rectangle().height == 880
    figure.shadow = False
    assert figure.frame_rectangle().height == 816


@pytest.mark.parametrize("facing", range(0, 360, 40))
def test_every_vertex_lies_in_the_frame_under_the_game_camera(facing):
    figure = hero(25.6589, default=link("default", move=(0.5, 0, 1), rot=(10, 20, 30)))
    figure.play(*WALK, layers={1: 1}, phase=0.9, freeze=True)
    figure.tilt, figure.facing = 25.6589, facing
    left, top, width, height = figure.frame_rectangle()
    pixels = np.concatenate([batch.positions[:, :2] for batch in figure.batches]) * (40, -40)
    assert (pixels >= (left + 2, top + 2)).all() and (pixels <= (left + width - 2, top + height - 2)).all()


def test_the_view_is_the_idle_box_unless_the_playing_one_is_lower():
    figure = hero()
    figure.play(*WALK, fade=0)
    assert figure.view_rectangle()[1::2] == (-82, 82 + 8)
    figure.play(1, 5, fade=0)
    assert figure.view_rectangle().top == -42


def test_a_frame_past_the_engines_limit_is_refused():
    with pytest.raises(SprueError, match="2048"):
        hero(default=link("default", scale=(50, 50, 50))).frame_rectangle()
