"""The server's hold on a process that runs code: it watches from outside, and ends it."""

from __future__ import annotations

import contextlib
import os
import select
import signal
import socket
import tempfile
import time
import uuid
from typing import Hashable

from . import journal
from .channel import receive, send
from .child import serve
from .limits import LIMITS, Message
from .text import Printed
from .vitals import vitals_of

LOOK_EVERY = 0.1
# A process that waits for a core is not hanging, so the clock alone ends it only after this many limits.
PATIENCE = 15


class Worker:
    def __init__(self, pid: int, channel: socket.socket, output: int, guardian: int) -> None:
        self.pid, self.channel, self.output, self.guardian = pid, channel, output, guardian
        self.parent: Worker | None = None
        self.key: Hashable = ()
        self.journal = ""
        self.has_printed = False
        # A script may have changed what the next one would find.
        self.is_soiled = False
        self.ended_children: list[int] = []
        os.set_blocking(output, False)
        os.write(guardian, b"%d\n" % pid)

    @staticmethod
    def first(private: list[int], guardian: int) -> Worker:
        ours, theirs = socket.socketpair()
        reading, writing = os.pipe()
        pid = os.fork()
        if pid == 0:
            for descriptor in [*private, guardian, reading, writing, ours.detach()]:
                os.close(descriptor)
            serve(theirs)
        theirs.close()
        return Worker(pid, ours, reading, guardian)

    @property
    def is_setup(self) -> bool:
        return isinstance(self.key, tuple) and isinstance(self.key[-1], tuple)

    def fork(self, key: Hashable) -> Worker:
        ours, theirs = socket.socketpair()
        reading, writing = os.pipe()
        folder = os.path.join(tempfile.gettempdir(), f"{journal.PREFIX}{uuid.uuid4().hex}")
        request = {"do": "fork", "journal": folder, "reap": self.ended_children}
        send(self.channel, request, (theirs.fileno(), writing))
        theirs.close()
        os.close(writing)
        reply, _ = receive(self.channel)
        self.ended_children = reply["unreaped"]
        child = Worker(reply["pid"], ours, reading, self.guardian)
        child.parent, child.key, child.journal, child.has_printed = self, key, folder, self.has_printed
        return child

    def ask(self, request: Message) -> Message:
        try:
            send(self.channel, request)
            return receive(self.channel)[0]
        except (EOFError, OSError, ValueError):
            return {}

    def run(self, step: Message) -> Message:
        printed = Printed()
        try:
            send(self.channel, {"do": "run", **step})
            ends = self.wait(step["limitMs"] / 1000, printed)
            reply = {"outcome": {"ends": ends}} if ends else receive(self.channel)[0]
        except (EOFError, OSError, ValueError):
            reply = {"outcome": {"ends": self.cause_of_end()}}
        self.read_output(printed)
        return printed.added_to(reply)

    def wait(self, limit: float, printed: Printed) -> str | None:
        """Until there is a reply, or a reason to give up. The kernel counts the worker's own CPU time."""
        start = looked = time.monotonic()
        asleep = 0.0
        sources = [self.channel.fileno(), self.output]
        while True:
            ready = select.select(sources, [], [], LOOK_EVERY)[0]
            if sources[0] in ready:
                return None
            if ready and not self.read_output(printed):
                sources.pop()
            now = time.monotonic()
            if now - looked < LOOK_EVERY:
                continue
            is_busy, megabytes = vitals_of(self.pid)
            asleep += 0 if is_busy else min(now - looked, 2 * LOOK_EVERY)
            looked = now
            if megabytes > 2 * LIMITS["memoryMb"]:
                return "runs out of memory"
            if asleep > limit or now - start > PATIENCE * limit:
                return "hangs"

    def read_output(self, printed: Printed) -> bool:
        """Takes what the pipe holds now. False once it is closed."""
        try:
            chunk = os.read(self.output, 1 << 20)
        except BlockingIOError:
            return True
        printed.add(chunk)
        return bool(chunk)

    def cause_of_end(self) -> str:
        self.kill()
        status = self.parent.ask({"do": "wait", "pid": self.pid}).get("status") if self.parent else None
        if status is not None and os.WIFEXITED(status):
            return f"exits with {os.WEXITSTATUS(status)}"
        return "hangs" if status is not None and os.WTERMSIG(status) == signal.SIGPROF else "crashes"

    @property
    def has_written(self) -> bool:
        return os.path.exists(self.journal)

    def keep_files(self) -> None:
        journal.forget(self.journal)

    def kill(self) -> None:
        for end in (os.killpg, os.kill):
            with contextlib.suppress(OSError):
                end(self.pid, signal.SIGKILL)

    def end(self) -> None:
        """With all that it started, and the files as they were before it."""
        self.kill()
        os.write(self.guardian, b"%d\n" % self.pid)
        self.channel.close()
        os.close(self.output)
        if self.parent and self.has_written:
            self.parent.ask({"do": "wait", "pid": self.pid})
            journal.undo(self.journal)
        elif self.parent:
            self.parent.ended_children.append(self.pid)
