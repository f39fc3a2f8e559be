"""Model-labelled cases of what FOnline's engine accepts and refuses, from its contract and its source."""

import json
from pathlib import Path

import pytest

import sprue
from sprue.api.check import check
from sprue.fo3d import DIRECTIVES
from tests.baking.trees import errors, found, image, obj
from tests.support import CONFORMANCE, SHARED, needs_shared, write_tree

CASES = json.loads((CONFORMANCE / "fo3d-cases.json").read_bytes())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_conformance_case(case, tmp_path):
    write_tree(tmp_path, {path: image() if text is None else text for path, text in case["files"].items()})
    faults = check(tmp_path, [Path(case["target"])], "fonline").errors
    assert bool(faults) == (case["expect"] == "error"), faults
    if case["error_at"]:
        assert [faults[0].source.file, faults[0].source.line] == case["error_at"]
    if faults:
        with pytest.raises(sprue.SprueError):
            sprue.open(tmp_path, "fonline").model(case["target"])
    else:
        assert sprue.open(tmp_path, "fonline").model(case["target"]).mesh.drawables


@needs_shared
def test_the_table_has_the_contracts_tokens_and_its_removed_ones():
    contract = json.loads((SHARED / "spec" / "fo3d-contract.json").read_text("utf-8"))
    current = {name for name, row in DIRECTIVES.items() if not row.successor and not row.is_own}
    assert current == set(contract["parser_tokens"]) and len(current) == 59
    assert all(DIRECTIVES[row["name"]].successor for row in contract["removed_legacy"])


MORE = {
    "cap.fo3d": "Model hat.obj",
    "TEMPLATE_cap.fo3d": "Model hat.obj",
    "TEMPLATE_pairs.fo3d": "Scale %a%",
    "TEMPLATE_relay.fo3d": "Include TEMPLATE_pairs.fo3d a %b%",
    "twins.obj": obj("Ball", "Ball"),
    "dots.obj": "o Dots\nv 0 0 0\n",
    "groups.obj": obj("A", "B").replace("o ", "g "),
    "nameless.obj": obj("A").replace("o A\n", ""),
    "wire.obj": obj("A") + "l 1 2\n",
    "TEMPLATE_wire.fo3d": "Model wire.obj",
    "fits.obj": obj("Pole", size=49.9),
    "padded.obj": obj("Pole", size=50),
    "huge.fo3d": "Model padded.obj",
    "fx/fire.spark": "",
    "fx/rain.efkproj": "",
    "geo/hat.obj": obj("Brim"),
    "geo/straw.png": image(),
    "HAT.OBJ": obj("Brim"),
}
WEAR = "Layer 1 Value 1 "


@pytest.mark.parametrize(
    "line",
    [
        "Value 1 Root Scale 2",
        "Value 0 Root",
        "Layer -0.5 Layer 010 Layer 0X1 Layer 2. Value -0x2 Root",
        "Value 2147483647 Value -2147483648",
        "MoveX 1e3f MoveY -.5 MoveZ 1E-50 RotX 5.f RotY 0x1f",
        "DisableLayer - DisableLayer -1 DisableLayer 1--2- DisableLayer true-CritterActionAnim::Run",
        "DisableMesh - Mesh Ghost Mesh All Texture 7 skin.png",
        "RotationBone Ghost RotationBone Head",
        "Speed -1 Speed* -1 Scale -1",
        "Speed -1 Speed 0",
        "RotX 3e38 RotX* 10 RotX+ 3e38",
        "# a \0 in a comment",
        "Model /body.obj Model geo/../body.obj Model .\\body.obj",
        "Include TEMPLATE_pairs.fo3d a %b% b 2 unused 1",
        "Include TEMPLATE_relay.fo3d b 2",
        "StateAnimEqual CritterActionAnim::Idle false",
        "AnimSpeed 1 1 2 AnimSpeed 1 1 3 AnimLayerValue 0 0 0 -5",
        "Cut twins.obj All Ball - - -",
        "Cut dots.obj All All - - -",
        "Cut volumes.obj All-1 Ball-All Head Head -",
        "Layer 1 Cut ghost.obj - - A - B Effect Parent Mesh Ghost Texture 0 ghost.png",
        "Model groups.obj RotationBone B",
        WEAR + "Root Link Head",
        WEAR + "Attach hat.obj Link Ghost Link Head",
        WEAR + "Attach hat.obj",
        WEAR + "Attach HAT.OBJ Link Head",
        WEAR + "Attach fits.obj Link Hand",
        WEAR + "Attach huge.fo3d Link Hand",
        WEAR + "Attach hat.obj Link Head Texture 3 Parent Effect ParentHead Effect Parent_",
        WEAR + "Attach hat.obj Link Head Cut volumes.obj 0 Ball Brim Crown Seam",
        WEAR + "Attach geo/hat.obj Link Head Texture 0 straw.png",
        WEAR + "Attach cap.fo3d Link Head Speed -1 Mesh Ghost Texture 0 ghost.png Cut ghost.obj 0 A B - -",
        WEAR + "Attach TEMPLATE_cap.fo3d Link Head",
        WEAR + "AttachParticles fx/smoke.spk",
        WEAR + "AttachParticles fx/smoke.spk Link Hand Speed -1 Texture 0 Parent Effect ghost.fofx",
        WEAR + "AttachParticles fx/fire.spk Link Hand AttachParticles fx/rain.efk Link Head",
    ],
)
def test_the_engine_accepts(line):
    assert errors(found(f"Model body.obj\n{line}\n", "fonline", MORE)) == []


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("Layer -1", "layer-out-of-range"),
        ("Layer CritterActionAnim::DeadFront", "layer-out-of-range"),
        ("Value 2147483648", "number-invalid"),
        ("Value CritterActionAnim.Run", "enum-dotted"),
        ("Value critteractionanim::Run", "enum-unknown"),
        ("Scale true", "number-invalid"),
        ("Scale CritterActionAnim::Run", "number-invalid"),
        ("DisableLayer All", "name-undefined"),
        ("Texture -1 skin.png", "slot-out-of-range"),
        ("Subset", "argument-missing"),
        ("Include", "argument-missing"),
        ("Layer 1 Attach hat.obj Link Head", "link-value-zero"),
        (WEAR + "Value 0.9 AttachParticles fx/smoke.spk Link Head", "link-value-zero"),
        ("Layer 1 Cut volumes.obj 30 Ball - - -", "layer-out-of-range"),
        ("Cut volumes.obj - Ball - - -", "cut-list-empty"),
        ("Cut volumes.obj 0 - - - -", "cut-list-empty"),
        ("Cut volumes.obj 0 Ball - - Seam", "cut-unskin-incomplete"),
        ("Cut volumes.obj 0 Ball Head Hand ~Ghost", "cut-shape-missing"),
        ("Cut volumes.obj 0 all - - -", "cut-shape-missing"),
        (WEAR + "Attach hat.obj Link Head Cut volumes.obj 0 Ball Head Hand -", "cut-bone-missing"),
        (WEAR + "Attach hat.obj Link Head Mesh Head Texture 0 skin.png", "mesh-selector-unknown"),
        (WEAR + "Attach geo/hat.obj Link Head Texture 0 skin.png", "texture-missing"),
        (WEAR + "Attach hat.obj Link Head Speed -1", "speed-negative"),
        (WEAR + "Attach hat.obj Link Head Texture 0 Parental.png", "parent-mesh-unknown"),
        (WEAR + "Attach padded.obj Link Hand", "attachment-extent"),
        (WEAR + "Attach ghost.fo3d Link Hand", "attachment-missing"),
        (WEAR + "Root Link Ghost", "link-bone-missing"),
        (WEAR + "Root Effect Parent", "parent-without-parent"),
        (WEAR + "AttachParticles fx/smoke.spk Link Ghost", "link-bone-missing"),
        (WEAR + "AttachParticles fx/fire.spark Link Hand", "particles-authoring-file"),
        (WEAR + "AttachParticles ./fx/smoke.spk Link Hand", "particles-missing"),
        ("Effect fx\\glow.fofx", "effect-missing"),
        ("Texture 0 parent", "texture-missing"),
        ("FastTransitionBone Ghost FastTransitionBone Head", "bone-missing"),
        ("AnimSpeed 1 1 2 AnimSpeed 1 1 -1", "anim-speed-invalid"),
        ("AnimSpeed 1 1 1e-39", "anim-speed-invalid"),
        ("AnimLayerValue 2 1 0 1", "anim-value-unknown"),
        ("StateAnimEqual 0 CritterActionAnim::Walk", "anim-value-unknown"),
        ("Anim 1 1 modelfile Base", "anim-file-missing"),
        ("Model ../body.obj", "model-file-missing"),
    ],
)
def test_the_engine_refuses_a_line(line, code):
    faults = errors(found(f"Model body.obj\n{line}\n", "fonline", MORE))
    assert {(fault.code, fault.source.file, fault.source.line) for fault in faults} == {(code, "x.fo3d", 2)}


@pytest.mark.parametrize(
    ("line", "code", "file"),
    [
        ("Model nameless.obj", "node-name-invalid", "nameless.obj"),
        ("Model wire.obj", "mesh-lines", "wire.obj"),
        ("Model cap.fo3d", "file-unreadable", "cap.fo3d"),
        (WEAR + "Attach twins.obj Link Head", "node-name-invalid", "twins.obj"),
        (WEAR + "Attach TEMPLATE_wire.fo3d Link Head", "mesh-lines", "wire.obj"),
        ("Scale 2 \0", "file-unreadable", "x.fo3d"),
        ("Cut wire.obj 0 A - - -", "mesh-lines", "wire.obj"),
        ("Include TEMPLATE_pairs.fo3d b 2 a %b%", "number-invalid", "TEMPLATE_pairs.fo3d"),
    ],
)
def test_the_engine_refuses_a_file(line, code, file):
    faults = errors(found(f"Model body.obj\n{line}\n", "fonline", MORE))
    assert [(fault.code, fault.source.file) for fault in faults] == [(code, file)]
