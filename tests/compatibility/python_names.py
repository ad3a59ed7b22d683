"""The public names of the Python package, and every way in which each can be called."""

import dataclasses
import inspect

SPECIAL = {"__init__", "__call__", "__enter__", "__exit__", "__aenter__", "__aexit__", "__iter__", "__next__",
           "__aiter__", "__anext__"}


def signature_facts(function):
    required = []
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"takes any {parameter.kind.description} arguments"
            continue
        if parameter.name == "self":
            continue
        if parameter.kind != parameter.KEYWORD_ONLY:
            yield f"takes {parameter.name} as argument {position}"
        if parameter.default is parameter.empty:
            required.append(parameter.name)
        if parameter.kind != parameter.POSITIONAL_ONLY:
            default = "" if parameter.default is parameter.empty else f", by default {parameter.default!r}"
            yield f"takes {parameter.name} by name{default}"
    yield f"requires ({', '.join(required)})"  # So that a new argument must have a default.


def class_facts(name, kind):
    for base in kind.__mro__[1:-1]:
        if base.__module__ == "builtins" or issubclass(base, Exception):
            yield name, f"is a {base.__name__}"
    if dataclasses.is_dataclass(kind):
        yield from ((name, f"has the field {field.name}") for field in dataclasses.fields(kind))
    for member, value in inspect.getmembers(kind):
        if member.startswith("_") and member not in SPECIAL:
            continue
        if inspect.isfunction(value):
            yield from ((f"{name}.{member}", fact) for fact in signature_facts(value))
        elif isinstance(value, property):
            yield name, f"has the property {member}"


def python_names(package, testing):
    facts = []
    for module in (package, testing):
        for name in module.__all__:
            facts.append((module.__name__, f"exports {name}"))
            if inspect.isclass(value := getattr(module, name)):
                facts += class_facts(name, value)
    return facts
