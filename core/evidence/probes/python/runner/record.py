"""Notes the real arguments of changed functions while a test runs, and gets them back in a later script."""

from __future__ import annotations

import ast
import contextlib
import functools
import inspect
import io
import json
import os
import sys
import tokenize
from types import FrameType, SimpleNamespace
from typing import Any, Callable, Iterator

from . import reach
from .written import Writer

MOST_CALLS = 60
LONGEST_NOTE = 1500

notes: list[dict[str, Any]] = []


class Arrived(BaseException):
    """Not an Exception, so that the code in between lets it through."""


class Missed(Exception):
    """A patch may do without a call, so this is no outcome. The text is `CALL_NOT_MADE` in script.ts."""

    def __str__(self) -> str:
        return "the call that it stops at is not made"


@functools.lru_cache(maxsize=None)
def place_of(target: str) -> tuple[str, str, range]:
    """The file, name and lines of `shop/cart.py::Cart.total`."""
    path, _, name = target.partition("::")
    with tokenize.open(path) as file:
        node: Any = ast.parse(file.read())
    for part in name.split("."):
        node = next((one for one in node.body if getattr(one, "name", None) == part), None)
        if node is None:
            raise LookupError(f"{path} does not define {name}")
    first = min(one.lineno for one in [node, *node.decorator_list])
    return os.path.realpath(path), node.name, range(first, node.lineno + 1)


@contextlib.contextmanager
def following(targets: list[str], on_call: Callable[[str, int, FrameType], Any]) -> Iterator[None]:
    places = {target: place_of(target) for target in targets}
    names = {name for _, name, _ in places.values()}
    # A generator's frame is entered again each time that it resumes.
    entered: dict[str, list[FrameType]] = {target: [] for target in targets}

    def trace(frame: FrameType, event: str, value: object) -> Any:
        code = frame.f_code
        if code.co_name not in names:
            return None
        for target, (path, name, lines) in places.items():
            frames = entered[target]
            if name != code.co_name or code.co_firstlineno not in lines or len(frames) >= MOST_CALLS:
                continue
            if frame not in frames and os.path.realpath(code.co_filename) == path:
                frames.append(frame)
                return on_call(target, len(frames), frame)
        return None

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        yield
    finally:
        sys.settrace(before)


@contextlib.contextmanager
def stop_at(target: str, call: int = 1) -> Iterator[SimpleNamespace]:
    """Runs its body until `shop/cart.py::Cart.total` is called, and gives that call's arguments by name."""
    arguments = SimpleNamespace()

    def stop(_: str, number: int, frame: FrameType) -> None:
        if number == call:
            vars(arguments).update(frame.f_locals)
            raise Arrived

    # What the body prints, or how it fails, on the way is no part of the call.
    with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
        try:
            with following([target], stop):
                yield arguments
        except Arrived:
            return
    raise Missed


@contextlib.contextmanager
def recording(targets: list[str], statement: int, names: dict[str, Any]) -> Iterator[None]:
    """Notes each call that reaches a watched line. `names` are the script's own."""

    def note(target: str, number: int, frame: FrameType) -> Any:
        entry = {"target": target, "statement": statement, "call": number}
        try:
            entry.update(written_call(frame, "." in target.partition("::")[2], Writer(names)))
        except Exception:
            return None
        outer = dict(reach.marks)
        reach.marks.clear()

        def leave(frame: FrameType, event: str, value: object) -> Any:
            if event != "return":
                return leave
            if reach.marks:
                notes.append({**entry, "lines": hash(tuple(sorted(reach.marks)))})
            reach.marks.update(outer)
            frame.f_trace = None
            return None

        frame.f_trace_lines = False
        return leave

    def exists(target: str) -> bool:
        with contextlib.suppress(LookupError, OSError, AttributeError):
            return bool(place_of(target))
        return False

    with following(list(filter(exists, targets)), note):
        yield


def written_call(frame: FrameType, is_member: bool, writer: Writer) -> dict[str, Any]:
    """As code. What cannot be written is taken from `call`, which `stop_at` gives."""
    code = frame.f_code
    names, rest, options, values = inspect.getargvalues(frame)
    positional, name = names[: code.co_argcount], code.co_name
    has_receiver = is_member and positional[:1] in (["self"], ["cls"])
    if is_member and not has_receiver:
        raise LookupError("a static method has no receiver to call it on")
    receiver = positional.pop(0) if has_receiver else None
    owner = values[receiver] if receiver else None
    kind = owner if receiver == "cls" else type(owner)
    member: Any = inspect.getattr_static(kind, name, None) if receiver else frame.f_globals.get(name)
    defaults = getattr(inspect.unwrap(getattr(member, "__func__", member)), "__defaults__", None) or ()
    optional = dict(zip(reversed(positional), reversed(defaults)))

    def text(parameter: str) -> str:
        return writer.write(values[parameter], f"call.{parameter}")

    extra = values[rest] if rest else ()
    arguments = [text(one) for one in positional if extra or one not in optional]
    arguments += [writer.write(one, f"call.{rest}[{at}]") for at, one in enumerate(extra)]
    given = [one for one in positional if not extra and one in optional and values[one] is not optional[one]]
    arguments += [f"{one}={text(one)}" for one in given + names[code.co_argcount :]]
    for key, one in (values[options] if options else {}).items():
        arguments.append(f"{key}={writer.write(one, f'call.{options}[{key!r}]')}")

    if receiver is None:
        callee = writer.imported(frame.f_globals["__name__"], name)
    elif name in ("__init__", "__new__"):
        callee = writer.write(kind, "call.cls" if receiver == "cls" else "type(call.self)")
    else:
        callee = writer.write(owner, f"call.{receiver}")
        callee = f"{callee if callee.replace('.', '').isidentifier() else f'({callee})'}.{name}"
    is_property = receiver and not callable(member) and not isinstance(member, (classmethod, staticmethod))
    written = callee if is_property else f"{callee}({', '.join(arguments)})"
    return {
        "code": written,
        "imports": sorted(writer.imports),
        "isLive": writer.is_live,
        "isBound": writer.is_bound,
    }


def print_note() -> None:
    """The best that is left: one that takes a new way through the code, then one that is direct."""
    fresh = [one for one in notes if not one.get("shown") and len(json.dumps(one)) < LONGEST_NOTE]
    shown = [one for one in notes if one.get("shown")]

    def cost(one: dict[str, Any]) -> tuple[int, int, bool, int]:
        twins = [other for other in shown if other["target"] == one["target"]]
        same = sum(other["code"] == one["code"] for other in twins)
        return (
            sum(other["lines"] == one["lines"] for other in twins) + 2 * same,
            len(twins),
            one["isLive"],
            one["call"],
        )

    if fresh:
        best = min(fresh, key=cost)
        print(json.dumps(best))
        best["shown"] = True
