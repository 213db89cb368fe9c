"""Sees what a statement's calls do to their arguments."""

from __future__ import annotations

import ast
import contextlib

from .describe import describe
from .names import COMPREHENSIONS

WATCH = "__patchjury_watch__"
DISPLAYS = (ast.List, ast.Dict, ast.Set, ast.Tuple, ast.ListComp, ast.DictComp, ast.SetComp)


class Arguments(ast.NodeTransformer):
    def __init__(self) -> None:
        self.watched: dict[int, tuple[str, object, str]] = {}

    def visit(self, node: ast.AST) -> ast.expr:
        if not isinstance(node, (ast.Lambda, *COMPREHENSIONS)):
            self.generic_visit(node)
        if isinstance(node, ast.Call):
            node.args = [self.wrapped(argument) for argument in node.args]
            for keyword in node.keywords:
                keyword.value = self.wrapped(keyword.value)
        return node  # type: ignore[return-value]

    def wrapped(self, node: ast.expr) -> ast.expr:
        name = dotted(node)
        is_container = isinstance(node, ast.Call) and dotted(node.func) in (
            "list",
            "dict",
            "set",
            "bytearray",
        )
        if not (name or is_container or isinstance(node, DISPLAYS)):
            return node
        return ast.copy_location(ast.Call(ast.Name(WATCH, ast.Load()), [ast.Constant(name), node], []), node)

    def watch(self, name: str, value: object) -> object:
        # What is hashed by its value does not change.
        is_constant = type(value).__hash__ not in (None, object.__hash__) and not hasattr(
            type(value), "_meta"
        )
        if id(value) not in self.watched and (type(value) is tuple or not is_constant):
            with contextlib.suppress(Exception):
                self.watched[id(value)] = (name, value, describe(value, 0))
        return value

    def changes(self) -> list[str]:
        changes = []
        for name, value, before in self.watched.values():
            with contextlib.suppress(Exception):
                after = describe(value, 0)
                if after != before:
                    changes.append(f"{name or before} becomes {after}")
        return changes


def dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute) and dotted(node.value):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""
