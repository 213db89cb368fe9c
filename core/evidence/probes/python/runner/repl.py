"""Runs statements one after another in one namespace, and says what each did."""

from __future__ import annotations
import __future__

import ast
import contextlib
import inspect
import io
import linecache
import os
import random
import re
import sys
import types
import warnings
from typing import Any

from . import calls, reach
from .arguments import WATCH, Arguments
from .describe import describe, settled
from .limits import LIMITS, Message
from .names import ANY_NAME, bound_by, needed_by
from .record import Missed
from .reuse import database_state, may_leave_marks
from .text import steady

FUTURE_FLAGS = __future__.annotations.compiler_flag


class Repl:
    def __init__(self) -> None:
        # A real module, so that what a probe defines can be pickled.
        self.launcher, sys.modules["__main__"] = sys.modules["__main__"], types.ModuleType("__main__")
        self.names = vars(sys.modules["__main__"])
        self.names["__file__"] = os.path.abspath("probe.py")
        # By name: why the statement that should have bound it did not.
        self.unbound: dict[str, str] = {}
        self.flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.warned: set[str] = set()
        self.start: tuple[dict[str, Any], dict[str, str], int, Any] | None = None
        self.use_seed(0)
        sys.stdout, sys.stderr = unbuffered(1), unbuffered(2)
        warnings.simplefilter("always")
        warnings.showwarning = self.note_warning

    def run(self, step: Message) -> Message:
        reply: Message = {"outcome": {}}
        modules = len(sys.modules)
        self.warned.clear()
        if step.get("isFirst"):
            self.go_to_start()
        database = database_state() if step.get("isRough") else None
        if "seed" in step:
            self.use_seed(step["seed"])
        reach.take()
        tree = ast.Module([], [])
        try:
            if step.get("warming"):
                exec(step["code"], {})
            else:
                name = f"<statement {step['index'] + 1}>"
                linecache.cache[name] = (0, None, f"{step['code']}\n".splitlines(True), name)
                tree = compile(step["code"], name, "exec", self.flags | ast.PyCF_ONLY_AST, True)
                cause = self.unbound and self.cause_for(needed_by(tree))
                if "ended" in step:
                    self.fail(tree, f"{heading(step)} {step['ended']}")
                elif cause:
                    reply["outcome"] = {"notRun": cause}
                    self.fail(tree, cause)
                else:
                    with calls.noted_in(reply):
                        self.execute(tree, name, step["observed"], reply)
            self.seed_numpy()
        except SystemExit as error:
            if error.code is not None and not isinstance(error.code, int):
                print(error.code, file=sys.stderr)
            status = error.code if isinstance(error.code, int) else int(error.code is not None)
            reply["outcome"] = {"ends": f"exits with {status & 255}"}
        except MemoryError:
            reply["outcome"] = {"ends": "runs out of memory"}
        except BaseException as error:
            self.explain(error, tree, step, reply["outcome"])
        flush()
        reply.update(reached=reply.get("reached", reach.take()), loaded=len(sys.modules) != modules)
        if step.get("isRough"):
            reply["soils"] = may_leave_marks(tree, reply) or database_state() != database
        return reply

    def go_to_start(self) -> None:
        """Forgets the names of the scripts that ran here before."""
        self.start = self.start or (dict(self.names), dict(self.unbound), self.flags, random.getstate())
        names, unbound, self.flags, chance = self.start
        self.names.clear()
        self.names.update(names)
        self.unbound = dict(unbound)
        random.setstate(chance)

    def execute(self, tree: ast.Module, name: str, is_observed: bool, reply: Message) -> None:
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr) or ANY_NAME in bound_by(last):
            self.evaluate(tree, name, "exec")
            return
        if len(tree.body) > 1:
            self.evaluate(ast.Module(tree.body[:-1], []), name, "exec")
        arguments = Arguments()
        self.names[WATCH] = arguments.watch
        expression = ast.Expression(arguments.visit(last.value))
        try:
            # A set-up's values are drained too, since a question's script has it as plain statements.
            value = settled(self.evaluate(ast.fix_missing_locations(expression), name, "eval"))
            if is_observed or hasattr(value, "__next__") or hasattr(value, "__anext__"):
                reply["outcome"]["value"] = steady(describe(value, LIMITS["items"]))
        finally:
            changes = arguments.changes()
            reply["changed"] = bool(changes)
            changes += [f"warns {category}" for category in sorted(self.warned)]
            if changes:
                reply["outcome"]["changes"] = steady("; ".join(changes))

    def evaluate(self, tree: Any, name: str, mode: str) -> Any:
        code = compile(tree, name, mode, self.flags, True)
        self.flags |= code.co_flags & FUTURE_FLAGS
        value = eval(code, self.names)
        return settled(value) if code.co_flags & inspect.CO_COROUTINE else value

    def explain(self, error: BaseException, tree: ast.Module, step: Message, outcome: Message) -> None:
        message = ""
        with contextlib.suppress(Exception):
            message = steady(re.sub(r" \(<statement \d+>, line \d+\)$", "", str(error)))
        missing = isinstance(error, NameError) and re.match(r"name '(\w+)' is not defined", message)
        cause = missing and (self.cause_for({missing[1]}) or self.unbound.get(ANY_NAME))
        if isinstance(error, Missed):
            cause = message
            for name in bound_by(tree):
                self.names.pop(name, None)
        if cause:
            outcome.clear()
            outcome["notRun"] = cause
        else:
            outcome["raises"] = {"type": type(error).__name__, "message": message}
            summary = message.strip().partition("\n")[0][:200]
            cause = f"{heading(step)} raises {type(error).__name__}{summary and ': '}{summary}"
        self.fail(tree, cause)

    def cause_for(self, names: set[str]) -> str | None:
        return next(
            (why for name, why in self.unbound.items() if name in names and name not in self.names), None
        )

    def fail(self, tree: ast.Module, cause: str) -> None:
        for name in sorted(bound_by(tree) - self.names.keys()):
            self.unbound.setdefault(name, cause)

    def note_warning(self, message: object, category: type[Warning], *_: object, **__: object) -> None:
        """Not those of imports and of the collector, which depend on what ran before."""
        frame: types.FrameType | None = sys._getframe()
        while frame and frame.f_code.co_name != "_find_and_load":
            frame = frame.f_back
        if frame is None and not issubclass(category, (ResourceWarning, SyntaxWarning)):
            self.warned.add(category.__name__)

    def use_seed(self, seed: int) -> None:
        self.seed, self.has_seeded_numpy = seed, False
        random.seed(seed)
        self.seed_numpy()

    def seed_numpy(self) -> None:
        if not self.has_seeded_numpy and "numpy" in sys.modules:
            self.has_seeded_numpy = True
            with contextlib.suppress(AttributeError):
                sys.modules["numpy"].random.seed(self.seed)


def heading(step: Message) -> str:
    first, _, rest = step["code"].partition("\n")
    return f"`{first[:80]}{'…' if rest or len(first) > 80 else ''}`"


def unbuffered(descriptor: int) -> io.TextIOWrapper:
    """Keeps the order of what Python and C code write."""
    raw = io.FileIO(descriptor, "w", closefd=False)
    return io.TextIOWrapper(raw, encoding="utf-8", errors="backslashreplace", write_through=True)


def flush() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(Exception):
            stream.flush()  # type: ignore[union-attr]
