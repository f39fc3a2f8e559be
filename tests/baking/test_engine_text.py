"""Where `fonline` reads a description as the engine does, and the other dialects do not."""

import pytest

from sprue.core.errors import ContentError
from sprue.formats.fbx_writer import write_fbx
from tests.baking.trees import baker, codes, errors, found, obj
from tests.runtime.kit import asset, drawable, skeleton, slide

BODY = "Model body.obj\n"
WEAR = BODY + "Layer 1 Value 1 "
RIG = skeleton(Hips=("", (0, 1, 0)))


def with_clips(*names):
    channels = [slide(RIG, "Hips", (0, (0, 0, 0)), (1, (1, 0, 0)))]
    return {"m.fbx": write_fbx(asset(RIG, drawable(RIG, "Hips"), **dict.fromkeys(names, channels)))}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("MoveX 1e-400", ["number-invalid"]),
        ("MoveX -0.002e-321f", ["number-invalid"]),
        ("Layer 1e-400", ["number-invalid"]),
        ("MoveX 5e-324 MoveY 0e-400 MoveZ -0.0e-999 Layer 1e-310", []),
        ("RotX 0x7FFFFFFFFFFFFFFF RotY 18446744073709551616", []),
        ("RotX 0xFFFFFFFFFFFFFFFF", ["number-wrapped"]),
        ("Speed 0x8000000000000000", ["number-wrapped", "speed-negative"]),
        ("AnimSpeed 1 1 0x1FFFFFFFFFFFFFFFF", ["anim-speed-invalid", "number-wrapped"]),
        ("Layer 100000000000000000000e-20", ["layer-out-of-range", "number-wrapped"]),
    ],
)
def test_numbers_underflow_and_wrap_as_in_the_engine(line, expected):
    faults = found(BODY + line, "fonline")
    assert sorted(code for code in codes(faults) if code != "number-extreme") == expected
    assert errors(found(BODY + line)) == errors(found(BODY + line, "legacy")) == []


def test_an_underflow_is_explained():
    (fault,) = found(BODY + "MoveX 1e-400", "fonline")
    assert fault.hint.endswith("write 0")


@pytest.mark.parametrize(("speed", "refused"), [(2.0**-128, True), (2.0**-128 + 2.0**-149, False)])
def test_the_reciprocal_of_a_speed_is_taken_in_float32(speed, refused):
    faults = found(BODY + f"AnimSpeed 1 1 {speed!r}", "fonline")
    assert codes(errors(faults)) == ["anim-speed-invalid"] * refused


@pytest.mark.parametrize(("speed", "refused"), [(1000 / 2**31, True), (1000.0001 / 2**31, False)])
def test_a_duration_must_fit_31_bits(speed, refused):
    faults = found(f"Model m.fbx Anim 1 1 ModelFile A AnimSpeed 1 1 {speed!r}", "fonline", with_clips("A"))
    assert codes(errors(faults)) == ["anim-duration"] * refused


def test_only_ascii_letters_of_a_clips_name_ignore_case():
    files, text = with_clips("БегRun"), "Model m.fbx Anim 1 1 ModelFile "
    assert errors(found(text + "БегrUN", "fonline", files)) == []
    (fault,) = errors(found(text + "бегRun", "fonline", files))
    assert fault.code == "anim-clip-missing" and fault.hint.endswith("write БегRun")
    assert errors(found(text + "бегrun", "standard", files)) == []


def test_clips_that_differ_in_the_case_of_other_letters_are_two_clips():
    files = with_clips("Äa", "äa") | {"x.fo3d": "Model m.fbx Anim 1 1 ModelFile äA Anim 1 3 ModelFile ÄA"}
    assert [anim.clip.name for anim in baker(files, "fonline").definition("x.fo3d").anims] == ["äa", "Äa"]


def test_a_name_in_a_code_page_matches_nothing():
    files, text = {"m.obj": obj("Рука")}, "Model m.obj # правая рука\nRotationBone Рука"
    (fault,) = found(text.encode("cp1251"), "fonline", files)
    assert fault.code == "bone-missing" and fault.excerpt.marked == "Рука" and "UTF-8" in fault.hint
    assert found(text.encode("cp1251"), "standard", files) == found(text, "fonline", files) == []


def test_a_code_page_may_be_used_where_no_name_of_a_file_is_compared():
    files = {"m.obj": obj("Кисть"), "TEMPLATE_t.fo3d": "Scale %рост% MoveX %вбок%".encode("cp1251")}
    text = "Model m.obj\nInclude TEMPLATE_t.fo3d рост 2 вбок 3 # правая рука\n".encode("cp1251")
    files["x.fo3d"] = text + "RotationBone Кисть".encode()
    definition = baker(files, "fonline").definition("x.fo3d")
    assert (definition.default.scale[0], definition.default.move[0]) == (2, 3)
    assert definition.rotation_bone == "Кисть"


@pytest.mark.parametrize("line", ["Effect cap.fo3d", "Layer 1 Value 1 AttachParticles cap.fo3d Link Head"])
def test_a_description_is_not_baked_in_time_to_be_a_resource(line):
    files = {"cap.fo3d": "Model hat.obj"}
    assert codes(errors(found(BODY + line, "fonline", files))) == ["resource-unreachable"]
    assert codes(found(BODY + line, "standard", files)) == ["resource-kind"]


@pytest.mark.parametrize(
    ("size", "least", "expected"),
    [
        (0.002, 0.01, [("warning", "attachment-tiny")]),
        (0.01, 0.01, []),
        (0.095, 0.1, [("warning", "attachment-tiny")]),
        (0.085, 0.1, [("error", "attachment-extent")]),
    ],
)
def test_the_least_extent_is_measured_with_a_margin_of_a_hundredth(size, least, expected):
    files = {"m.obj": obj("Pin", size=size), "sprue.toml": f"[engine]\nattachment_min_extent = {least}"}
    faults = found(WEAR + "Attach m.obj Link Head", "fonline", files)
    assert [(f.severity, f.code) for f in faults if f.code != "attachment-units"] == expected


@pytest.mark.parametrize(
    ("link", "warned"),
    [
        ("hat.obj Link Head DisableMesh All", True),
        ("hat.obj DisableMesh Brim-Crown", True),
        ("cap.fo3d DisableMesh Crown", True),
        ("hat.obj Link Head DisableMesh Brim", False),
        ("cap.fo3d", False),
        ("cap.fo3d Link Head DisableMesh All", False),
    ],
)
def test_an_attachment_that_later_engines_cannot_measure_is_a_warning(link, warned):
    faults = found(f"{WEAR}Attach {link}", "fonline", {"cap.fo3d": "Model hat.obj DisableMesh Brim"})
    assert errors(faults) == [] and ("attachment-hidden" in codes(faults)) == warned


OTHERS = {"TEMPLATE_t.fo3d": "\n\n\n\nBogus", "a.fo3d": "Bogus", "z.inc": "\n\n\n\nBogus"}


@pytest.mark.parametrize(
    ("lines", "place"),
    [
        (["RotationBone Ghost", "Scale x", "Bogus"], ("x.fo3d", 3)),
        (["Anim 7 7 ModelFile Base", "AnimSpeed 1 1 0", "Layer 30"], ("x.fo3d", 4)),
        (["Layer 30", "Include TEMPLATE_t.fo3d"], ("x.fo3d", 2)),
        (["Include z.inc", "Layer 30"], ("z.inc", 5)),
        (["Layer 1 Value 1 Attach a.fo3d Link Head", "Texture 0"], ("x.fo3d", 3)),
        ([f"AllowAnimationGeometry {path}" for path in ("a.fbx", "./a.fbx", "./a.fbx")], ("x.fo3d", 4)),
    ],
)
def test_the_error_that_stops_the_engines_parser_comes_first(lines, place):
    tree = baker(OTHERS | {"x.fo3d": BODY + "\n".join(lines)}, "fonline")
    first, *rest = errors(tree.diagnostics("x.fo3d"))
    assert (first.file, first.line) == place and rest
    with pytest.raises(ContentError) as raised:
        tree.model("x.fo3d")
    assert raised.value.diagnostics[0].source == first.source


def test_other_dialects_list_faults_by_place():
    assert [fault.line for fault in found(BODY + "RotationBone Ghost\nBogus")] == [2, 3]
