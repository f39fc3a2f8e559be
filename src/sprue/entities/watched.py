"""Finds the type of an attribute that a Model watches, and does not have itself."""

from collections.abc import Iterator

from sprue.entities.lua.closures import Closure
from sprue.entities.model_type import ModelType
from sprue.entities.object_type import ObjectType
from sprue.entities.registry import Registry

_COMPARISONS = ("==", "~=", "<", "<=", ">", ">=")


def known_types(registry: Registry, model: ModelType) -> dict[str, type]:
    """Return the type of every attribute in the tree, as a Model is likeliest to meet it.

    The Model's own attributes count first, then those of the Objects that use it or one of its descendants.
    """
    holders: list[ModelType | ObjectType] = [*registry.models.values(), *registry.objects.values()]
    holders += [*registry.users(model), model]
    return {path: found.type for holder in holders for path, found in holder.variables.items()}


def watched_types(registry: Registry, model: ModelType) -> dict[str, type]:
    """Return the type of each attribute that a Model watches.

    One that nothing in the tree has is typed by what its watches compare it with, or else is an integer.
    """
    known = known_types(registry, model) if model.watches else {}
    return {path: known.get(path) or _compared_type(registry, model, path) for path in model.watches}


def _compared_type(registry: Registry, model: ModelType, path: str) -> type:
    closures = (registry.closures.of(function, path) for function in model.watches[path])
    found = {kind for closure in closures if isinstance(closure, Closure) for kind in _compared(closure)}
    return str if str in found else float if float in found else int


def _compared(watch: Closure) -> Iterator[type]:
    """Yield the type of each string or float that a watch compares its value with."""
    outline, names = watch.script.outline, [parameter.name for parameter in watch.body.parameters[1:2]]
    for index in range(watch.body.first, watch.body.last):
        if outline.word(index) in names and outline.word(index + 1) in _COMPARISONS:
            other = outline.tokens[index + 2 + (outline.word(index + 2) == "-")]
            if other.kind == "string":
                yield str
            elif other.kind == "number" and "." in other.text:
                yield float
