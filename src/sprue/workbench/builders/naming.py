"""Asks what must be asked before a Model or an Object is renamed or deleted."""

from collections.abc import Iterator, Mapping

from sprue.entities.model_type import ModelType
from sprue.entities.registry import Registry
from sprue.entities.writer import Kind
from sprue.workbench.actions import Question
from sprue.workbench.builders.questions import Answers, ask
from sprue.workspace import lua_names
from sprue.workspace.workspace import Workspace


def rename(
    workspace: Workspace, kind: Kind, old: str, new: str, answers: Answers
) -> Mapping[str, bytes | None]:
    """Return the files that a rename changes. Ask first if it leaves a use of the old name."""
    files, loose_ends = lua_names.renamed(workspace, kind, old, new)
    if loose_ends:
        text = f"These places cannot be rewritten. Change those that mean {kind} {old} by hand."
        ask(answers, f"Rename {old} to {new}?", text, ["Rename anyway"], loose_ends, ["Rename anyway"])
    return files


def delete(workspace: Workspace, kind: Kind, name: str, answers: Answers) -> Mapping[str, bytes | None]:
    """Return the files that a delete changes. Refuse a Model in use, and ask about lesser references."""
    registry = workspace.registry
    if kind == "Model" and (users := list(_users(registry, registry.models[name]))):
        text = "These cannot do without it. Give them another Model, or delete them, first."
        raise Question(f"Model {name} is in use", text, [], users)
    files, loose_ends = lua_names.deleted(workspace, kind, name)
    forks = [fork.name for fork in registry.objects.values() if kind == "Object" and fork.forked_from == name]
    if forks or loose_ends:
        text = "Its forks are copies, and stay as they are but for `forked_from`." if forks else ""
        text += " The places that still name it may fail." if loose_ends else ""
        items = [*(f"Object {fork} is a fork of it" for fork in forks), *loose_ends]
        ask(answers, f"Delete {kind} {name}?", text.strip(), ["Delete"], items, ["Delete"])
    return files


def _users(registry: Registry, model: ModelType) -> Iterator[str]:
    yield from (
        f"Model {child.name} inherits from it" for child in registry.family(model) if child.parent is model
    )
    for user in registry.users(model):
        if parts := [part.name for part in user.parts.values() if part.model is model]:
            yield f"Object {user.name} has it as {', '.join(parts)}"
