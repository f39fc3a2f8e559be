"""Warnings about what FOnline's engine bakes, and its client then gets wrong."""

import numpy as np
import pytest

from sprue.assets import ChannelPath
from sprue.baking import far_poses
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.gltf_writer import write_glb
from tests.baking.trees import baker, codes, found
from tests.runtime.kit import X, Y, Z, asset, drawable, skeleton, slide, turn

RIG = skeleton(Hip=("", Y), Arm=("Hip", X), Body=("Arm", X))
TOO_LARGE, EXTENT, KEPT = "sprite-too-large", "model-extent", "layer-value-kept"
HERO = "Model hero.fbx Anim 1 1 ModelFile Near Anim 1 3 ModelFile Far\n"


def hero(*far):
    near = [turn(RIG, "Arm", Y, (0, 0), (1, 80))]
    return {"hero.fbx": write_fbx(asset(RIG, drawable(RIG, "Body"), Near=near, Far=list(far) or near))}


def at(place, joint="Hip"):
    return slide(RIG, joint, (0, place), (1, place))


@pytest.mark.parametrize(
    ("text", "far", "expected"),
    [
        # At 40 pixels a unit, a turn about the origin fills 2,048 pixels at a radius of 25.5.
        ("", at(20 * X), []),
        ("", at(30 * X), [TOO_LARGE]),
        ("", at(-100 * Z), [TOO_LARGE, EXTENT]),
        ("", slide(RIG, "Hip", (0, Y), (0.5, 100 * X), (1, Y)), [TOO_LARGE, EXTENT]),
        ("", at(np.full(3, 20), "Arm")._replace(path=ChannelPath.SCALE), [TOO_LARGE]),
        ("Scale 2", at(20 * X), [TOO_LARGE]),
        ("Layer 1 Value 1 Root Scale 2", at(20 * X), [TOO_LARGE]),
        ("Scale 0.1", at(100 * X), [EXTENT]),
        # Straight up, only the shadow stays behind.
        ("", at(100 * Y), [TOO_LARGE, EXTENT]),
        ("DisableShadow", at(100 * Y), [EXTENT]),
    ],
)
def test_a_clip_far_from_the_origin(text, far, expected):
    diagnostics = found(HERO + text, "fonline", hero(far))
    assert sorted(codes(diagnostics)) == sorted(expected)
    assert all(d.severity == "warning" and "clip 'Far' of hero.fbx" in d.message for d in diagnostics)
    assert all((d.source.line, d.source.column) == (1, HERO.index("Far") + 1) for d in diagnostics)


def test_a_far_clip_of_another_file_and_its_unkeyed_parts():
    away = skeleton(Hip=("", 40 * X), Arm=("Hip", X))
    files = hero() | {"moves.fbx": write_fbx(asset(away, A=[turn(away, "Hip", Y, (0, 0), (1, 10))]))}
    [warning] = [
        d for d in found("Model hero.fbx Anim 1 1 moves.fbx A", "fonline", files) if d.code == TOO_LARGE
    ]
    assert "clip 'A' of moves.fbx lies up to 4" in warning.message


def test_a_model_without_clips_is_measured_at_rest():
    assert codes(found("Model body.obj Scale 15", "fonline")) == []
    assert codes(found("Model body.obj Scale 30", "fonline")) == [TOO_LARGE]


def test_the_engines_settings_count():
    files = hero(at(20 * X)) | {"sprue.toml": "[engine]\npixels_per_unit = 80"}
    assert codes(found(HERO, "fonline", files)) == [TOO_LARGE]


@pytest.mark.parametrize("dialect", ["standard", "legacy"])
def test_other_dialects_have_no_client(dialect):
    diagnostics = found(HERO + "AnimLayerValue 1 3 2 1", dialect, hero(at(100 * X)))
    assert {TOO_LARGE, EXTENT, KEPT}.isdisjoint(codes(diagnostics))


def test_a_model_that_cannot_get_far_is_not_posed(monkeypatch):
    monkeypatch.delattr(far_poses, "sampled_poses")
    assert found(HERO, "fonline", hero(at(2 * X))) == []


@pytest.mark.parametrize(
    ("text", "later"),
    [
        ("AnimLayerValue 1 3 2 7", ["Unarmed:Idle"]),
        ("AnimLayerValue 1 3 2 7 AnimLayerValue 1 1 2 0", []),
        ("AnimLayerValue 1 3 2 7 AnimLayerValue 1 1 4 0", ["Unarmed:Idle", "Unarmed:Walk"]),
        # The engine looks a layer value up by the pair that is asked for, before any alias.
        ("AnimLayerValue 1 3 2 7 AnimLayerValue 1 1 2 0 ActionAnimEqual 5 3", ["Unarmed:Run"]),
        (
            "AnimLayerValue 1 3 2 7 AnimLayerValue 1 5 2 0 ActionAnimEqual 5 3 ActionAnimEqual 1 3",
            ["Unarmed:Idle"],
        ),
    ],
)
def test_a_layer_value_that_no_later_animation_sets_back(text, later):
    warnings = [d for d in found(HERO + text, "fonline", hero()) if d.code == KEPT]
    assert [d.message.split("asks for ")[1].removesuffix(" without layers") for d in warnings] == later
    assert all(d.severity == "warning" and d.source.line == 2 for d in warnings)
    assert not warnings or "after Unarmed:Walk, the engine leaves layer 2 at 7" in warnings[0].message


def test_a_layer_value_of_the_only_animation_is_kept_too():
    assert codes(
        found("Model hero.fbx Anim 1 1 ModelFile Near AnimLayerValue 1 1 2 7", "fonline", hero())
    ) == [KEPT]


@pytest.mark.parametrize("seed", range(20))
def test_no_pose_past_the_limit_is_passed_over(seed):
    """The quick estimate must never rule out a clip that exact posing finds past the limit."""
    random = np.random.default_rng(seed)

    def keys(low, high):
        return [(time, random.uniform(low, high, 3)) for time in (0, 0.5, 1)]

    channels = [
        channel
        for joint in RIG.names[1:]
        for channel in (
            slide(RIG, joint, *keys(-3, 3)),
            turn(RIG, joint, (X, Y, Z)[random.integers(3)], (0, 0), (1, random.uniform(-170, 170))),
            slide(RIG, joint, *keys(0.2, 3))._replace(path=ChannelPath.SCALE),
        )
    ]
    files = {"x.fo3d": "Model hero.glb Anim 1 1 ModelFile A"}
    moving = asset(RIG, drawable(RIG, "Body"), A=channels)
    model = baker(files | {"hero.glb": write_glb(moving)}).resolve("x.fo3d")
    reach = max(np.abs(moving.bounds("A", time)).max() for time in (0, 0.25, 0.5, 0.75, 1))
    assert [pose.name for pose in far_poses.poses_past(model, reach)] == ["clip 'A' of hero.glb"]
