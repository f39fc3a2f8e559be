import codecs

import pytest

from sprue.core import limits
from sprue.fo3d import DIRECTIVES, link_fields
from sprue.fo3d.directives import FIELDS
from tests.fo3d.texts import faults, meaning, parse


def test_layer_and_value_keep_each_other():
    description = parse(
        "Value 4 Root Scale 2 Layer 1 Root Attach a.obj Layer 2 Root Value -1 AttachParticles p"
    )
    assert description.default.scale == (2, 2, 2)
    assert [(link.kind, link.layer, link.value) for link in description.links] == [
        ("root", 1, 4),
        ("attach", 1, 4),
        ("root", 2, 4),
        ("particles", 2, -1),
    ]


@pytest.mark.parametrize("field", FIELDS)
def test_each_number_is_set_added_to_and_multiplied_and_zero_starts_afresh(field):
    for text, expected in (("{0} 5 {0} 2 {0}+ 1 {0}* 4", 12), ("{0}* 3", 3), ("{0} 2 {0}+ -2 {0}* 7", 7)):
        fields = link_fields(parse(text.format(field)).default)
        assert {name: value for name, value in fields.items() if value} == {field: expected}


def test_scale_acts_on_each_axis_apart():
    assert parse("ScaleY 2 Scale* 3 Scale+ 1").default.scale == (4, 7, 4)


@pytest.mark.parametrize("reset", ["Mesh All", "Root", "Attach a.obj", "Value 2 Root", "Layer 2 Root"])
def test_the_mesh_selector_is_cleared(reset):
    links = parse(f"Layer 1 Value 1 Root Mesh Head Effect a {reset} Effect b").links
    assert [(item.mesh, item.name) for link in links for item in link.overrides] == [("Head", "a"), ("", "b")]


def test_the_first_animation_speed_and_alias_win_and_the_last_model_and_bone():
    description = parse("""
        Model a.obj Model b.obj  RotationBone A RotationBone B  FastTransitionBone A FastTransitionBone B
        Anim 1 1 c.fbx ~One  Anim 1 1 ModelFile Two  AnimSpeed 1 1 2  AnimSpeed 1 1 3
        ActionAnimEqual 5 3  ActionAnimEqual 5 1  AnimLayerValue 1 1 2 7  AnimLayerValue 1 1 2 8
    """)
    assert (description.model.text, description.rotation_bone.text) == ("b.obj", "B")
    assert [word.text for word in description.fast_transition_bones] == ["A", "B"]
    assert meaning(description)["anims"] == [((1, 1), "c.fbx", "One", True)]
    assert (description.speeds[1, 1].value, description.action_aliases[5].to) == (2, 3)
    assert [override.value for override in description.layer_overrides] == [7, 8]


def test_each_path_is_relative_to_its_owner():
    template = """Model m.obj  Anim 1 1 a.fbx A
        Layer 1 Value 1 Attach ..\\c.obj Cut /v.obj 0 A - - -  AttachParticles p.spk"""
    description = parse(
        "Include ../lib/TEMPLATE_t.fo3d", {"lib/TEMPLATE_t.fo3d": template}, path="npc/x.fo3d"
    )
    child, particles = description.links
    assert (description.model.text, description.anims[0].file.text) == ("lib/m.obj", "npc/a.fbx")
    assert (child.child, child.cuts[0].file, particles.child) == ("c.obj", "lib/v.obj", "p.spk")


def test_a_replaced_word_keeps_its_place_in_the_template():
    template = "# é\r\n\tRot%axis% %turn%0 RotY+ 1\r\n".encode()
    description = parse("\nInclude TEMPLATE_t.fo3d axis Y turn 9", {"TEMPLATE_t.fo3d": template})
    first, second = description.default.set_by["RotY"]
    assert description.default.rot == (0, 91, 0)
    assert (str(first), template[first.start : first.end]) == ("TEMPLATE_t.fo3d:2:12", b"%turn%0")
    assert [str(place) for place in second.chain] == ["x.fo3d:2:1"]


CLEAN = "# Шлем солдата\nModel body.obj\nLayer 1 Value 2 Attach hat.obj Link Head ; на голову\nScale 2\n"


@pytest.mark.parametrize(
    ("data", "engine_fault"),
    [
        (CLEAN.replace("\n", "\r\n").encode(), None),
        (CLEAN.replace(" ", "\t").encode(), None),
        (CLEAN.rstrip().encode(), None),
        (CLEAN.encode("cp1251"), None),
        (CLEAN.replace("Шлем солдата", "größer…").replace("на голову", "tête").encode("cp1252"), None),
        (codecs.BOM_UTF8 + CLEAN.encode(), "byte-order mark"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        (CLEAN.encode("utf-16-be"), "UTF-16"),
        (CLEAN.replace("Scale ", "Scale\u00a0").encode(), "no-break space"),
        (CLEAN.replace("Scale ", "Scale\u00a0").encode("cp1251"), "no-break space"),
        (CLEAN.replace("\n", "\r").encode(), "carriage return"),
    ],
)
def test_text_as_people_save_it(data, engine_fault):
    for dialect in ("standard", "legacy"):
        description = parse(data, dialect=dialect)
        assert meaning(description) == meaning(parse(CLEAN))
        assert str(description.links[0].set_by["Link"][0]) == "x.fo3d:3:37"
    strict = parse(data, dialect="fonline")
    if engine_fault:
        assert engine_fault in strict.faults[0][1].message
    else:
        assert meaning(strict) == meaning(parse(CLEAN))


class TestLegacy:
    @pytest.mark.parametrize(
        ("old", "new"),
        [
            ("model\nbody.obj SCALE\n2", "Model body.obj Scale 2"),
            ("Speed 2 Speed+ 3", "Speed 6"),
            ("StopParsing Scale x\nBogus ContinueParsing Scale 2 StopParsing Speed 3", "Scale 2"),
            ("Anim Unarmed Walk ModelFile A CalculateTangentSpace", "Anim 1 3 ModelFile A"),
            ("Cut v.obj 0 A Head ~B Scale 2", "Cut v.obj 0 A Head Head ~B Scale 2"),
            ("Mesh A Effect a Mesh -1 Effect b", "Mesh A Effect a Mesh All Effect b"),
        ],
    )
    def test_an_old_form_means_a_new_one(self, old, new):
        assert meaning(parse(old, dialect="legacy")) == meaning(parse(new))

    def test_aliases_and_extended_animations(self):
        text = "AnimEqual 1 0 1 AnimEqual 2 5 3 AnimExt 1 3 a.x A b.x B AnimSpeedExt 1 3 2 4"
        description = parse(text, dialect="legacy")
        assert (description.state_aliases[0].to, description.action_aliases[5].to) == (1, 3)
        assert (description.anims[0].clip.text, description.speeds[1, 3].value) == ("A", 2)
        assert faults(description) == ["directive-ignored"] * 2

    def test_a_path_in_an_include_is_relative_to_the_concrete_file(self):
        files = {"lib/_t.fo3d": "Model m.x", "m.x": "", "lib/m.x": ""}
        assert parse("Include lib/_t.fo3d", files, "legacy").model.text == "m.x"

    @pytest.mark.parametrize(
        "row", [row for row in DIRECTIVES.values() if row.successor], ids=lambda r: r.name
    )
    def test_a_stricter_dialect_names_the_way_out(self, row):
        code, finding = parse(" ".join([row.name, *"1" * len(row.arguments)])).faults[0]
        assert (
            code == "directive-removed" and '`dialect="legacy"`' in finding.hint and "migrate" in finding.hint
        )


DOUBLING = {f"{n}": f"Include {n + 1}\nInclude {n + 1}\n" for n in range(40)} | {"40": ""}
CHAIN = {f"{n}": f"Include {n + 1}" for n in range(100)}
SWELLING = {"0": "Model %a%"}


@pytest.mark.parametrize(
    ("text", "files", "limit"),
    [
        ("Include 0", DOUBLING, limits.INCLUDES),
        ("Include 0", CHAIN, limits.INCLUDE_DEPTH),
        ("Include 0" + " a %a%%a%%a%%a%" * 40, SWELLING, limits.INCLUDE_BYTES),
        ("Include 0\n" * 9, {"0": "#" * 2**20}, limits.INCLUDE_BYTES),
        ("x\n" * 6000, {}, limits.FAULTS),
        ("#" * (limits.INCLUDE_BYTES.most + 1), {}, limits.INCLUDE_BYTES),
        ("a " * (limits.WORDS.most + 1), {}, limits.WORDS),
    ],
    ids=["doubling", "chain", "swelling", "repeated", "faults", "long", "wordy"],
)
def test_a_limit_stops_the_parser(text, files, limit):
    code, finding = parse(text, files).faults[-1]
    assert code == "file-unreadable" and limit.what in finding.message
