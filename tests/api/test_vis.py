import json

import pytest

from sprue import SprueError
from sprue.api.vis import decode_file, encode_file
from tests.support import run_sprue

# Mask 0b110 and one animation of two left keys: tick 0 shows group 1, tick 5 shows group 2.
BYTES = bytes.fromhex("0000 0100 0600 0000 10000000 0200 0000 0000 0200 0500 0400")
TRACKS = [{"1": [[0, True], [5, False]], "2": [[0, False], [5, True]]}]


def test_the_commands_give_the_same_bytes_back(tmp_path):
    (tmp_path / "a.vis").write_bytes(BYTES)
    text = run_sprue("vis", "decode", tmp_path / "a.vis").stdout
    assert '{"time_tick": 5, "flags_enable_groups": 4}' in text
    (tmp_path / "a.json").write_text(text)
    assert run_sprue("vis", "encode", tmp_path / "a.json", "-o", tmp_path / "b.vis").returncode == 0
    assert (tmp_path / "b.vis").read_bytes() == BYTES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_tracks_are_a_second_form(tmp_path, encoding):
    (tmp_path / "a.json").write_text(json.dumps(TRACKS, indent="\xa0"), encoding, newline="\r\n")
    (tmp_path / "a.vis").write_bytes(encode_file(tmp_path / "a.json"))
    assert json.loads(decode_file(tmp_path / "a.vis", tracks=True)) == TRACKS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{", "truncated"),
        ('{"animation": []}', "unknown field `animation`"),
        ("[]", "at least one animation"),
    ],
)
def test_faulty_json_names_the_file_and_the_cause(tmp_path, text, words):
    (tmp_path / "a.json").write_text(text)
    with pytest.raises(SprueError, match=rf"a\.json.*{words}"):
        encode_file(tmp_path / "a.json")
