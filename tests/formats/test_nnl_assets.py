"""Asset containers. Expected bytes come from `fuzz.nnl_files`, which follows NNL's writer, or by hand."""

import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzz.nnl_files import MODEL, SHORT, asset, skeletal
from sprue import SprueError
from sprue.formats.nnl import read_container
from sprue.nnl import (
    Animation,
    AnimationContainer,
    KeyFrame,
    decode,
    encode,
    encode_into,
    is_asset,
    is_of_type,
)
from tests.formats.test_nnl import VECTORS, containers

ANIMATIONS = AnimationContainer(0b110, 0, [Animation([KeyFrame(0, 0b10), KeyFrame(5, 0b100)])])
LONGER = AnimationContainer(0b110, 0, [Animation([KeyFrame(tick, 2) for tick in range(6)])])
HERO = asset({0: MODEL, 9: SHORT})
"""A table of 96 bytes, then entry 0 from byte 96 to 117, and entry 9 from 128 to 152. It has 160 bytes."""
TEXTURES, LAYOUT = struct.pack("<2I", 0x88880001, 0), struct.pack("<2I", 0x8001, 0)


def patched(data, place, *numbers):
    """Return `data` with u32s written at a byte."""
    return data[:place] + struct.pack(f"<{len(numbers)}I", *numbers) + data[place + 4 * len(numbers) :]


def entries_of(data):
    table = struct.iter_unpack("<2I", data[4 : 4 + 8 * data[0]])
    return {index: data[offset : offset + size] for index, (offset, size) in enumerate(table) if offset}


@pytest.mark.parametrize("vector", [v for v in VECTORS if v.get("hex")], ids=lambda vector: vector["name"])
def test_each_vector_has_the_same_result_as_an_entry(vector):
    bare = bytes.fromhex(vector["hex"])
    whole = asset({0: MODEL, 9: bare, 10: bytes(64)})
    assert is_asset(whole) and not is_of_type(whole) and not is_asset(bare)
    if vector["kind"] == "refused":
        with pytest.raises(SprueError, match=r"a\.bin: entry 9, at byte 128, is damaged"):
            decode(whole, "a.bin")
    else:
        assert decode(whole) == decode(bare)


def test_any_bytes_are_taken_and_nothing_else():
    for kind in (bytearray, memoryview):
        assert decode(kind(HERO)) == ANIMATIONS and encode_into(ANIMATIONS, kind(HERO)) == HERO
    assert not is_asset("hero.bin")
    with pytest.raises(SprueError, match="not an NNL asset container"):
        encode_into(ANIMATIONS, "hero.bin")


others = st.dictionaries(st.integers(1, 14).filter(lambda index: index != 9), st.binary(max_size=40))


@given(others, st.none() | st.just(b"") | containers.map(encode), containers)
def test_the_result_is_what_nnl_would_write(entries, old, new):
    before = asset(entries if old is None else entries | {9: old})
    assert encode_into(new, before) == asset(entries | {9: encode(new)})


@st.composite
def odd_layouts(draw):
    """Containers with entries in any order, which overlap, and leave gaps and trailing bytes."""
    count, length = draw(st.integers(1, 13)), draw(st.integers(160, 260))
    places = st.sampled_from(range(112, length + 1, 16))
    spans = st.just((0, 0)) | places.flatmap(lambda at: st.tuples(st.just(at), st.integers(0, length - at)))
    table = [(112, 1), *draw(st.lists(spans, min_size=count - 1, max_size=count - 1))]
    data = bytearray(index % 250 + 1 for index in range(length))
    if count > 9 and table[9][1]:
        table[9] = (at := min(table[9][0], 128)), len(SHORT)
        data[at : at + len(SHORT)] = SHORT
    return patched(bytes(data), 0, count, *(number for span in table for number in span))


@given(odd_layouts(), containers)
def test_every_other_entry_keeps_its_bytes_in_any_layout(before, new):
    after = encode_into(new, before)
    assert is_asset(after) and entries_of(after) == entries_of(before) | {9: encode(new)}
    assert encode_into(decode(after), after) == after


def test_padding_gaps_and_trailing_bytes_stay():
    def laid_out(content):
        table = struct.pack("<21I", 10, 112, 4, *[0] * 16, 128, len(content)) + b"0" * 12
        return table + b"a gap of 16 byte" + b"meshzzzzzzzzzzzz" + content + bytes(8) + b"trailing"

    assert encode_into(LONGER, laid_out(SHORT)) == laid_out(encode(LONGER))
    padded = asset({0: MODEL, 9: SHORT}, fill=b"0")
    assert encode_into(decode(padded), padded) == padded


def test_an_entry_that_shares_the_old_animations_keeps_them():
    shared = patched(HERO, 4 + 8 * 3, 128, 24)
    assert encode_into(LONGER, shared) == patched(shared, 4 + 8 * 9, 160, 40) + encode(LONGER) + bytes(8)


def test_an_empty_entry_at_the_same_offset_stays_clear_of_the_table():
    before = patched(asset({9: encode(LONGER), 10: b""}), 4 + 8 * 10, 96)
    assert encode_into(ANIMATIONS, before) == patched(asset({9: SHORT, 10: b""}), 4 + 8 * 10, 96)


def test_a_last_entry_without_padding_gets_it():
    assert encode_into(ANIMATIONS, asset({0: MODEL})[: 16 + len(MODEL)]) == HERO


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (HERO[:2], "cut short at byte 2, within its table of 96 bytes"),
        (HERO[:90], "cut short at byte 90, within its table of 96 bytes"),
        (
            HERO[:100],
            "entry 0, listed at byte 4, runs from byte 96 to 117, past the end of the file at byte 100",
        ),
        (HERO[:151], "entry 9, listed at byte 76, runs from byte 128 to 152, past the end"),
        (patched(HERO, 76, 2**32 - 16, 32), "entry 9, listed at byte 76, runs from byte 4294967280"),
        (patched(HERO, 8, 2**32 - 1), "entry 0, listed at byte 4, runs from byte 96 to 4294967391"),
        (patched(HERO, 4, 80), "entry 0, listed at byte 4, starts at byte 80, within the table of 96 bytes"),
        (patched(HERO, 12, 0, 5), "entry 1, listed at byte 12, starts at byte 0, within the table"),
        (
            patched(HERO, 4, 100),
            "entry 0, listed at byte 4, starts at byte 100, which is not a multiple of 16",
        ),
        (patched(HERO, 0, 256), "claims 256 entries at byte 0, and the most is 255"),
        (patched(HERO, 0, 2**31), "claims 2147483648 entries at byte 0"),
        (patched(HERO, 0, 2**32 - 1), "claims 4294967295 entries at byte 0"),
        (patched(HERO, 0, 0), "gives no entry any bytes, yet data follows at byte 16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_table_is_refused_by_place(data, words):
    assert not is_asset(data)
    for call in (lambda: decode(data, "a.bin"), lambda: encode_into(ANIMATIONS, data, "a.bin")):
        with pytest.raises(SprueError, match=rf"the asset container a\.bin is damaged: .*{words}"):
            call()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (patched(HERO, 128, 0x10007), "it starts with 0x0007 at byte 128, not 0"),
        (patched(HERO, 128, 0x90000), "it claims 9 animations at byte 130, in 24 bytes"),
        (patched(HERO, 136, 17), "animation 0, listed at byte 136, has the impossible offset 17"),
        (patched(HERO, 140, 3), "the keys of animation 0, at byte 144, run past the end at byte 152"),
    ],
    ids=["signature", "count", "offset", "keys"],
)
def test_a_damaged_entry_is_refused_by_its_place_in_the_whole_file(data, words):
    for call in (lambda: decode(data, "a.bin"), lambda: encode_into(ANIMATIONS, data, "a.bin")):
        with pytest.raises(SprueError, match=rf"a\.bin: entry 9, at byte 128, is damaged.*{words}"):
            call()


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ({}, "it has no entry 9"),
        ({0: MODEL}, "it has no entry 9"),
        ({0: MODEL, 10: b"more"}, "it has no entry 9"),
        ({0: MODEL, 9: b""}, "entry 9, at byte 128, is empty"),
    ],
)
def test_missing_animations_are_named_and_can_be_added(entries, words):
    with pytest.raises(SprueError, match=rf"a\.bin has no visibility animations: {words}.*--into"):
        decode(asset(entries), "a.bin")
    assert encode_into(ANIMATIONS, asset(entries)) == asset(entries | {9: SHORT})


COLLECTION = struct.pack("<3I", 2, 16, 176) + b"0000" + HERO + HERO
DIG_ENTRY = struct.pack("<4I", 0, 160, 16, 0) + HERO
DIG = struct.pack("<2I2HI", 1, 176, 1, 0, 176).ljust(2048, b"\0") + DIG_ENTRY.ljust(2048, b"\0")
"""Its first bytes are also a sound table of one entry, at byte 176."""


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (asset({9: TEXTURES}), r"entry 9, at byte 96, holds another kind of data \(textures\)"),
        (asset({9: HERO}), r"another kind of data \(asset container\)"),
        (asset({9: COLLECTION}), r"another kind of data \(an NNL collection of 2 files\)"),
        (asset({0: b"PPHD....", 1: b"samples"}), "it is a sound bank"),
        (asset({0: TEXTURES, 1: b"\x08\x09"}), "it is a bitmap font"),
        (asset(dict.fromkeys(range(12), LAYOUT)), "it is a set of UI layouts"),
        (COLLECTION, "is an NNL collection of 2 files, not one asset container"),
        (DIG_ENTRY, "is an NNL dig entry of 1 file, not one asset container"),
        (DIG, "is an NNL dig archive, not one asset container"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_data_is_named_and_never_replaced(data, words):
    for call in (lambda: decode(data, "a.bin"), lambda: encode_into(ANIMATIONS, data, "a.bin")):
        with pytest.raises(SprueError, match=rf"a\.bin .*{words}"):
            call()


def test_a_visibility_file_is_no_asset_container():
    with pytest.raises(SprueError, match=r"a\.nnl is a visibility file, not an asset container"):
        encode_into(ANIMATIONS, SHORT, "a.nnl")


def test_a_damaged_visibility_file_is_not_taken_for_a_damaged_container():
    """Its masks and first offset would pass for an entry of 16 bytes at byte 16."""
    with pytest.raises(SprueError, match="not an NNL visibility file: the keys of animation 0, at byte 16"):
        decode(patched(encode(LONGER), 4, 16)[:-1])


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        (skeletal(6), []),
        (b"unreadable", []),
        (skeletal(6, 6)[:-1], []),
        (skeletal(6, 6), ["entry 2 has 2 skeletal animations for 1 visibility animation, not one for each"]),
        (skeletal(5), ["animation 0 has a key at tick 5, but its skeletal animation ends at tick 4"]),
    ],
    ids=["fits", "other", "cut", "count", "late"],
)
def test_a_mismatch_with_the_skeletal_animations_is_a_warning(entry, expected, caplog):
    assert encode_into(ANIMATIONS, asset({2: entry}), "a.bin") == asset({2: entry, 9: SHORT})
    assert caplog.messages == [f"a.bin: {text}" for text in expected]


@pytest.mark.parametrize(
    ("entries", "roles"),
    [
        (
            {0: b"?", 4: b"?", 9: SHORT, 10: b"?"},
            ["model", "collision boxes", "visibility animations", "unknown"],
        ),
        ({0: b"PPHD", 1: b"?"}, ["sound header", "sound samples"]),
        ({0: LAYOUT, 1: TEXTURES, 2: LAYOUT}, ["UI layout", "textures", "UI layout"]),
        ({0: HERO}, ["asset container"]),
    ],
)
def test_roles_follow_the_kind_of_asset(entries, roles):
    assert [*read_container(asset(entries), "").roles().values()] == roles
