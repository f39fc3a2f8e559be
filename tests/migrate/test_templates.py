"""Which files are models, and how templates are named and shared."""

from tests.migrate.kit import Migration
from tests.x_files import BODY, HAT, STOCK, TEXTURES, clip, frame, mesh, x_file

KIT = """\
# What everybody wears
Layer 1
  Value 1 Attach %who%_hat.x Link Arm   # only some have one
  Value 2 Attach hat.x       Link Hip
"""


def test_a_line_that_fails_for_some_stays_for_the_others(tmp_path):
    models = {
        f"{who}.fo3d": f"Model body.x\nInclude _Kit.fo3d who {who}\n" for who in ("ann", "bob", "cid", "dee")
    }
    done = Migration(tmp_path, models | {"_Kit.fo3d": KIT, "ann_hat.x": HAT, "cid_hat.x": HAT})
    assert done.files("*Kit*") == ["TEMPLATE_Kit.fo3d", "TEMPLATE_Kit_bob.fo3d"]
    assert done.text("TEMPLATE_Kit.fo3d") == KIT.replace(".x", ".fbx")
    assert done.text("TEMPLATE_Kit_bob.fo3d") == KIT.replace(
        "1 Attach", "1 # MIGRATE missing: Attach"
    ).replace(" hat.x", " hat.fbx")
    assert done.text("cid.fo3d") == "Model body.fbx\nInclude TEMPLATE_Kit.fo3d who cid\n"
    assert done.text("dee.fo3d") == "Model body.fbx\nInclude TEMPLATE_Kit_bob.fo3d who dee\n"
    assert "_Kit.fo3d: specialised as TEMPLATE_Kit_bob.fo3d [for bob.fo3d, dee.fo3d]" in done.report


def test_a_file_takes_the_letter_case_that_a_placeholder_gives_it(tmp_path):
    models = {f"{who}.fo3d": f"Model body.x\nInclude _Kit.fo3d who {who}\n" for who in ("Ann", "Bob")}
    kit = KIT + "  Value 3 Root Texture 0 %who%.tga\n"
    files = {"Ann_hat.x": HAT, "BOB_Hat.X": HAT.replace("blue", "BOB"), "Ann.tga": TEXTURES["red.tga"]}
    done = Migration(tmp_path, models | files | {"_Kit.fo3d": kit, "bob.tga": TEXTURES["green.tga"]})
    assert done.files("*Kit*") == ["TEMPLATE_Kit.fo3d"]
    assert done.files("[Bb][Oo][Bb]*") == ["Bob.fo3d", "Bob.tga", "Bob_hat.fbx"]
    assert done.asset("Bob_hat.fbx").drawables[0].materials[0].texture == "Bob.tga"


def test_placeholders_that_disagree_on_case_specialise_the_template(tmp_path):
    models = {
        f"m{n}.fo3d": f"Model body.x\nInclude _Kit.fo3d who {who}\n" for n, who in enumerate(("ann", "ANN"))
    }
    done = Migration(tmp_path, models | {"_Kit.fo3d": KIT, "ann_hat.x": HAT})
    assert "Attach ann_hat.fbx" in done.text("TEMPLATE_Kit_m1.fo3d")


def test_nested_and_repeated_includes_and_whole_names_as_values(tmp_path):
    files = {
        "hero.fo3d": "Include _Outer.fo3d file body.x state Unarmed odd\nScale 2",
        "_Outer.fo3d": "Model %file%\nInclude slot.txt n 1 what hat.x\nInclude slot.txt n 2 what gone.x\n"
        "Include _Anims.fo3d s %state% from %file%",
        "slot.txt": "Layer 1 Value %n% Attach %what% Link Arm",
        "_Anims.fo3d": "Anim %s% 3 %from% Walk",
    }
    done = Migration(tmp_path, files, alike=())
    assert (
        done.text("hero.fo3d")
        == "Include TEMPLATE_Outer.fo3d file body.fbx state Unarmed\n# MIGRATE missing: Scale 2"
    )
    assert done.text("slot.txt") == files["slot.txt"]
    assert done.text("slot_hero.txt") == "Layer 1 Value %n% # MIGRATE missing: Attach %what% Link Arm"
    assert done.text("TEMPLATE_Anims.fo3d") == "Anim CritterStateAnim::%s% 3 %from% Walk"
    model = done.new.model("hero.fo3d")
    assert (model.layer_values, list(model.anims)) == ({1: [1]}, [(1, 3)])


def test_paths_in_includes_were_relative_to_the_model(tmp_path):
    files = {f"{folder}/{name}": data for folder in ("ann", "bob") for name, data in STOCK.items()}
    files |= {f"{folder}/hero.fo3d": "Include ..\\common\\_Base.fo3d" for folder in ("ann", "bob")}
    files["common/_Base.fo3d"] = "Model body.x\nAnim 1 3 body.x Walk\nLayer 1 Value 1 Attach hat.x Link Arm"
    done = Migration(tmp_path, files, stock={})
    assert done.text("ann/hero.fo3d") == "Include ..\\common\\TEMPLATE_Base.fo3d"
    assert done.text("common/TEMPLATE_Base_hero.fo3d").splitlines() == [
        "Model ../bob/body.fbx",
        "Anim 1 3 body.fbx Walk",
        "Layer 1 Value 1 Attach ../bob/hat.fbx Link Arm",
    ]


def test_what_a_file_is_follows_from_its_use(tmp_path):
    files = {
        "dog.fo3d": "Model body.x\nInclude moves.fo3d\nLayer 1 Value 1 Attach _Gun.fo3d Link Arm\n"
        "Value 2 Attach ghost.fo3d Link Arm\nValue 3 Attach moves.fo3d Link Arm",
        "big_dog.fo3d": "Scale 2\nInclude dog.fo3d",
        "moves.fo3d": "Anim 1 3 ModelFile Walk",
        "_Gun.fo3d": "Model hat.x",
        "_Spare.fo3d": "AnimEqual 1 %a% 1\nInclude moves.fo3d\nAttach %x%.x",
        "ghost.fo3d": "Model ghost.x",
        "empty.fo3d": "# nothing",
        "faceless.fo3d": "Model clips.x",
        "clips.x": x_file(frame("Hip"), clip("Walk", "Hip")),
    }
    done = Migration(tmp_path, files, alike=["_Gun.fo3d"])
    assert done.files("*.fo3d") == [
        "TEMPLATE_Spare.fo3d", "TEMPLATE_moves.fo3d", "_Gun.fo3d", "big_dog.fo3d", "dog.fo3d",
    ]  # fmt: skip
    assert done.text("big_dog.fo3d") == files["big_dog.fo3d"]
    assert (
        done.text("TEMPLATE_Spare.fo3d")
        == "StateAnimEqual %a% 1\nInclude TEMPLATE_moves.fo3d\nAttach %x%.fbx"
    )
    assert done.new.model("big_dog.fo3d").layer_values == {1: [1]}
    for omitted in ("ghost.x, does not exist", "it has no Model line", "clips.x, has no faces"):
        assert omitted in done.said("loss")


def test_cycles_are_cut(tmp_path):
    files = {
        "a.fo3d": "Model body.x\nInclude _T.fo3d\nLayer 1 Value 1 Attach a.fo3d Link Arm\n"
        "Value 2 Attach hat.x Link Arm",
        "_T.fo3d": "Include _T.fo3d",
    }
    done = Migration(tmp_path, files, alike=())
    assert done.new.model("a.fo3d").layer_values == {1: [2]}
    assert "attached to itself" in done.said("loss") and "includes itself" in done.said("loss")


def test_new_names_never_take_the_place_of_other_files(tmp_path):
    files = {
        "hero.fo3d": "Model body.x\nInclude _T.fo3d\nInclude TEMPLATE_T.fo3d",
        "_T.fo3d": "Layer 1 Value 1 Attach hat.x Link Arm",
        "TEMPLATE_T.fo3d": "Layer 1 Value 2 Attach hat.obj Link Arm",
        "hat.obj": "o Hat\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n",
        "Body.X": x_file(frame("Other", mesh())),
        "body.x": BODY,
    }
    done = Migration(tmp_path, files)
    assert len({path.lower() for path in done.files("*.fbx")}) == 4
    assert done.files("TEMPLATE*") == ["TEMPLATE_T.fo3d", "TEMPLATE_T_2.fo3d"]


def test_a_mesh_that_is_included_by_mistake_stays_a_mesh(tmp_path):
    mesh = "o Part\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
    done = Migration(tmp_path, {"m.obj": mesh, "x.fo3d": "Model m.obj\nInclude m.obj"}, stock={})
    assert done.text("m.obj") == mesh and "m.obj:2: commented out" in done.said("loss")
