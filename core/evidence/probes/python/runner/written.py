"""Writes a value as the code that makes it again."""

from __future__ import annotations

import ast
import builtins
import inspect
import math
import sys
from typing import Any

LONGEST = 200
MOST_ITEMS = 20


class Writer:
    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.imports: set[str] = set()
        # Whether the code needs an object of the running test, and whether it needs a name of the script.
        self.is_live = False
        self.is_bound = False

    def write(self, value: object, otherwise: str) -> str:
        imports, is_bound = set(self.imports), self.is_bound
        try:
            code = self.code_for(value, 0)
            if len(code) <= LONGEST:
                return code
        except Exception:
            pass
        self.imports, self.is_bound, self.is_live = imports, is_bound, True
        return otherwise

    def imported(self, module: str, name: str) -> str:
        """From the shortest module that offers it."""
        top = name.partition(".")[0]
        value = getattr(sys.modules[module], top)
        parts = module.split(".")
        packages = (".".join(parts[: count + 1]) for count in range(len(parts)))
        public = next(one for one in packages if getattr(sys.modules.get(one), top, None) is value)
        if "<" in name or self.names.get(top, value) is not value:
            raise LookupError(f"{name} cannot be imported")
        if module == "__main__" or any(part.startswith("test") for part in parts) or self.is_of_tests(module):
            self.is_bound = True
        if module not in ("builtins", "__main__"):
            self.imports.add(f"from {public} import {top}")
        return name

    def is_of_tests(self, module: str) -> bool:
        path = getattr(sys.modules[module], "__file__", None) or ""
        return "/tests/" in path.replace("\\", "/")

    def code_for(self, value: Any, depth: int) -> str:
        kind = type(value)
        if value is None or kind in (bool, int, str, bytes) or (kind is float and math.isfinite(value)):
            return repr(value)
        if kind in (list, tuple, dict) and len(value) <= MOST_ITEMS and depth < 4:
            items = [self.code_for(one, depth + 1) for one in value]
            if kind is dict:
                pairs = (f"{key}: {self.code_for(one, depth + 1)}" for key, one in zip(items, value.values()))
                return "{" + ", ".join(pairs) + "}"
            return (
                f"[{', '.join(items)}]" if kind is list else f"({', '.join(items)}{',' * (len(items) == 1)})"
            )
        if isinstance(value, type):
            return self.imported(value.__module__, value.__qualname__)
        # Showing what is lazy, such as a query, would run it.
        if inspect.getattr_static(kind, "__eq__") is object.__eq__ or hasattr(kind, "__next__"):
            raise LookupError("it equals nothing but itself")
        return self.shown(value)

    def shown(self, value: object) -> str:
        """Its repr, if that gives an equal value of the same type."""
        code, home = repr(value), type(value).__module__
        tree = ast.parse(code if len(code) <= LONGEST else "", mode="eval")
        scope: dict[str, Any] = {}
        for name in {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}:
            module = next(
                (one for one in (home, home.partition(".")[0]) if hasattr(sys.modules[one], name)), None
            )
            if name == home and name not in self.names:
                scope[name] = sys.modules[home]
                self.imports.add(f"import {name}")
            elif module and self.names.get(name, getattr(sys.modules[module], name)) is getattr(
                sys.modules[module], name
            ):
                scope[name] = getattr(sys.modules[module], self.imported(module, name))
            elif name in self.names:
                scope[name], self.is_bound = self.names[name], True
            elif not hasattr(builtins, name):
                raise LookupError(f"nothing is called {name}")
        twin = eval(compile(tree, "<repr>", "eval"), scope)
        if type(twin) is not type(value) or (twin == value) is not True:
            raise LookupError("its repr makes something else")
        return code
