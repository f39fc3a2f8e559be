"""Runs the rules, and gives their findings a severity."""

from collections.abc import Callable, Collection, Iterable, Iterator

from sprue.baking.check_result import CheckResult, keyed
from sprue.baking.first_error import first_parse_error
from sprue.baking.resolved import BakeContext, ResolvedDescription
from sprue.baking.rules.files import unreadable
from sprue.baking.rules.registry import LINK_RULES, MESH_RULES, MODEL_RULES, MeshUse
from sprue.baking.source_mesh import SourceMesh
from sprue.core import limits
from sprue.core.diagnostics import Diagnostic, Finding, Source
from sprue.core.dialects import is_template
from sprue.core.rules import RULES
from sprue.fo3d import is_description
from sprue.fo3d.directives import FIELDS
from sprue.fo3d.words import CodedFinding

Wanted = Callable[[str], bool]
"""Tells whether the rule with a given code is to be run."""

_MISFITS = (
    "attachment-units",
    "clip-moves-nothing",
    "clip-starts-late",
    "clip-tick-rate",
    "clip-units",
    "skeleton-axes-differ",
    "skeleton-not-shared",
)


def refusal(model: ResolvedDescription) -> CheckResult:
    """Return the errors that stop a model from being baked. Warning rules are not run, and open no files.

    The engine bakes a direct child's bounds into its parent, so under `fonline` the child's errors count.
    """
    severity = model.settings.severity
    uses = _uses(model, children=model.settings.flags.children_baked_with_parent)
    errors = _faults(model, uses, lambda code: severity(code) == "error" and RULES[code].stops_model)
    found = _diagnose(model.context, errors)
    faults = keyed(found, model.description)
    return CheckResult(model.path, faults, first=first_parse_error(model, faults))


def check_model(model: ResolvedDescription) -> CheckResult:
    """Run every rule on a model and on the meshes that it names."""
    severity, uses = model.settings.severity, _uses(model, children=True)
    found = _diagnose(model.context, _faults(model, uses, lambda code: severity(code) != "off"))
    children = [
        path
        for path in dict.fromkeys(child.path for _, child in model.children)
        if (is_description(path) and not is_template(path)) or path in model.settings.visibility
    ]
    files = model.context.files_behind(model.files)
    faults = keyed(found, model.description)
    first = first_parse_error(model, faults)
    return CheckResult(model.path, faults, files, tuple(uses), tuple(children), len(found), first)


def check_fit(model: ResolvedDescription, worn: Collection[Source] | None) -> CheckResult:
    """Run the rules about size and motion, and open only the attachments whose links are `worn`, or all."""
    attached = {link.source for link in model.links if link.kind == "attach"}
    unworn = () if worn is None else attached.difference(worn)
    model = ResolvedDescription(model.context, model.description, unworn)
    severity, uses = model.settings.severity, _uses(model, children=False)
    found = _diagnose(model.context, _faults(model, uses, lambda c: c in _MISFITS and severity(c) != "off"))
    return CheckResult(model.path, keyed(found, model.description))


def check_mesh(context: BakeContext, path: str) -> CheckResult:
    """Run the rules on a mesh file that no description names. The engine bakes such files too."""
    settings = context.settings
    kinds: list[MeshUse] = ["file"] if settings.flags.skips_unused_content else list(MESH_RULES)
    faults = _mesh_faults(context, path, kinds, lambda code: settings.severity(code) != "off")
    return CheckResult(
        "", keyed(_diagnose(context, faults)), frozenset(context.meshes.get(path).files), (path,)
    )


def _faults(
    model: ResolvedDescription, uses: dict[str, list[MeshUse]], wanted: Wanted
) -> Iterator[CodedFinding]:
    model.context.meshes.preload(uses)
    yield from (fault for fault in model.description.faults if wanted(fault[0]))
    for code, check in MODEL_RULES:
        if wanted(code):
            yield from ((code, finding) for finding in check(model))
    yield from _link_faults(model, wanted)
    for path, kinds in uses.items():
        yield from _mesh_faults(model.context, path, kinds, wanted)


def _link_faults(model: ResolvedDescription, wanted: Wanted) -> Iterator[CodedFinding]:
    """Run the link rules. On an attached description they only warn, as the engine's bake skips them."""
    severity = model.settings.severity
    plain = [(code, check) for code, check in LINK_RULES if wanted(code)]
    softened = [("child-link-faulty" if severity(c) == "error" else c, check) for c, check in LINK_RULES]
    softened = [(code, check) for code, check in softened if wanted(code)]
    for link in model.unsettled:
        modified = link.overrides or link.tints or link.cuts or link.disabled_meshes or link.enabled_meshes
        if (modified or link.set_by.keys() & FIELDS) and link.kind != "particles":
            for code, check in softened if is_description(link.child) else plain:
                for finding in check(model, link):
                    yield code, finding


def _uses(model: ResolvedDescription, *, children: bool) -> dict[str, list[MeshUse]]:
    """Return the true path of each mesh file that a model names, with what it is used for."""
    uses: dict[str, dict[MeshUse, None]] = {}

    def use(written: str | None, *kinds: MeshUse) -> None:
        if path := written and model.find(written):
            uses.setdefault(path, {"file": None}).update(dict.fromkeys(kinds))

    use(model.mesh_path, "skeleton")
    if model.is_bare:
        use(model.mesh_path, "clips", "surface")
    elif not model.settings.flags.skips_unused_content:
        use(model.mesh_path, "clips")  # they all play by name
    for line in model.description.anims:
        use(line.file.text if line.file else model.mesh_path, "skeleton", "clips")
    for word in model.description.clips:
        for path in model.paths_of(word):
            use(path, "skeleton", "clips")
    for link in model.unsettled:
        for cut in link.cuts:
            use(cut.file)
        if children and link.kind == "attach" and not is_description(link.child):
            use(link.child, "skeleton", "clips", "surface")
    for _, child in model.children if model.settings.flags.children_baked_with_parent else ():
        use(child.mesh_path)  # the engine measures it, so it must have been baked
    return {path: list(kinds) for path, kinds in uses.items()}


def _mesh_faults(
    context: BakeContext, path: str, kinds: list[MeshUse], wanted: Wanted
) -> Iterator[CodedFinding]:
    mesh = context.meshes.get(path)
    if not isinstance(mesh, SourceMesh):
        yield "file-unreadable", unreadable(path, mesh.error)
        return
    for note in mesh.read.notes:
        if wanted(note.code) and ("clips" in kinds or not note.code.startswith("clip-")):
            yield note.code, Finding(mesh.source, note.message, note.hint)
    for kind in kinds:
        for code, check in MESH_RULES[kind]:
            if wanted(code):
                if code not in mesh.faults:
                    mesh.faults[code] = [(code, finding) for finding in check(mesh)]
                yield from mesh.faults[code]


def _diagnose(context: BakeContext, faults: Iterable[CodedFinding]) -> list[Diagnostic]:
    """Return a diagnostic for each distinct fault. At the limit on faults, say so and run no more rules."""
    distinct: dict[CodedFinding, None] = {}
    for fault in faults:
        distinct[fault] = None
        if len(distinct) > limits.FAULTS.most:
            message = f"checking stops here, past the limit of {limits.FAULTS.most:,} {limits.FAULTS.what}"
            distinct["file-unreadable", Finding(fault[1].source, message, "fix these, and check again")] = (
                None
            )
            break
    return [context.settings.diagnose(code, finding) for code, finding in distinct]
