import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sprue import SprueError
from sprue.core.errors import LimitError
from sprue.nnl import (
    Animation,
    AnimationContainer,
    KeyFrame,
    decode,
    encode,
    from_tracks,
    is_of_type,
    to_tracks,
)
from tests.support import CONFORMANCE

VECTORS = json.loads((CONFORMANCE / "visibility-vectors.json").read_bytes())["vectors"]

u16 = st.integers(0, 0xFFFF)
channels = st.dictionaries(u16, u16, max_size=5).map(
    lambda keys: [KeyFrame(*k) for k in sorted(keys.items())]
)
containers = st.builds(
    AnimationContainer, u16, u16, st.lists(st.builds(Animation, channels, channels), min_size=1, max_size=3)
)


def vectors(kind):
    chosen = [pytest.param(vector, id=vector["name"]) for vector in VECTORS if vector["kind"] == kind]
    return pytest.mark.parametrize("vector", chosen)


def container(plain):
    animations = [
        Animation(*([KeyFrame(*key) for key in animation[side]] for side in ("left", "right")))
        for animation in plain["animations"]
    ]
    return AnimationContainer(plain["disable_left"], plain["disable_right"], animations)


def tracks(plain):
    return [{int(group): [*map(tuple, keys)] for group, keys in animation.items()} for animation in plain]


def assert_plays(value, vector):
    if documented := vector.get("documented", vector["simple"]):
        assert to_tracks(value) == tracks(documented)
        assert to_tracks(value, zero_key_both=True) == tracks(vector.get("zero_key_both", documented))


@vectors("container")
def test_containers(vector):
    value = container(vector["container"])
    assert encode(value).hex() == vector["hex"]
    assert is_of_type(encode(value)) and decode(encode(value)) == value
    assert_plays(value, vector)


@vectors("bytes")
def test_bytes(vector):
    value = decode(bytes.fromhex(vector["hex"]))
    assert value == container(vector.get("documented_container", vector["container"]))
    assert vector["reexport_hex"] is None or encode(value).hex() == vector["reexport_hex"]
    assert_plays(value, vector)


@vectors("simple")
def test_simple_tracks(vector):
    value = from_tracks(tracks(vector["simple"]))
    assert to_tracks(value) == tracks(vector.get("documented", vector["round_trip"]))
    if not vector["quirks"]:
        assert value == container(vector["container"]) and encode(value).hex() == vector["hex"]


@vectors("refused")
def test_refused_bytes(vector):
    assert not is_of_type(bytes.fromhex(vector["hex"]))
    with pytest.raises(SprueError, match=r"hand\.vis is not an NNL visibility file"):
        decode(bytes.fromhex(vector["hex"]), "hand.vis")


@vectors("unwritable")
def test_unwritable_containers(vector):
    with pytest.raises(SprueError):
        encode(container(vector["container"]))


@given(containers)
def test_bytes_round_trip(value):
    assert decode(encode(value)) == value


@given(containers.filter(lambda c: c.flags_disable_left_channel | c.flags_disable_right_channel != 0xFFFF))
def test_tracks_round_trip(value):
    assert to_tracks(decode(encode(from_tracks(to_tracks(value))))) == to_tracks(value)


def test_hiding_every_masked_group_sets_a_spare_bit():
    assert from_tracks([{0: [(0, False)], 1: [(0, False)]}]).animations == [Animation([KeyFrame(0, 0b100)])]


@pytest.mark.parametrize(
    ("given_tracks", "words"),
    [
        ({group: [(0, True), (7, False)] for group in range(16)}, "all 16 groups are hidden at tick 7"),
        ({16: [(0, True)]}, "from 0 to 15, not 16"),
        ({1: [(65_536, True)]}, "not 65536"),
        ({1: [(0.5, True)]}, "not 0.5"),
        ({1: [(0, "no")]}, "not 'no'"),
        ({1: [3]}, "is not of the form"),
    ],
)
def test_impossible_tracks_are_named(given_tracks, words):
    with pytest.raises(SprueError, match=words):
        from_tracks([given_tracks])


def test_entries_that_share_keys_count_towards_the_limit():
    count = 1000
    entry = (8 + 8 * count).to_bytes(4, "little") + b"\xff\xff\0\0"
    with pytest.raises(LimitError, match="keys in a visibility file"):
        decode(b"\0\0" + count.to_bytes(2, "little") + bytes(4) + entry * count + bytes(4 * 0xFFFF))
