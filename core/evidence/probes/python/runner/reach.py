"""Notes which watched lines run. Marks are compiled into those files, so other code keeps its speed."""

from __future__ import annotations

import ast
import builtins
import os
import re
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any, Iterator

MARKS = "__patchjury_reached__"
# Such compilers read a function's bytecode, and would refuse a mark.
COMPILED = re.compile(rb"\bnumba\b|@[\w.]*jit\b")

marks: dict[tuple[str, ...], bool] = {}
is_known = True


def watch(watched: dict[str, list[int]]) -> None:
    places = {os.path.realpath(path): path for path in watched if path.endswith(".py")}
    names = {os.path.basename(path) for path in places}
    usual = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, fullname: str) -> CodeType | None:
        global is_known
        path = os.path.basename(loader.path) in names and places.get(os.path.realpath(loader.path))
        if not path:
            return usual(loader, fullname)
        source = loader.get_data(loader.path)
        if COMPILED.search(source):
            is_known = False
            return usual(loader, fullname)
        tree = ast.parse(source, loader.path)
        mark(tree, path, watched[path])
        return compile(tree, loader.path, "exec", dont_inherit=True)

    setattr(builtins, MARKS, marks)
    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


def take() -> list[str] | None:
    reached = [line for lines in list(marks) for line in lines]
    marks.clear()
    return reached if is_known else None


def blocks_of(node: Any) -> Iterator[list[Any]]:
    """In the order of the source."""
    for field in ("body", "handlers", "cases", "orelse", "finalbody"):
        block = getattr(node, field, None)
        if block and field in ("handlers", "cases"):
            yield from (clause.body for clause in block)
        elif block:
            yield block


def mark(node: Any, path: str, lines: list[int]) -> None:
    """A line counts with the statement that holds it, or, as `else:` does, with the next in its block."""
    for block in blocks_of(node):
        carried: list[int] = []
        for statement in list(block):
            own = [line for line in lines if line <= statement.end_lineno]
            lines = [line for line in lines if line > statement.end_lineno]
            inner = next(blocks_of(statement), None)
            if inner and own:
                # A changed signature matters when the function is called.
                is_function = isinstance(statement, (ast.FunctionDef, ast.AsyncFunctionDef))
                first = 0 if is_function else max(inner[0].lineno, statement.lineno + 1)
                mark(statement, path, [line for line in own if line >= first])
                own = [line for line in own if line < first]
            carried += own
            is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
            if carried and not is_text and getattr(statement, "module", "") != "__future__":
                note = ast.parse(f"{MARKS}[{tuple(f'{path}:{line}' for line in carried)!r}] = True").body[0]
                for part in ast.walk(note):
                    ast.copy_location(part, statement)
                block.insert(block.index(statement), note)
                carried = []
