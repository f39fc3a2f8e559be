"""Rules about what a mesh reader repairs or drops. Most codes are those of `Asset.notes`."""

from sprue.core.rules.table import ERROR, OFF, WARN, Rule

HIGHLIGHT = "material-highlight-dropped"
"""The one loss that an export reports only where `check` does, since FOnline's engine draws no highlights."""

RULES: tuple[Rule, ...] = (
    Rule("mesh-polygons", ERROR, OFF, OFF, "Faces with more than three corners were split into triangles."),
    Rule("mesh-lines", ERROR, WARN, WARN, "Lines and points are not drawn."),
    Rule("mesh-encoding", ERROR, OFF, OFF, "The engine reads OBJ and FBX text only as plain UTF-8."),
    Rule("mesh-syntax", ERROR, OFF, OFF, "The engine does not recognise a file, or cannot follow a line."),
    Rule("mesh-name-encoding", WARN, WARN, WARN, "A node's name is not valid UTF-8."),
    Rule("mesh-name-garbled", WARN, OFF, OFF, "The engine cannot read an OBJ name that is not in UTF-8."),
    Rule("mesh-groups-merged", WARN, OFF, OFF, "The engine ignores the groups of an OBJ file from ZBrush."),
    Rule("mesh-color-range", ERROR, WARN, WARN, "Vertex colours outside 0..1 were clamped."),
    Rule("mesh-repaired", WARN, WARN, WARN, "Faulty data in a mesh file was repaired or left out."),
    Rule(
        "mesh-morphs-dropped", WARN, WARN, WARN, "Vertex caches, and the engine's blend shapes, are not read."
    ),
    Rule("morph-in-between", OFF, WARN, WARN, "An FBX in-between shape is a morph target of its own."),
    Rule("mesh-lod-dropped", WARN, WARN, WARN, "Only the finest level of an FBX LOD group is read."),
    Rule("mesh-lod-overlaid", WARN, OFF, OFF, "The engine draws all the levels of an FBX LOD group at once."),
    Rule("inherit-type-ignored", WARN, OFF, OFF, "The engine ignores the InheritType of an FBX node."),
    Rule("mesh-content-dropped", WARN, WARN, WARN, "Something that shows, such as a map, is not read."),
    Rule("mesh-extras-dropped", WARN, WARN, WARN, "Cameras, lights and custom properties are not read."),
    Rule("mesh-lost-in-fbx", OFF, OFF, OFF, "An FBX export would lose something that a mesh file has."),
    Rule("skin-unweighted", ERROR, OFF, OFF, "Skinned vertices that have no weight follow their own node."),
    Rule("skin-weights-extreme", ERROR, OFF, OFF, "A vertex's weights are zero or infinite in float32."),
    Rule("skin-bone-missing", WARN, WARN, WARN, "A skin has weights for a bone that the file lacks."),
    Rule("skin-empty", ERROR, OFF, OFF, "A skin without bones was ignored."),
    Rule("skin-extra", WARN, WARN, WARN, "Only the first skin of a mesh counts."),
    Rule("skin-dual-quaternion", WARN, WARN, WARN, "A dual-quaternion skin is blended linearly."),
    Rule(
        "skin-node-moved",
        WARN,
        WARN,
        WARN,
        "A mesh was moved after binding, which programs show differently.",
    ),
    Rule("clip-unnamed", ERROR, OFF, OFF, "An unnamed clip is called by its number: clip0, clip1 and so on."),
    Rule("clip-renamed", ERROR, WARN, WARN, "A second clip of the same name is called Name_2."),
    Rule("clip-rotation-not-unit", ERROR, WARN, WARN, "Rotation keys were not of unit length."),
    Rule("clip-node-missing", WARN, WARN, WARN, "Keys for a node that the file lacks were left out."),
    Rule("clip-extrapolated", WARN, OFF, OFF, "The engine does not continue an FBX curve past its keys."),
    Rule("clip-starts-early", WARN, OFF, OFF, "The engine leaves out what an FBX take has before frame 0."),
    Rule("clip-tick-rate", WARN, WARN, WARN, "An .x clip is far too short, as its keys are frame numbers."),
    Rule("material-unreadable", OFF, WARN, WARN, "A material or its library is missing or damaged."),
    Rule("material-not-drawn", OFF, WARN, WARN, "A glTF material extension is exported, but not drawn."),
    Rule(HIGHLIGHT, OFF, WARN, OFF, "The specular highlight of an FBX, MTL or .x material is not read."),
    Rule("texture-not-imported", WARN, OFF, OFF, "The engine takes no texture, or another, from a material."),
    Rule("texture-name-garbled", WARN, WARN, WARN, "A texture's name is not text, so it was left out."),
)

_LOSING = ("-dropped", "-missing", "-garbled", "-unreadable", "-lines", "-extra", "-quaternion")
"""The endings of the codes by which a reader notes that it left something out."""


def is_loss(code: str) -> bool:
    """Return whether a note with this code says that something of its file was left out."""
    return code.endswith(_LOSING)
