"""Does what comes before a test's body: the set-up of its module, class and self, and its decorators."""

from __future__ import annotations

import contextlib
import inspect
import unittest
from types import ModuleType
from typing import Any

from .describe import settled
from .inside_pytest import Collection
from .layout import Layout

# Never closed: the script's process ends inside the test.
entered = contextlib.ExitStack()


def enter(
    module: ModuleType, collection: Collection | None, names: list[str], layout: Layout
) -> dict[str, Any]:
    """Returns the body's arguments."""
    if not names:
        return {}
    owner: Any = None
    test: Any = module
    for name in names:
        owner, test = test, getattr(test, name.partition("[")[0], None)
        if test is None:
            raise LookupError(f"{layout.module} has no test {'::'.join(names)}")
    if inspect.isclass(test):
        owner, test = test, None
    kind = runnable(owner, module) if inspect.isclass(owner) else None
    method = names[-1].partition("[")[0] if test else None
    if kind is not None and kind is not owner:
        names = [kind.__name__, *names[-1:] * bool(test)]

    item = collection.set_up(names) if collection else None
    if item is None:
        call(module, ("setUpModule", "setup_module"), module)
        call(kind, ("setUpClass", "setup_class"), kind)
    instance = getattr(item, "_testcase", None) or getattr(item, "instance", None)
    if kind and issubclass(kind, unittest.TestCase):
        instance = instance or kind(method or "run")
        if not getattr(kind, "_pre_setup_ran_eagerly", False):
            call(instance, ("_pre_setup",))
        call(instance, ("setUp",))
        call(instance, ("asyncSetUp",))
    elif item is None:
        instance = kind() if kind else None
        call(instance or module, ("setup_method",) if kind else ("setup_function",), test)

    arguments = dict(item.funcargs) if item else {}
    if test:
        parameters = list(inspect.signature(test).parameters.values())[int(kind is not None) :]
        arguments = {one.name: arguments[one.name] for one in parameters if one.name in arguments}
        positional, named = enter_decorators(test)
        arguments.update(named)
        arguments.update(zip([one.name for one in parameters if one.name not in arguments], positional))
        for one in (one for one in parameters if one.name not in arguments):
            if one.default is not one.empty:
                arguments[one.name] = one.default
            elif collection and collection.problem:
                raise RuntimeError(f"pytest cannot collect {layout.module}: {collection.problem}")
    return {**arguments, "self": instance} if kind else arguments


def runnable(kind: type, module: ModuleType) -> type:
    """A mixin's tests run in the first test case that has it."""
    if issubclass(kind, unittest.TestCase) or kind.__name__.startswith("Test"):
        return kind
    heirs = [one for one in vars(module).values() if inspect.isclass(one) and issubclass(one, kind)]
    return next(
        (one for one in heirs if issubclass(one, unittest.TestCase) or one.__name__.startswith("Test")), kind
    )


def call(owner: object, names: tuple[str, ...], argument: object = None) -> None:
    function = next((getattr(owner, name) for name in names if hasattr(owner, name)), None)
    if function:
        settled(function(argument) if inspect.signature(function).parameters else function())


def enter_decorators(function: Any) -> tuple[list[Any], dict[str, Any]]:
    """Those that are context managers, as `mock.patch` is. Returns what they pass."""
    positional: list[Any] = []
    named: dict[str, Any] = {}
    for patch in getattr(function, "patchings", []):
        made = entered.enter_context(patch)
        if patch.attribute_name is not None:
            named.update(made)
        elif repr(patch.new) == "sentinel.DEFAULT":
            positional.append(made)
    while hasattr(function, "__wrapped__"):
        decorator: Any = None
        if inspect.isfunction(function):
            decorator = inspect.getclosurevars(function).nonlocals.get("self")
        if hasattr(decorator, "__enter__"):
            made = entered.enter_context(getattr(decorator, "_recreate_cm", lambda one=decorator: one)())
            if getattr(decorator, "kwarg_name", None):
                named[decorator.kwarg_name] = made
        function = function.__wrapped__
    return positional, named
