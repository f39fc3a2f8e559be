"""Small trees in memory, and what a check finds in them."""

import io

from PIL import Image

from sprue.baking import Baker
from sprue.core.config import load_settings
from sprue.core.tree import MemoryTree

DIALECTS = ("fonline", "standard", "legacy")


def obj(*names, size=1.0):
    """One triangle for each name, a step further along Z each."""
    lines = []
    for index, name in enumerate(names):
        z = index * size / 4
        lines += [f"o {name}", f"v 0 0 {z}", f"v {size} 0 {z}", f"v 0 {size} {z}", "f -3 -2 -1"]
    return "\n".join(lines) + "\n"


def image(kind="PNG"):
    data = io.BytesIO()
    Image.new("RGB", (2, 2), "red").save(data, kind)
    return data.getvalue()


PARTS = {
    "body.obj": obj("Torso", "Head", "Hand"),
    "hat.obj": obj("Brim", "Crown", size=0.5),
    "coat.obj": obj("Torso"),
    "volumes.obj": obj("Ball", "Seam", size=0.5),
    "skin.png": image(),
    "felt.png": image(),
    "fx/glow.fofx": "",
    "fx/smoke.spk": "",
}


def baker(files, dialect=None):
    """Over `PARTS` and these files, which may include a `sprue.toml`."""
    tree = MemoryTree({k: v.encode() if isinstance(v, str) else v for k, v in (PARTS | files).items()})
    return Baker(tree, load_settings(tree, dialect))


def found(text, dialect=None, files=None):
    """The diagnostics of `x.fo3d`."""
    return baker({"x.fo3d": text, **(files or {})}, dialect).diagnostics("x.fo3d")


def codes(diagnostics):
    return [diagnostic.code for diagnostic in diagnostics]


def errors(diagnostics):
    return [diagnostic for diagnostic in diagnostics if diagnostic.severity == "error"]
