"""Rules about what an exported file cannot carry."""

from sprue.core.rules.table import OFF, WARN, Rule

_ROWS = (
    ("export-not-read", "What a mesh reader dropped is not in the export either."),
    ("export-texture-unreadable", "A texture that cannot be read is left out."),
    ("export-texture-slots", "Textures in slots other than 0 are left out."),
    ("export-effects", "An effect only adds its name to its material's."),
    ("export-particles", "Particles are left out."),
    ("export-entity-data", "An Entity's attributes, functions and collision meshes are left out."),
    ("export-pose-blended", "A pose that blends several clips is written as that of the main clip alone."),
    ("export-clips-left-out", "Clips that no exported animation plays are left out."),
    ("export-aliases", "The aliases of a pair get no clip of their own."),
    ("export-outfit-changes", "A file has one outfit, though an `AnimLayerValue` selects another."),
    ("export-loop-cut", "An attachment's loop starts again when the whole clip does."),
    ("export-joint-mirrored", "Faces turn inside out where a clip mirrors their joint."),
    ("export-nodes-folded", "In a scene of very many nodes, meshes' own nodes are fixed to their parents."),
    ("export-units", "Meshes are written in their own units and axes, where the file has others."),
    ("export-atlas-shrunk", "Textures are shrunk to fit the atlas."),
    ("export-atlas-repeats", "A material whose texture repeats too often for the atlas keeps its own."),
    ("export-atlas-uv-sets", "Maps on different UVs stay out of the atlas."),
    ("export-atlas-extension", "Materials that differ in an extension do not share an atlas."),
    ("export-atlas-filter", "Filtered and unfiltered textures do not share an atlas."),
    ("export-atlas-unlit", "Lit and unlit materials do not share an atlas."),
    ("export-atlas-sides", "Single-sided materials become double-sided in an atlas with double-sided ones."),
    ("export-uv-sets", "An export with a budget leaves out the sets of UVs that no map lies on."),
    ("export-visibility", "Without a target, many importers show every visibility group at once."),
    ("export-lod-missed", "A level of detail has more triangles than its ratio asks for."),
    ("export-part-left-out", "An attachment that cannot be worn is left out of a file of all layers."),
    ("export-layer-rule", "The layer rules of a file cannot say all that a layer value does."),
    ("export-fbx-extras", "FBX has no place for the events of clips, or for the record of their travel."),
    ("export-fbx-surface", "Some properties of materials and vertices are not written to FBX."),
    ("export-fbx-precision", "A very long clip follows its source less closely between keys, to save keys."),
    ("export-fbx-visibility", "Many importers ignore FBX's Visibility curves."),
)
RULES = (
    *(Rule(code, WARN, WARN, WARN, summary) for code, summary in _ROWS),
    Rule(
        "export-fbx-key-times", WARN, OFF, WARN, "A long clip may have more key times than the engine takes."
    ),
)
