"""Text in the encodings that editors save."""

import codecs

import pytest

from sprue import SprueError
from sprue.core.text import Lines, decode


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
