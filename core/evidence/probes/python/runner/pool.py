"""Keeps processes warm: one for each sequence of imports, and on those one for each set-up."""

from __future__ import annotations

import contextlib
import os
import signal
from collections import OrderedDict
from typing import Callable, Hashable, List

from .limits import LIMITS, Message
from .worker import Worker

MOST_WARM = 24
MOST_REUSED = 6
Play = Callable[[Worker, List[Message]], bool]


class Pool:
    def __init__(self, private: list[int]) -> None:
        self.root = Worker.first(private, start_guardian(private))
        self.warm: OrderedDict[Hashable, Worker] = OrderedDict()
        # By set-up: the worker that runs a search's scripts one after another.
        self.reused: OrderedDict[Hashable, Worker] = OrderedDict()
        self.unshared: set[Hashable] = set()
        # Imports that load nothing new.
        self.idle: set[Hashable] = set()

    def layer(self, steps: list[tuple[str, bool]]) -> Worker:
        """The process that has done most of these steps. With each comes whether it may print."""
        worker = self.root
        for code, may_print in steps:
            key = (worker.key, code)
            if key in self.idle:
                continue
            child = None if key in self.unshared else self.find(key) or self.load(worker, code)
            if key in self.idle:
                continue
            if child is None or (child.has_printed and not may_print):
                break
            worker = child
        return worker

    def run(
        self, layer: Worker, setup: list[Message], statements: list[Message], play: Play, is_rough: bool
    ) -> None:
        key = (layer.key, tuple((step["code"], step.get("ended")) for step in setup))
        worker = (self.reused.pop(key, None) if is_rough else None) or self.set_up(layer, key, setup, play)
        if worker is None:
            return
        if not play(worker, statements) or worker.is_soiled or worker.has_written:
            worker.end()
            return
        self.reused[key] = worker
        if len(self.reused) > MOST_REUSED:
            self.reused.popitem(last=False)[1].end()

    def set_up(self, layer: Worker, key: Hashable, setup: list[Message], play: Play) -> Worker | None:
        """A new worker that is past the set-up. None if a step of that did not come back."""
        parent = self.find(key) if setup else layer
        worker = (parent or layer).fork(key)
        if parent is not None:
            return worker
        if not play(worker, setup):
            worker.end()
            return None
        state = worker.ask({"do": "settle"})
        if not state.get("forkable") or state["wrote"]:
            # It holds a thread or a socket that the next set-up may need.
            worker.is_soiled = True
            return worker
        self.keep(worker)
        return worker.fork(key)

    def load(self, parent: Worker, code: str) -> Worker | None:
        worker = parent.fork((parent.key, code))
        reply = worker.run({"code": code, "warming": True, "limitMs": LIMITS["setupMs"]})
        outcome = reply["outcome"]
        is_idle = code.startswith("import") and reply.get("loaded") is False and "printed" not in outcome
        if not (is_idle or "ends" in outcome or "raises" in outcome) and worker.ask({"do": "settle"}).get(
            "forkable"
        ):
            worker.has_printed = "printed" in outcome
            self.keep(worker)
            return worker
        (self.idle if is_idle else self.unshared).add(worker.key)
        worker.end()
        return None

    def find(self, key: Hashable) -> Worker | None:
        if key in self.warm:
            self.warm.move_to_end(key)
        return self.warm.get(key)

    def keep(self, worker: Worker) -> None:
        worker.keep_files()
        self.warm[worker.key] = worker
        if len(self.warm) > MOST_WARM:
            # Set-ups go first, as imports cost more and serve more.
            setups = [key for key, one in self.warm.items() if one.is_setup and one is not worker]
            self.warm.pop(setups[0] if len(setups) > MOST_WARM // 3 else next(iter(self.warm))).end()


def start_guardian(private: list[int]) -> int:
    """Workers lead process groups of their own. It is told of each, and ends them when the server ends."""
    reading, writing = os.pipe()
    if os.fork():
        os.close(reading)
        return writing
    os.setpgid(0, 0)
    for descriptor in [1, 2, writing, *private]:
        os.close(descriptor)
    groups: set[int] = set()
    for line in os.fdopen(reading):
        groups ^= {int(line)}
    for group in groups:
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    os._exit(0)
