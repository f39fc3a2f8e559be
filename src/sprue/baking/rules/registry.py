"""Decorators that declare rules. A rule's code is a row of the rule table, which gives its severity."""

from collections.abc import Callable, Iterable
from typing import Literal, TypeVar

from sprue.baking.resolved import ResolvedDescription
from sprue.baking.source_mesh import SourceMesh
from sprue.core.diagnostics import Finding
from sprue.model import Link

MeshUse = Literal["file", "skeleton", "clips", "surface"]
"""What a mesh is used for: anything at all, its hierarchy, its clips, or its own textures."""

ModelCheck = Callable[[ResolvedDescription], Iterable[Finding]]
LinkCheck = Callable[[ResolvedDescription, Link], Iterable[Finding]]
MeshCheck = Callable[[SourceMesh], Iterable[Finding]]
Check = TypeVar("Check")

MODEL_RULES: list[tuple[str, ModelCheck]] = []
LINK_RULES: list[tuple[str, LinkCheck]] = []
MESH_RULES: dict[MeshUse, list[tuple[str, MeshCheck]]] = {
    "file": [],
    "skeleton": [],
    "clips": [],
    "surface": [],
}


def rule(code: str) -> Callable[[ModelCheck], ModelCheck]:
    """Declare a rule about a description."""
    return _adder(MODEL_RULES, code)


def link_rule(code: str) -> Callable[[LinkCheck], LinkCheck]:
    """Declare a rule about the modifiers of a link. It is not run on particle links."""
    return _adder(LINK_RULES, code)


def mesh_rule(code: str, use: MeshUse = "file") -> Callable[[MeshCheck], MeshCheck]:
    """Declare a rule about each mesh file that has this use."""
    return _adder(MESH_RULES[use], code)


def _adder(rules: list[tuple[str, Check]], code: str) -> Callable[[Check], Check]:
    def add(check: Check) -> Check:
        rules.append((code, check))
        return check

    return add
