"""Takes a script at a time, and reports each statement, up to one that does not come back."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from typing import Any

from . import bytecode, calls, journal, reach
from .limits import LIMITS, Message
from .repl import Repl
from .text import Printed
from .warming import is_loading, warming_steps

MARK = "@@patchjury "


class Line:
    """The connection to Patchjury, moved away from the descriptors that probes use."""

    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), encoding="utf-8")
        self.replies = os.fdopen(os.dup(1), "w", encoding="ascii")
        empty = os.open(os.devnull, os.O_RDONLY)
        os.dup2(empty, 0)
        os.close(empty)

    def receive(self) -> Any:
        text = self.requests.readline()
        return json.loads(text) if text else None

    def send(self, message: Message) -> None:
        self.replies.write(f"\n{MARK}{json.dumps(message)}\n")
        self.replies.flush()


def main() -> None:
    line = Line()
    settings = line.receive()
    LIMITS.update(settings["limits"])
    top = os.getcwd()
    source = os.path.join(top, "src")
    has_source = os.path.isdir(source) and not os.path.exists(os.path.join(source, "__init__.py"))
    sys.path[:0] = [top, source] if has_source else [top]
    sys.argv = ["probe.py"]
    if "commons" in settings:
        bytecode.share(settings["commons"]["folder"], settings["commons"]["isOurs"])
    reach.watch(settings["watched"])
    if settings.get("followsCalls"):
        calls.follow(top)
    if hasattr(os, "fork"):
        serve_by_forking(line)
    else:
        serve_once(line, settings["journal"])
    os._exit(0)


def steps_of(request: Message) -> list[Message]:
    steps: list[Message] = request["steps"]
    for index, step in enumerate(steps):
        usual = request["setupMs"] if index < request["shared"] else request["statementMs"]
        step.update(index=index, limitMs=LIMITS["setupMs"] if is_loading(step["code"]) else usual)
        step["observed"] = index >= request["shared"]
        if request.get("isRough") and step["observed"]:
            step.update(isRough=True, isFirst=index == request["shared"])
    return steps


def serve_by_forking(line: Line) -> None:
    from .pool import Pool
    from .worker import Worker

    def play(worker: Worker, steps: list[Message]) -> bool:
        for step in steps:
            line.send({"begins": step["index"], "waitMs": step["limitMs"] * 20})
            reply = worker.run(step)
            line.send({"step": step["index"], **reply})
            worker.is_soiled |= reply.get("soils", True) and step["observed"]
            if "ends" in reply["outcome"]:
                return False
        return True

    pool = Pool([line.requests.fileno(), line.replies.fileno()])
    line.send({"ready": "forks"})
    for request in iter(line.receive, None):
        steps, shared = steps_of(request), request["shared"]
        warming = warming_steps([step["code"] for step in steps])
        line.send({"waitMs": LIMITS["setupMs"] * 20})
        layer = pool.layer([(code, index < shared) for code, index in warming])
        pool.run(layer, steps[:shared], steps[shared:], play, bool(request.get("isRough")))
        line.send({"done": True})


def serve_once(line: Line, name: str) -> None:
    """Without fork, this process runs the script itself. Patchjury ends it on a hang, and starts another."""
    folder = os.path.join(tempfile.gettempdir(), name)
    journal.undo(folder)
    repl = Repl()
    line.send({"ready": "once"})
    request = line.receive()
    with tempfile.TemporaryFile(buffering=0) as output:
        for descriptor in (1, 2):
            os.dup2(output.fileno(), descriptor)
        journal.begin(folder)
        for step in steps_of(request):
            line.send({"begins": step["index"], "waitMs": step["limitMs"] * 3})
            reply = repl.run(step)
            printed = Printed()
            output.seek(0)
            for chunk in iter(lambda: output.read(1 << 16), b""):
                printed.add(chunk)
            output.seek(0)
            output.truncate()
            line.send({"step": step["index"], **printed.added_to(reply)})
            if "ends" in reply["outcome"]:
                break
    line.send({"done": True})
