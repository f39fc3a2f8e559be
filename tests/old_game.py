"""A small tree that has the habits of a game of 2012."""

from tests.formats.written import image
from tests.x_files import BODY, HAT, TEXTURES, frame, mesh, x_file

LIST = """\
*0
1 Anim1Unarmed
4 Anim1Knife
5 Anim1Club
1 Anim2Idle
3 Anim2Walk
27 Anim2PickUp
*100
1 Dance
*0
3 LayerBody
2 Vest
1 Legs
0 MainMesh
"""
VEST = x_file(frame("Vest", mesh("blue.tga", "green.tga", bones=("Hip", "Arm"))), frame("Hip", frame("Arm")))
YELLOW = image("TGA", (255, 255, 0))
GAME = {
    "DefineNames.lst": LIST,
    "art/critters/body.x": BODY,
    "art/critters/vest.x": VEST,
    "art/items/hat.x": HAT,
    "effects/glow.fx": "// a shader",
    "textures/yellow.tga": YELLOW,
    **{f"textures/{name}": data for name, data in TEXTURES.items()},
}
MAN = "art/critters/man.fo3d"
