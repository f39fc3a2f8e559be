"""Text in the encodings that editors save."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sprue import SprueError
from sprue.core.text import Lines, decode, plain_spaces


@pytest.mark.parametrize(
    ("text", "mark", "encoding"),
    [
        ("Model герой.x", b"", "utf-8"),
        ("Model герой.x", codecs.BOM_UTF8, "utf-8"),
        ("Model герой.x", codecs.BOM_UTF16_LE, "utf-16-le"),
        ("Model герой.x", codecs.BOM_UTF16_BE, "utf-16-be"),
        ("Model hero.x # no mark", b"", "utf-16-le"),
        ("Model hero.x # no mark", b"", "utf-16-be"),
        ("Model hero.x # главный герой", b"", "cp1251"),
        ("Model hero.x # héros très âgé", b"", "cp1252"),
    ],
)
def test_text_is_read_and_written_back_as_it_was_saved(text, mark, encoding):
    data = mark + text.encode(encoding)
    decoded = decode(data, "a.fo3d")
    assert decoded.text == text and decoded.encode(text) == data


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "a.fo3d is a Git LFS pointer"),
        (codecs.BOM_UTF16_LE + b"odd", "a.fo3d is damaged UTF-16"),
    ],
)
def test_what_is_not_the_text_is_named(data, said):
    with pytest.raises(SprueError, match=said):
        decode(data, "a.fo3d")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1251"])
def test_a_place_in_a_line_leads_back_to_its_bytes(encoding):
    data = "# один\r\nда Model\rнет".encode(encoding)
    text = decode(data, "a")
    source = Lines("a", text).source(2, 3, 8)
    assert (source.line, source.column) == (2, 4)
    assert data[source.start : source.end].decode(text.encoding) == "Model"


FILLERS = ["Layer 1 Value 2 Attach art/sword.glb Link R_Grip\n", "v 0.125 -1.5 3.25\n", "1.0;0.0;-0.5;,\r\n"]


@pytest.mark.parametrize("filler", FILLERS)
@pytest.mark.parametrize("lines", [0, 1, 3000])
@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *((word, "utf-8") for word in ("hero", "нож", "Сфера001", "90°", "→ ✓ ★", "ÀÉÎÕÜ", "剣", "\x1b[0m")),
        *((word, "cp1252") for word in ("café", "niño", "größe", "créée", "Ärmel", "à", "90°")),
        *((word, "cp1251") for word in ("щит", "да", "Объект01", "LРука")),
        *(("герой", encoding) for encoding in ("cp1251", "utf-8-sig", "utf-16", "utf-16-be", "utf-32")),
    ],
)
def test_one_odd_word_among_numbers_and_paths_is_read(word, encoding, filler, lines):
    text = f"{filler * lines}Model {word}.x # the body\n{filler * (lines // 3)}"
    data = text.encode(encoding)
    decoded = decode(data, "a")
    assert decoded.text == text and decoded.encode(text) == data


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"", ""),
        (b"a", "a"),
        (codecs.BOM_UTF8, ""),
        (codecs.BOM_UTF16_BE, ""),
        ("größe.x".encode("cp1252"), "größe.x"),
        ("я и ты".encode("cp1251"), "я и ты"),
        (codecs.BOM_UTF8 + "Model главный.x".encode("cp1251"), "Model главный.x"),
        (b"Model a.x # caf\xe9 \x81\x98", "Model a.x # café \x81\x98"),  # bytes that neither code page has
        ('{"é": 1}'.encode() + bytes(4096), '{"é": 1}' + "\0" * 4096),
        ("# \u200b\n".encode(), "# \u200b\n"),
        ("# ГОЛОВА\nModel a.x\n".encode("utf-16-le"), "# ГОЛОВА\nModel a.x\n"),  # Л holds the byte of ESC
        (b"# coding: cp1252\n" + "нож".encode(), "# coding: cp1252\nнож"),
    ],
)
def test_tiny_and_mixed_files_are_read(data, text):
    decoded = decode(data, "a")
    assert decoded.text == text and decoded.encode(text) == data


@given(st.binary(max_size=60).map(lambda data: data.translate(None, bytes([*range(32), 127, 254, 255]))))
def test_any_code_page_opens_and_is_written_back(data):
    data = b"Model art/hero.x # the name is " + data
    decoded = decode(data, "a")
    assert decoded.encode(decoded.text) == data


def test_odd_spaces_become_plain_except_in_what_is_kept():
    assert plain_spaces('{\xa0"a\\"\xa0b":\u202f1}\x1a') == '{ "a\\"\xa0b": 1} '
    assert plain_spaces("a\xa0b # c\xa0d\ne\xa0f", r"#[^\n]*") == "a b # c\xa0d\ne f"
