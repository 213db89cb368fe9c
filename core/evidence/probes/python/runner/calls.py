"""Notes which of the project's functions a statement calls, and where it fails. Imports do not count."""

from __future__ import annotations

import contextlib
import inspect
import os
import sys
import traceback
from types import CodeType, FrameType
from typing import Any, Iterator

from .limits import Message

top: str | None = None


def follow(folder: str) -> None:
    global top
    top = os.path.join(os.path.realpath(folder), "")


@contextlib.contextmanager
def noted_in(reply: Message) -> Iterator[None]:
    if top is None:
        yield
        return
    # Code objects are equal if their text is, whichever file they are from.
    called: dict[int, CodeType] = {}
    importing = 0

    def on_call(frame: FrameType, *_: object) -> Any:
        nonlocal importing
        code = frame.f_code
        if code.co_name == "<module>" and not code.co_filename.startswith("<"):
            importing += 1
            frame.f_trace_lines = False
            return in_module
        if not importing and code.co_flags & inspect.CO_NEWLOCALS:
            called[id(code)] = code
        return None

    def in_module(_: FrameType, event: str, __: object) -> Any:
        nonlocal importing
        importing -= event == "return"
        return in_module

    sys.settrace(on_call)
    try:
        yield
    except Exception as error:
        stack = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        reply["failedAt"] = in_project(stack[::-1])
        raise
    finally:
        sys.settrace(None)
        reply["reached"] = in_project([(code.co_filename, code.co_firstlineno) for code in called.values()])


def in_project(places: list[tuple[str, int]]) -> list[str]:
    real = {name: os.path.realpath(name) for name, _ in places if not name.startswith("<")}
    own = {name: path[len(top) :] for name, path in real.items() if top and path.startswith(top)}
    return list({f"{own[name].replace(os.sep, '/')}:{line}": 0 for name, line in places if name in own})
