"""The global names that a statement binds and needs."""

from __future__ import annotations

import ast
from typing import Iterator

# What `import *` and `inside` bind.
ANY_NAME = "*"
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def walk(node: ast.AST, closed: tuple[type, ...]) -> Iterator[ast.AST]:
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if not isinstance(node, closed):
            pending.extend(ast.iter_child_nodes(node))


def bound_by(tree: ast.AST) -> set[str]:
    names = set()
    for node in walk(tree, (*FUNCTIONS, *COMPREHENSIONS, ast.ClassDef)):
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            names.add(node.name)
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "inside":
            names.add(ANY_NAME)
    return names


def needed_by(tree: ast.AST) -> set[str]:
    """At once. A name that a function needs shows as a `NameError` when it is called."""
    names = [node for node in walk(tree, FUNCTIONS) if isinstance(node, ast.Name)]
    stored = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    return {node.id for node in names} - stored - bound_by(tree)
