import codecs
import json

import pytest

from sprue.core.config import find_root, load_settings
from sprue.core.enums import ACTION, BUILT_IN, STATE
from sprue.core.errors import ContentError, SprueError, UsageError
from sprue.core.settings import Settings
from sprue.core.tree import MemoryTree
from tests.support import SHARED, needs_shared, write_tree


def load(config, files=None, **options):
    contents = {"sprue.toml": config, **(files or {})}
    return load_settings(
        MemoryTree({k: v.encode() if isinstance(v, str) else v for k, v in contents.items()}), **options
    )


def refused(config, files=None, **options):
    with pytest.raises(ContentError) as caught:
        load(config, files, **options)
    return caught.value.diagnostics


def test_no_file_or_an_empty_one_gives_the_defaults():
    assert load_settings(MemoryTree({})) == load("") == Settings()


@needs_shared
def test_the_built_in_enums_are_the_engines():
    assert json.loads((SHARED / "spec" / "engine-enums.json").read_text("utf-8")) == BUILT_IN


def test_the_callers_choices_come_first(tmp_path):
    write_tree(tmp_path, {"mine.json": '{"Mine": {"A": 1}}'})
    settings = load(
        'dialect = "legacy"\nenums = "absent.json"', dialect="fonline", enums=tmp_path / "mine.json"
    )
    assert (settings.dialect, settings.enums["Mine"]) == ("fonline", {"A": 1})
    with pytest.raises(UsageError, match="did you mean 'legacy'"):
        load("", dialect="legasy")
    with pytest.raises(SprueError, match=r"did you mean 'mine\.json'"):
        load("", enums=tmp_path / "nine.json")


def test_the_root_is_the_nearest_marked_folder(tmp_path):
    write_tree(tmp_path, {"game/sprue.toml": "", "game/art/npc/a.fo3d": "", "loose/b.fo3d": ""})
    assert find_root(tmp_path / "game/art/npc") == tmp_path.resolve() / "game"
    assert find_root(tmp_path / "loose") == tmp_path.resolve() / "loose"


@pytest.mark.parametrize(
    ("config", "code", "line", "hint"),
    [
        ('\ndialekt = "legacy"', "config-key-unknown", 2, "'dialect'"),
        ("[engine]\n# smooth_time = 1\nsmooth_time = 1", "config-key-unknown", 3, "'smooth_time_ms'"),
        ("[layers.hat]\nindex = 1\nvalue = {}", "config-key-unknown", 3, "'values'"),
        ('[rules]\npath-cas = "off"', "config-key-unknown", 2, "'path-case'"),
        ('[rules]\npath-case = "warn"', "config-value", 2, "'warning'"),
        ('[rules]\nmodel-missing = "off"', "config-value", 2, "nothing can be made"),
        ('dialect = "Legacy"', "config-value", 1, "'legacy'"),
        ("[limits]\nlayers = 0", "config-value", 2, ">= 1"),
        ("[limits]\nlayers = true", "config-value", 2, "int"),
        ("[engine]\npixels_per_unit = nan", "config-value", 2, "> 0"),
        ('[engine]\nturn_angle = "1,5"', "config-value", 2, "decimal comma"),
        ("[layers]\nhat = { index = 30 }", "config-value", 2, "0 to 29"),
        ("[layers]\nhat = { index = 1 }\ncap = { index = 1 }", "config-value", 3, "one name"),
        ("[layers]\nhat = { values = {} }", "config-value", 2, ""),
        ("[layers]\n3 = { index = 1 }", "config-value", 2, "number"),
        ("[layers.hat]\nindex = 1\nvalues = { 2 = 5 }", "config-value", 3, "number"),
        ('[visibility."a.glb"]\nfile = "a.nnl"\ngroups = { 16 = "A" }', "config-value", 3, "15"),
        ("[engine]\nattachment_min_extent = 60", "config-value", 2, "attachment_max_extent"),
        ("enums = 3", "config-value", 1, ""),
        ("[engine]\nturn_angle = 1,5", "config-syntax", 2, "decimal comma"),
        ('enums = "scripts\\main.fos"', "config-syntax", 1, "forward slashes"),
        ("dialect = legacy", "config-syntax", 1, "quotes"),
        ("dialect = “legacy”", "config-syntax", 1, "straight quotes"),
        ('\nenums = "../outside.json"', "enums-faulty", 2, "outside the root"),
        ("[enums.CritterStateAnim]\nKnife = 1", "enums-faulty", 2, ""),
    ],
)
def test_a_fault_has_its_line_and_a_hint(config, code, line, hint):
    (fault,) = refused(config)
    assert (fault.code, fault.source.file, fault.source.line) == (code, "sprue.toml", line)
    assert hint in fault.hint and fault.excerpt


def test_all_the_faults_come_at_once():
    faults = refused('a = 1\nenums = "b.json"\n[limits]\nbones = "c"\nd = 1')
    assert sorted(fault.source.line for fault in faults) == [1, 2, 4, 5]


def test_scripts_add_members_in_order():
    files = {
        "src/a.fos": "///@ Enum CritterStateAnim Knife = 4\n  ///@ Enum CritterStateAnim Club // heavy\nx;",
        "src/b.fos": "///@ Enum Hat Cap\n///@ Enum Hat Helm = 0x10\n///@ Enum Hat Hood=-2\n///@ Enum Hat Top",
        "src/c.fos": "///@ Enum CritterActionAnim Dance\n///@ EnumValue Other Thing\n// ///@ Enum Hat No",
    }
    enums = load('enums = ["src\\\\*.fos"]', files).enums
    assert enums[STATE] == {"None": 0, "Unarmed": 1, "Knife": 4, "Club": 5}
    assert enums["Hat"] == {"Cap": 0, "Helm": 16, "Hood": -2, "Top": 17}
    assert enums[ACTION]["Dance"] == 103 and "Other" not in enums


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("e.fos", "///@ Enum Hat Cap\n///@ Enum Hat Cap", "already"),
        ("e.fos", "\n///@ Enum CritterStateAnim Knife = 1", "repeats the value 1"),
        ("e.fos", "\n///@ Enum Hat Cap = one", "malformed"),
        ("e.json", '{"Hat": {\n"Cap": 1, "Cap": 2}}', "already"),
        ("e.json", '{"Hat": {\n"Cap": "1"}}', "32-bit integer"),
        ("e.json", '{"Hat": {\n"Cap": 2147483648}}', "32-bit integer"),
        ("e.json", '{\n"Hat": ["Cap"]}', "not a table"),
        ("e.json", '{"Hat": {\n"Cap": 1,}}', "no comma after the last"),
        ("e.json", "{\n// hats\n}", "no comments"),
    ],
)
def test_a_faulty_enum_has_its_line(name, text, words):
    (fault,) = refused(f'enums = "{name}"', {name: text})
    assert (fault.source.file, fault.source.line) == (name, 2) and words in str(fault)


def test_a_named_file_without_any_enum_is_refused():
    (fault,) = refused('enums = "names.txt"', {"names.txt": "Knife = 4"})
    assert "no ///@ Enum line" in fault.message


def test_a_file_that_two_patterns_match_is_read_once():
    assert load('enums = ["a.fos", "*.fos"]', {"a.fos": "///@ Enum Hat Cap", "b.fos": ""}).enums["Hat"] == {
        "Cap": 0
    }


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace(" ", "\t").encode(),
        lambda text: text.replace(" ", "\u00a0").encode(),
        lambda text: text.rstrip().encode("cp1251"),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.encode("utf-16"),
    ],
)
def test_files_as_people_save_them(save):
    config = '# Настройки\nenums = ["a.JSON", "b.fos"]\n[limits]\nlayers = 40\n'
    files = {"a.JSON": '{"Hat": {"Cap": 1}}\n', "b.fos": "// Шляпы\n///@ Enum Hat Helm = 2\n"}
    settings = load(save(config), {name: save(text) for name, text in files.items()})
    assert (settings.limits.layers, settings.enums["Hat"]) == (40, {"Cap": 1, "Helm": 2})
