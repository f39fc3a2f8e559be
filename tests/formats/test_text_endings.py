"""What may follow the last statement of a text mesh file, and what may not lie within it."""

import pytest

from tests.formats.reading import notes, read, refusal

OBJ = "mtllib kit.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl Red\nf 1 2 3"
MTL = "newmtl Red\nKd 1 0 0\nd 0.5"
X = "xof 0303txt 0032\nMesh Roof { 3; 0;0;0;, 0;1;0;, 1;0;0;; 1; 3;0,1,2;; }"
ENDINGS = ["\0", "\n\0\n", "\0\r\n", "\x1a", "\r\n\x1a\r\n", "\0" * 9000 + "\n", "\n\x1a\0\0 \t\n\0\xa0\r"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("ending", ENDINGS, ids=lambda ending: repr(ending[-8:]))
def test_padding_at_the_end_is_passed_over(ending, encoding):
    obj, mtl, x = ((text + ending).encode(encoding) for text in (OBJ, MTL, X))
    painted, roof = read("a.obj", obj, {"kit.mtl": mtl}), read("a.x", x)
    assert painted.drawables[0].materials[0].color == (1, 0, 0, 0.5)
    assert painted.triangle_count == roof.triangle_count == 1
    assert {*notes(painted), *notes(roof)} <= {"mesh-encoding"}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("hole", ["\0", "\0" * 4096, "\0\n", "# lost \0\0\0\n"], ids=len)
def test_a_nul_before_more_content_is_damage(hole, line_end):
    def damaged(text, more):
        return f"{text}\n{hole}{more}\n\0".replace("\n", line_end).encode()

    assert "line 7 holds a NUL" in refusal("a.obj", damaged(OBJ, "f 3 2 1"))
    assert "line 3 holds a NUL" in refusal("a.x", damaged(X, "Frame Door {}"))
    asset = read("a.obj", OBJ, {"kit.mtl": damaged(MTL, "map_Kd brick.png")})
    assert "kit.mtl: line 4 holds a NUL" in notes(asset)["material-unreadable"]


def test_a_nul_in_the_name_of_a_texture_loses_only_the_texture():
    material = 'MeshMaterialList { 1; 1; 0; Material { 1;1;1;1;; TextureFilename { "a\0b"; } } }'
    asset = read("a.x", X.replace("}", material + "}"))
    assert asset.triangle_count == 1 and [*notes(asset)] == ["texture-name-garbled"]
