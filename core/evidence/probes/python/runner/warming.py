"""Finds what a script begins by loading, which a process can do once for all the scripts that begin alike."""

from __future__ import annotations

import ast
import functools
import os
import sys
from importlib.machinery import PathFinder

from .patchjury_probe import stages_of

STANDARD = [os.path.dirname(os.__file__), os.path.join(os.path.dirname(os.__file__), "lib-dynload")]
IMPORTS = (ast.Import, ast.ImportFrom)


@functools.lru_cache(maxsize=4096)
def parsed(code: str) -> ast.stmt | None:
    if not code.startswith(("import", "from", "inside")):
        return None
    try:
        body = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return body[0] if len(body) == 1 else None


def target_of(node: ast.AST | None) -> str | None:
    """The test that a call of `inside` names."""
    call = node.value if isinstance(node, ast.Expr) else None
    if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "inside" and call.args:
        target = getattr(call.args[0], "value", None)
        return target if isinstance(target, str) else None
    return None


def is_loading(code: str) -> bool:
    """These have a set-up's time wherever they stand."""
    return (
        isinstance(parsed(code), IMPORTS)
        or target_of(parsed(code)) is not None
        or code.startswith("django_app(")
    )


@functools.lru_cache(maxsize=None)
def is_standard(package: str) -> bool:
    known = package in sys.builtin_module_names or package == "patchjury_probe"
    return known or PathFinder.find_spec(package, STANDARD) is not None


def warming_steps(script: list[str]) -> list[tuple[str, int]]:
    """Each with the statement that it is for. Only what the script would load, and in its order."""
    steps: dict[str, int] = {}
    for index, code in enumerate(script):
        node = parsed(code)
        if isinstance(node, ast.Import):
            modules = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules = [node.module]
        else:
            target = target_of(node)
            for stage in stages_of(target) if target else []:
                steps.setdefault(stage, index)
            if code.startswith("django_app("):
                steps.setdefault("__import__('patchjury_probe').django_app()", index)
            break
        for module in modules:
            package = module.partition(".")[0]
            for name in [] if is_standard(package) else [package, module]:
                steps.setdefault(f"import {name}", index)
    return list(steps.items())
