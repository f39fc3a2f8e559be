"""A timeline shows a subject's future without touching it."""

import pytest

from sprue.scene import Timeline
from tests.rendering.test_framing import slider


def rightmost(scene):
    return [item.positions(wearer)[:, 0].max() for item, wearer in scene.wearers()]


@pytest.mark.parametrize(
    ("play", "seconds", "settled", "loops"),
    [
        ({}, 2, 0, True),
        ({"once": True}, 2, 2, False),
        ({"freeze": True}, 0, 0, True),
        ({"fade": 0.25}, 2, 0.25, True),
        ({"speed": 0}, 0, 0, True),
        ({"speed": 1e-12}, 0, 0, True),  # as after many frames of `speed *= 0.9`
    ],
)
def test_it_knows_its_length(play, seconds, settled, loops):
    timeline = Timeline(slider(**play))
    assert (timeline.seconds, timeline.settled, timeline.loops) == (seconds, settled, loops)


def test_what_is_joined_plays_too():
    host = slider(freeze=True)
    host.attach(slider(speed=2), "Post")
    timeline = Timeline(host)
    assert timeline.seconds == 1 and rightmost(timeline.at(0.5)) == pytest.approx([1, 2.5])


def test_it_starts_where_the_subject_was_and_takes_times_in_any_order():
    instance = slider(phase=0.25)
    timeline = Timeline(instance)
    instance.update(1)
    assert [rightmost(timeline.at(time))[0] for time in (1, 0, 0.5)] == pytest.approx([3.25, 1.75, 2.5])
    assert instance.time == 1.5


def test_a_joined_instance_alone_stays_where_its_host_holds_it():
    host, guest = slider(phase=0.5), slider()
    host.attach(guest, "Cart")
    assert rightmost(Timeline(guest).at(1)) == pytest.approx([1.5 + 2.5])
    assert host.joined == (guest,) and (host.time, guest.time) == (1, 0)
