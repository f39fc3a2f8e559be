"""Edits of `sprue.toml`. `tomllib` and plain dictionaries say what each must give."""

import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sprue.core.errors import SprueError
from sprue.core.tree import MemoryTree
from sprue.workspace.toml_edits import SettingsFile

TEXT = """\
# Слои
dialect = "standard"  # ours

[layers]
hat = { index = 2, values = { cap = 1, helmet = 2 } }  # on the head
boots.index = 3
boots.values = {}

# About the cape.
[layers.cape]
index = 4
[layers.cape.values]  # two of them
"red one" = 1
blue = 2

# The last.
[retarget."a.bvh"]
hips = 'Hips'"""


def edited(text, edit, encoding="utf-8"):
    file = SettingsFile(MemoryTree({"sprue.toml": text.encode(encoding)}))
    edit(file)
    return file.files().get("sprue.toml", text.encode(encoding)).decode(encoding)


@pytest.mark.parametrize(
    ("encoding", "newline", "space"),
    [("utf-8", "\n", " "), ("utf-8-sig", "\r\n", "\u00a0"), ("cp1251", "\r\n", " "), ("utf-16", "\n", " ")],
)
@pytest.mark.parametrize(
    ("call", "keys", "more", "old", "new"),
    [
        ("set", "layers/hat/index", [9], "index = 2", "index = 9"),
        ("set", "layers/hat/values/top hat", [3], "helmet = 2", 'helmet = 2, "top hat" = 3'),
        ("set", "layers/boots/values/tall", [1], "values = {}", "values = { tall = 1 }"),
        ("set", "layers/belt", [{"index": 5}], "values = {}\n", "values = {}\nbelt = { index = 5 }\n"),
        ("set", "layers/cape/values/green", [3], "blue = 2\n", "blue = 2\ngreen = 3\n"),
        ("set", "retarget/b.bvh/neck", [""], "'Hips'", '\'Hips\'\n\n[retarget."b.bvh"]\nneck = ""\n'),
        ("remove", "layers/hat/values/cap", [], "cap = 1, ", ""),
        ("remove", "layers/hat/values/helmet", [], ", helmet = 2", ""),
        ("remove", "layers/boots", [], "boots.index = 3\nboots.values = {}\n", ""),
        ("remove", "retarget/a.bvh/hips", [], "[retarget.\"a.bvh\"]\nhips = 'Hips'", ""),
        ("remove", "layers/none", [], "", ""),
        ("rename", "layers/cape", ["cloak"], "layers.cape", "layers.cloak"),
        ("rename", "layers/boots", ["a.b"], "boots", '"a.b"'),
        ("rename", "layers/cape/values/red one", ["red"], '"red one"', "red"),
    ],
)
def test_an_edit_changes_its_own_words_alone(call, keys, more, old, new, encoding, newline, space):
    def saved(text):
        return text.replace("\n", newline).replace("dialect ", "dialect" + space)

    after = edited(saved(TEXT), lambda file: getattr(file, call)(tuple(keys.split("/")), *more), encoding)
    assert after == saved(TEXT.replace(old, new))


def leaves(table, above=()):
    for key, value in table.items():
        yield from leaves(value, (*above, key)) if isinstance(value, dict) else [((*above, key), value)]


NAMES = st.sampled_from(["cap", "blue", "red one", 'a"\\#]', "шлем"])
KEYS = st.tuples(
    st.just("layers"), st.sampled_from(["hat", "boots", "cape", "new"]), st.just("values"), NAMES
)


@settings(deadline=None)
@given(
    st.lists(st.tuples(KEYS | st.tuples(st.just("retarget"), NAMES, NAMES), st.none() | NAMES), max_size=6)
)
def test_any_run_of_edits_gives_what_a_dictionary_would(edits):
    expected = dict(leaves(tomllib.loads(TEXT)))

    def edit(file):
        for keys, value in edits:
            expected[keys] = value
            file.remove(keys) if value is None else file.set(keys, value)

    after = edited(TEXT, edit)
    assert dict(leaves(tomllib.loads(after))) == {k: v for k, v in expected.items() if v is not None}
    assert all(
        comment in after for comment in ("# Слои", "# on the head", "# About the cape.", "# The last.")
    )


def test_a_missing_file_is_made():
    file = SettingsFile(MemoryTree({}))
    file.set(("layers", "hat"), {"index": 1, "values": {"cap": 1}})
    assert file.files() == {"sprue.toml": b"[layers]\nhat = { index = 1, values = { cap = 1 } }\n"}


def test_an_edit_that_cannot_be_made_says_why():
    with pytest.raises(SprueError, match=r"has layers\.cape already"):
        edited(TEXT, lambda file: file.rename(("layers", "hat"), "cape"))
    with pytest.raises(SprueError, match="cp1251, which cannot spell '帽'"):
        edited(TEXT, lambda file: file.rename(("layers", "hat"), "帽"), "cp1251")
    with pytest.raises(SprueError, match="cannot take this edit"):
        edited(TEXT, lambda file: file.set(("dialect", "below"), 1))
