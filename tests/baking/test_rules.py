"""Each rule about descriptions: what it marks, what it suggests, and how grave each dialect finds it."""

import pytest

from sprue.core import limits
from tests.baking.trees import DIALECTS, baker, codes, found, image, obj

FILES = {
    "cap.fo3d": "Model hat.obj",
    "loop.fo3d": "Model hat.obj Layer 1 Value 1 Attach x.fo3d Link Brim",
    "TEMPLATE_cap.fo3d": "Model hat.obj",
    "TEMPLATE_hide.fo3d": "DisableMesh Head\nRotationBone Head%side%",
    "sword_cm.obj": obj("Blade", size=45),
    "speck.obj": obj("Speck", size=0.002),
    "dots.obj": "o Dots\nv 0 0 0\n",
    "pair.obj": obj("Hair", "Hair#1"),
    "photo.jpg": image("JPEG"),
    "fx/fire.spark": "",
}
WEAR = "Layer 1 Value 1 "
HAT = WEAR + "Attach hat.obj Link Head "
GRADES = {"E": "error", "W": "warning"}

# The line, the code, its grade under each dialect, the text that is marked, and some of the hint.
# fmt: off
ROWS = [
    ("Scael 2", "directive-unknown", "EEW", "Scael", "'Scale'"),
    ("// a remark", "directive-unknown", "EEW", "//", "# or ;"),
    ("Texture 0 skin.png two.png", "directive-unknown", "EEW", "two.png", "spaces"),
    ("scale 2", "directive-case", "EE-", "scale", "'Scale'"),
    ("DrawSize 96 96", "directive-removed", "EE-", "DrawSize", '`dialect="legacy"`'),
    ("DrawSize 96 96", "directive-ignored", "--W", "DrawSize 96 96", "bounds"),
    ("Tint 1 1 1", "directive-not-in-engine", "E--", "Tint", "sprue migrate"),
    ("Morph Smile 1", "directive-not-in-engine", "E--", "Morph", '`dialect="standard"`'),
    ("Event Walk step 0", "directive-not-in-engine", "E--", "Event", "sprue migrate"),
    ("Event Walk step 0", "event-clip-missing", "-EW", "Walk", ""),
    ("Tint 1 128 1", "number-out-of-range", "EEE", "128", "255"),
    ("Tint 1 1 -0.1", "number-out-of-range", "EEE", "-0.1", "0 to 1"),
    ("Morph Smile 70", "number-out-of-range", "EEE", "70", "0.7"),
    ("Morph Smile nan", "number-invalid", "EEE", "nan", ""),
    ("Morph Smile 1", "morph-unknown", "EEW", "Smile", "there are none"),
    ("Mesh Haed Tint 1 0 0", "mesh-selector-unknown", "EEW", "Haed", "'Head'"),
    (HAT + "Mesh Torso Tint 1 0 0", "mesh-selector-unknown", "EEW", "Torso", "Brim"),
    ("Subset x", "subset-obsolete", "WWW", "Subset x", "Mesh"),
    ("Texture 0", "argument-missing", "EEE", "Texture 0", "Texture <slot> <file>"),
    ("Scale 0,5", "number-invalid", "EEE", "0,5", "decimal comma"),
    ("Scale %k%", "number-invalid", "EEE", "%k%", "no Include gives %k%"),
    ("MoveY −1", "number-invalid", "EEE", "−1", "hyphen"),
    ("Value CritterActionAnim::Wlak", "enum-unknown", "EEE", "CritterActionAnim::Wlak", "'Walk'"),
    ("Value CritterActionAnim.Walk", "enum-dotted", "E--", "CritterActionAnim.Walk", "::Walk"),
    ("Value ANIM2_WALK", "name-undefined", "EEW", "ANIM2_WALK", ""),
    ("Layer 30", "layer-out-of-range", "EEE", "30", "0 to 29"),
    ("Texture 8 skin.png", "slot-out-of-range", "EEW", "8", "0 to 7"),
    ("Include TEMPLATE_hide.fo3d sied L", "placeholder-unreplaced", "WWW", "Head%side%", "%sied%"),
    ("Include TEMPLATE_cap.fo3d a", "include-unpaired", "EEW", "a", "pairs"),
    ("Include TEMPLATE_cup.fo3d", "include-missing", "EEW", "TEMPLATE_cup.fo3d", "TEMPLATE_cap.fo3d"),
    ("Include x.fo3d", "include-cycle", "EEE", "x.fo3d", ""),
    ("Include template_cap.fo3d", "path-case", "EWW", "template_cap.fo3d", "TEMPLATE_cap.fo3d"),
    ("Texture 0 Skin.PNG", "path-case", "EWW", "Skin.PNG", "skin.png"),
    (WEAR + "AttachParticles FX/fire.spk Link Hand", "path-case", "EWW", "FX/fire.spk", "fx/fire.spk"),
    ("Model “body.obj”", "model-file-missing", "EEE", "“body.obj”", "straight double quotes"),
    ('Model "body.obj"', "quote-not-in-engine", "E--", '"body.obj"', "sprue migrate"),
    ('RotationBone "Left Hand', "quote-unclosed", "EEW", '"Left', "close it"),
    ("Model pair.obj RotationBone Hair#1", "name-split", "WWW", "Hair", "Hair#1"),
    ("Model ../body.obj", "model-file-missing", "EEE", "../body.obj", "outside the root"),
    ("Model dots.obj", "model-empty", "EEE", "dots.obj", ""),
    ("Model speck.obj", "model-extent", "W--", "speck.obj", "metres"),
    ("Attach hat.obj Link Head", "link-without-layer", "EEW", "Attach", "Layer 1 Value 1"),
    ("Layer 1 Root", "link-value-zero", "EEW", "Root", "Value 1"),
    (WEAR + "DisableMesh Head Root", "modifier-lost", "WWW", "DisableMesh Head", "Root or Attach"),
    ("Link Head", "link-ignored", "WWW", "Link Head", "Attach"),
    (HAT + "DisableLayer 2", "disabled-layer-ignored", "WWW", "2", "Root"),
    (WEAR + "Attach hat.obj Link Haed", "link-bone-missing", "EEW", "Haed", "'Head'"),
    ("RotationBone torso", "bone-missing", "EEW", "torso", "'Torso'"),
    ("Speed 1 Speed+ -3", "speed-negative", "EEE", "-3", "~"),
    ("ScaleX -1", "scale-negative", "W--", "-1", "mirrored"),
    (WEAR + "Attach hut.obj Link Head", "attachment-missing", "EEW", "hut.obj", "'hat.obj'"),
    (WEAR + "Attach dots.obj Link Head", "attachment-empty", "EWW", "dots.obj", ""),
    (WEAR + "Attach TEMPLATE_hide.fo3d", "attachment-unmeasurable", "E--", "TEMPLATE_hide.fo3d", "Model"),
    (WEAR + "Attach x.fo3d Link Head", "attachment-cycle", "EEE", "x.fo3d", "remove"),
    (WEAR + "Attach TEMPLATE_cap.fo3d", "attachment-is-template", "WWW", "TEMPLATE_cap.fo3d", "includes"),
    (WEAR + "Attach speck.obj Link Head", "attachment-extent", "-W-", "speck.obj", "metres"),
    (WEAR + "Attach speck.obj Link Head", "attachment-tiny", "W--", "speck.obj", "metres"),
    (WEAR + "Attach sword_cm.obj Link Hand", "attachment-units", "WWW", "sword_cm.obj", "0.01"),
    (WEAR + "Attach hat.obj", "skeleton-not-shared", "WWW", "hat.obj", "Link"),
    (WEAR + "Attach cap.fo3d Link Head Texture 0 fell.png", "child-link-faulty", "WW-", "fell.png", "felt"),
    (WEAR + "AttachParticles fx/smok.spk Link Hand", "particles-missing", "EEW", "fx/smok.spk", "smoke"),
    (WEAR + "AttachParticles fx/fire.spark", "particles-authoring-file", "EEE", "fx/fire.spark", "fire.spk"),
    (WEAR + "AttachParticles fx/smoke.spk", "particles-without-bone", "WWW", "AttachParticles", "Link"),
    (WEAR + "AttachParticles fx/smoke.spk Scale 2", "particles-modifier-ignored", "WWW", "Scale 2", "RotY"),
    ("Effect skin.png", "resource-kind", "WWW", "skin.png", ""),
    ("Mesh Haed Texture 0 skin.png", "mesh-selector-unknown", "EEW", "Haed", "'Head'"),
    ("Mesh Head Scale 2", "mesh-selector-unused", "WWW", "Head", "those only"),
    ("DisableMesh Head-Hnad", "disabled-mesh-unknown", "WWW", "Hnad", "'Hand'"),
    (HAT + "DisableMesh Head", "disabled-mesh-unknown", "WWW", "Head", "after a Root"),
    ("Texture 0 skim.png", "texture-missing", "EEW", "skim.png", "'skin.png'"),
    ("Texture 0 C:\\Art\\Hero\\skin.png", "texture-missing", "E--", "C:\\Art\\Hero\\skin.png", ""),
    ("Texture 0 photo.jpg", "texture-format", "E--", "photo.jpg", "PNG"),
    ("Effect glow.fofx", "effect-missing", "EEW", "glow.fofx", "root"),
    ("Texture 0 Parent", "parent-without-parent", "EEW", "Parent", "after Attach"),
    (HAT + "Texture 0 Parent_Haed", "parent-mesh-unknown", "EEW", "Parent_Haed", "'Head'"),
    (HAT + "Texture 1 Parent", "parent-material-absent", "WWW", "Parent", "on the parent"),
    (HAT + "Effect Parent_Head", "parent-material-absent", "WWW", "Parent_Head", "on the parent"),
    ("Cut volume.obj 0 Ball - - -", "cut-file-missing", "EEW", "volume.obj", "'volumes.obj'"),
    ("Cut volumes.obj - Ball - - -", "cut-list-empty", "EEW", "-", "All"),
    ("Cut dots.obj 0 All - - -", "cut-file-empty", "WWW", "All", ""),
    ("Cut volumes.obj 0 Bal - - -", "cut-shape-missing", "EEW", "Bal", "'Ball'"),
    ("Cut volumes.obj 0 Ball - Head -", "cut-unskin-incomplete", "EEE", "Head", "both"),
    ("Cut volumes.obj 0 Ball Head Hnad -", "cut-bone-missing", "EEW", "Hnad", "'Hand'"),
    ("AnimSpeed 1 2 1", "anim-value-unknown", "EEW", "2", "`enums`"),
    ("Anim 1 1 ghost.fbx Idle", "anim-file-missing", "EEW", "ghost.fbx", ""),
    ("Anim 1 1 ModelFile Base", "anim-clip-missing", "EEW", "Base", "no clips"),
    ("Anim 1 1 a.fbx A Anim 1 1 b.fbx B", "anim-duplicate", "WWW", "Anim 1 1 b.fbx B", "first"),
    ("AnimSpeed 1 3 2", "anim-unmapped", "WWW", "2", "map it"),
    ("AnimLayerValue 1 3 2 1", "anim-unmapped", "WWW", "AnimLayerValue", "last clip"),
    ("ActionAnimEqual 5 3", "anim-unmapped", "WWW", "ActionAnimEqual", "Walk"),
    ("MoveX 1e30", "number-extreme", "WWW", "1e30", "exponent"),
    (HAT + "Scale 3e38 Scale* 10", "number-extreme", "WWW", "10", "exponent"),
    ("Speed 1e-30", "number-extreme", "WWW", "1e-30", "exponent"),
    ("AnimSpeed 1 3 -1", "anim-speed-invalid", "EEE", "-1", "~"),
    ("AllowAnimationGeometry hat.obj", "geometry-exception-stale", "EEW", "hat.obj", "delete"),
    ("AllowAnimationGeometry a AllowAnimationGeometry ./a", "geometry-exception-repeated", "EEW", "./a", ""),
]
# fmt: on


@pytest.mark.parametrize(("line", "code", "grades", "marked", "hint"), ROWS, ids=[row[1] for row in ROWS])
def test_a_rule(line, code, grades, marked, hint):
    for dialect, grade in zip(DIALECTS, grades, strict=True):
        faults = [fault for fault in found(f"Model body.obj\n{line}\n", dialect, FILES) if fault.code == code]
        assert [fault.severity for fault in faults] == ([GRADES[grade]] if grade in GRADES else []), dialect
        for fault in faults:
            assert fault.excerpt.marked == marked and hint in fault.hint


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_sound_description_has_no_diagnostic(dialect):
    text = """
        Model body.obj  Texture 0 skin.png  Mesh Head Effect fx/glow.fofx  ScaleX -1 ScaleY -1
        Layer 1 Value 1 Root DisableMesh Torso DisableLayer 2  Attach coat.obj Texture 0 Parent
                Value 2 Root Cut volumes.obj All Ball Head Hand ~Seam
        Layer 2 Value 1 Attach hat.obj Link Head Mesh Brim Effect Parent_Head
                Value 2 Attach cap.fo3d Link Head DisableLayer 3
        Layer 3 Value 1 AttachParticles fx/fire.spk Link Hand MoveY 1 RotY 90
                Value 2 Attach sword_cm.obj Link Hand Scale 0.01
    """
    assert found(text, dialect, FILES) == []


def test_every_fault_is_reported_in_one_run():
    lines = ["Model body.obj", "Bogus", "Scale x", "Layer 40", HAT + "Texture 0 no.png", "RotationBone No"]
    assert [fault.source.line for fault in found("\n".join(lines))] == [2, 3, 4, 5, 6]


def test_a_faulty_selector_does_not_hide_or_cause_other_faults():
    faults = found("Model body.obj\nLayer 40 Value x Attach hat.obj Link Haed")
    assert codes(faults) == ["layer-out-of-range", "name-undefined", "link-bone-missing"]


def test_a_fault_in_a_template_is_one_diagnostic_that_lists_its_models():
    models = [f"m{number}.fo3d" for number in range(10)]
    files = {path: f"Model {path}.obj\nInclude TEMPLATE_outer.fo3d" for path in models}
    files |= {f"{path}.obj": obj("Head") for path in models}
    files["TEMPLATE_outer.fo3d"] = "\n\nInclude TEMPLATE_inner.fo3d\nInclude TEMPLATE_inner.fo3d"
    files["TEMPLATE_inner.fo3d"] = "RotationBone Head FastTransitionBone Haed"
    (fault,) = baker(files).diagnostics(*models)
    assert fault.models == tuple(models)
    places = [(place.file, place.line) for place in (fault.source, *fault.source.chain)]
    assert places == [("TEMPLATE_inner.fo3d", 1), ("TEMPLATE_outer.fo3d", 3), ("m0.fo3d", 2)]


def test_one_line_has_a_fault_for_each_word_that_replacement_makes_of_it():
    files = {f"{n}.fo3d": f"Model body.obj\nInclude TEMPLATE_t.fo3d b {b}" for n, b in enumerate("AAB")}
    faults = baker(files | {"TEMPLATE_t.fo3d": "RotationBone %b%"}).diagnostics(*files)
    assert [fault.models for fault in faults] == [("0.fo3d", "1.fo3d"), ("2.fo3d",)]


def test_a_cycle_is_named_in_full():
    faults = found("Model body.obj\n" + WEAR + "Attach loop.fo3d Link Head", files=FILES)
    assert [fault.message.partition(": ")[2] for fault in faults] == [
        "loop.fo3d → x.fo3d → loop.fo3d",
        "x.fo3d → loop.fo3d → x.fo3d",
    ]


@pytest.mark.parametrize(("beyond", "expected"), [(0, []), (1, ["attachment-depth"])])
def test_attachments_nest_to_the_limit(beyond, expected):
    depth = limits.ATTACHMENT_DEPTH.most + beyond
    files = {f"{n}.fo3d": f"Model body.obj {WEAR} Attach {n + 1}.fo3d Link Head" for n in range(depth)}
    assert codes(baker(files | {f"{depth}.fo3d": "Model body.obj"}).diagnostics("0.fo3d")) == expected


def test_a_description_needs_a_model_and_an_old_template_is_recognised():
    (fault,) = baker({"_Base.fo3d": "Scale 2"}).diagnostics("_Base.fo3d")
    assert fault.code == "model-missing" and "sprue migrate" in fault.hint
    assert baker({"_Base.fo3d": "", "TEMPLATE_a.fo3d": "", "a.FO3D": ""}, "legacy").descriptions() == [
        "a.FO3D"
    ]


@pytest.mark.parametrize("path", ["x.fo3d", "body.obj", "skin.png"])
def test_a_git_lfs_pointer_is_named(path):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"
    (fault,) = found("Model body.obj Texture 0 skin.png", files={path: pointer})
    assert fault.source.file == path and "Git LFS pointer" in fault.message


def test_the_settings_change_how_grave_a_rule_is():
    config = '[rules]\nsubset-obsolete = "error"\nlink-ignored = "off"\ntexture-missing = "warning"'
    faults = found("Model body.obj Subset 1 Link Head Texture 0 no.png", files={"sprue.toml": config})
    assert [(f.code, f.severity) for f in faults] == [
        ("subset-obsolete", "error"),
        ("texture-missing", "warning"),
    ]


def test_the_rules_stop_at_the_limit_on_faults():
    faults = found("Model body.obj\n" + "DisableMesh Q-Q-Q-Q-Q-Q\n" * 1000)
    assert len(faults) == limits.FAULTS.most + 2
    assert [fault.message for fault in faults if fault.severity == "error"] == [
        "checking stops here, past the limit of 5,000 faults in one description"
    ]


@pytest.mark.parametrize("keyword", ["Model", "model"])
def test_a_model_line_without_its_path_is_not_also_a_missing_one(keyword):
    assert "model-missing" not in codes(found(keyword))
