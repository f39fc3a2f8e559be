"""Events are placed on the timeline, and fire in the runtime where their markers stand."""

import pytest

from tests.workbench.client import checked, replaced
from tests.workbench.motions import draft

TEMPLATE = "TEMPLATE_fox.fo3d"


def markers(client):
    return [(marker["name"], marker["position"]) for marker in client["events"]["markers"]]


def firing_phase(instance, event):
    """How far through its cycle an instance is when an event first fires."""
    phases = []
    instance.on(lambda: phases.append(instance.phase), event=event)
    for _ in range(200):
        instance.update(instance.duration / 200)
    return phases[0]


def test_the_markers_are_those_of_the_clip_that_plays(client):
    assert markers(client.go("model=hero.fo3d&anim=Unarmed:Walk")) == [("step", 0), ("step", 0.5)]
    client.do("view.play", anim=None, clip="Attack", part=None)
    assert markers(client) == [("hit", 0.48)]
    assert client["events"]["markers"][0]["place"].startswith(f"{TEMPLATE}:12")


def test_a_new_event_goes_into_the_description_and_not_its_template(client, kit):
    client.go("model=hero.fo3d&anim=Unarmed:Wave").do("events.add", name="say hi", position=0.25)
    assert markers(client) == [("say hi", 0.25)]
    assert draft(client, "hero.fo3d") == replaced(
        kit / "hero.fo3d", "palette.png\n", 'palette.png\nEvent Wave "say hi" 0.25\n'
    )
    client.do("edits.save")
    hero = checked(kit).instance("hero.fo3d")
    hero.play_clip("Wave")
    assert firing_phase(hero, "say hi") == pytest.approx(0.25, abs=0.006)


def test_an_event_of_a_template_is_moved_renamed_and_deleted_there(client, kit):
    client.go("model=hero.fo3d&anim=Unarmed:Walk&time=0.2")
    number = client["events"]["markers"][1]["number"]
    client.do("events.move", number=number, position=0.6)
    client.do("events.rename", number=number, name="stamp")
    assert draft(client, TEMPLATE) == replaced(kit / TEMPLATE, "Walk step 0.5", "Walk stamp 0.6")
    client.do("events.delete", number=number)
    assert draft(client, TEMPLATE) == replaced(kit / TEMPLATE, "Event Walk step 0.5\n", "")
    assert markers(client) == [("step", 0)] and client["view"]["time"] == 0.2
    assert client.attempt("edits.save")["question"]["items"] == ["cub.fo3d"]
    for _ in range(3):
        client.do("edits.undo")
    assert not client["edits"]["unsaved"]


def test_in_a_reversed_clip_an_event_fires_at_its_marker(client, kit):
    anim = "Anim CritterStateAnim::Unarmed CritterActionAnim::Walk ModelFile ~Walk"
    client.save_file("back.fo3d", f"Model art/fox.glb\n{anim}\n")
    client.go("model=back.fo3d").do("events.add", name="step", position=0.3)
    assert markers(client) == [("step", pytest.approx(0.3))]
    assert draft(client, "back.fo3d").endswith("Event Walk step 0.7\n")
    client.do("edits.save")
    fox = checked(kit).instance("back.fo3d")
    fox.play("Unarmed", "Walk")
    assert firing_phase(fox, "step") == pytest.approx(0.3, abs=0.006)


def test_events_that_have_no_line_to_edit_are_only_shown(client, kit):
    (kit / "TEMPLATE_t.fo3d").write_text("Event Idle blink %when%\n")
    (kit / "plain.fo3d").write_text("Model art/fox.glb\nInclude TEMPLATE_t.fo3d when 0.4\n")
    (kit / "fox.lua").write_text('Model "fox" { mesh = "plain.fo3d" }')
    client.session.files_changed({"fox.lua"})
    assert client.go("model=plain.fo3d")["events"]["markers"][0]["locked"] == "%when%"
    assert "%name%" in client.refused("events.move", number=0, position=0.1)
    [marker] = client.go("type=fox&clip=Idle")["events"]["markers"]
    assert (marker["number"], marker["position"]) == (None, 0.4)
    assert "none is open" in client.refused("events.add", name="a", position=0)


def test_wrong_events_are_refused(client):
    client.go("model=hero.fo3d")
    assert "not usable" in client.refused("events.add", name="a", position=1.5)
    assert "cannot name" in client.refused("events.add", name="a\nScale 9", position=0)
    assert "that line is gone" in client.refused("events.delete", number=5)
    client.go("model=hero.fo3d&blend.Walk=0&blend.Run=1")
    assert "one clip" in client.refused("events.add", name="a", position=0) and markers(client) == []
    assert not client["edits"]["unsaved"]
