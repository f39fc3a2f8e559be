"""Rules about Models and Objects in Lua."""

from sprue.core.rules.table import ERROR, WARN, Rule

_ROWS = (
    ("lua-syntax", ERROR, "A Lua file must be readable Lua 5.4 source."),
    ("lua-error", ERROR, "A script must run without an error."),
    ("lua-forbidden", ERROR, "A script cannot reach files, the operating system or Python."),
    ("lua-limit", ERROR, "A script must stay within the limits on time and memory."),
    ("lua-not-run", WARN, "Lua files can be checked only where the library lupa is installed."),
    ("unknown-key", ERROR, "A Model, Object, part or mount takes only its own keys."),
    ("bad-value", ERROR, "A key of a declaration must hold the kind of value that it is for."),
    ("duplicate-name", ERROR, "Models, Objects, an Object's parts and a table's keys are named once each."),
    ("unknown-parent", ERROR, "`parent` must name a Model."),
    ("parent-cycle", ERROR, "A Model cannot descend from itself."),
    ("unknown-model", ERROR, "A part must name a Model."),
    ("unknown-part", ERROR, "`at` must name a part of the same Object."),
    ("unknown-bone", ERROR, "The bone of a part or a mount must be in every variant of the mesh."),
    ("part-cycle", ERROR, "A part cannot hang from itself."),
    ("mesh-unusable", ERROR, "The meshes of a Model must exist and load."),
    ("mesh-case", WARN, "The path of a Model's mesh should have the letter case of the file."),
    ("type-mismatch", WARN, "A value of another type than the one it overrides or joins is not applied."),
    ("part-shadowed", WARN, "An attribute should not have the path of a part's value, which it hides."),
    ("flag-needed", ERROR, "An attribute that two parts have needs Override, Sum or Average."),
    ("flag-unfit", ERROR, "Quaternions do not sum, and strings and blobs only override."),
    ("random-unseeded", WARN, "`math.random` in a declaration's table does not depend on an Entity's seed."),
    ("watch-unknown", WARN, "A part's `watch` should follow an attribute that some Model or Object has."),
    ("clip-not-inherited", WARN, "An inherited clip does not play on a mesh that lacks one of its bones."),
)

# These are found by reading scripts. They fail a check, but stop no spawn or bake: the line may never run.
_SCRIPT_ROWS = (
    ("part-missing", ERROR, "A wire or a script can name only a part that its Object has or attaches."),
    ("part-doubtful", WARN, "A line that may never run should test for a part that its Object lacks."),
    ("model-undeclared", ERROR, "A script can attach only a Model that is declared."),
    ("function-missing", ERROR, "A script can call only the functions that a part's Model has."),
    ("function-doubtful", WARN, "A shared script should test for a function that only some Models have."),
    ("too-few-arguments", ERROR, "A call must give each argument that the function fails without."),
    ("argument-left-out", WARN, "A call should give each argument that the function does not test for."),
    ("script-clip-missing", ERROR, "A watch or an `on_spawn` can play only a clip that the part has."),
    ("script-clip-doubtful", WARN, "A line that may never run should play only a clip that the part has."),
    ("script-joint-missing", ERROR, "A watch or an `on_spawn` can turn only a joint that the part has."),
    ("script-joint-doubtful", WARN, "A line that may never run should turn only a joint that the part has."),
    ("place-as-field", WARN, "`set_position` and `set_orientation` move an Entity, and a field does not."),
)

# A tree may hold Lua files that are meant for its game, so the `lua-` rules can be lowered.
RULES: tuple[Rule, ...] = (
    *(
        Rule(code, grade, grade, grade, summary, fatal=grade == ERROR and not code.startswith("lua-"))
        for code, grade, summary in _ROWS
    ),
    *(
        Rule(code, grade, grade, grade, summary, stops_model=False, stops_bake=False)
        for code, grade, summary in _SCRIPT_ROWS
    ),
)
