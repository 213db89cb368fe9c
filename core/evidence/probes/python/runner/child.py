"""The inside of a worker: it runs statements, and forks copies of itself, as the server asks."""

from __future__ import annotations

import contextlib
import errno
import fcntl
import gc
import mmap
import os
import random
import resource
import signal
import socket
import stat
import sys
import threading
from os import _exit, fork, getpid, waitpid
from typing import Any, NoReturn

from . import journal
from .channel import receive, send
from .describe import current_loop
from .limits import LIMITS, Message
from .repl import Repl

MOST_FORKS = 100


class Child:
    def __init__(self, channel: socket.socket) -> None:
        self.channel = channel
        self.repl = Repl()
        self.inherited = open_descriptors() - {channel.fileno()}
        self.positions: dict[int, int] = {}
        self.forks = mmap.mmap(-1, 1)
        os.setpgid(0, 0)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # A process that a probe forks must not answer for it, or hide its end.
        os.register_at_fork(after_in_child=lambda: self.channel.close())
        os.fork = self.counted_fork

    def counted_fork(self) -> int:
        if self.forks[0] >= MOST_FORKS:
            raise BlockingIOError(errno.EAGAIN, f"a statement may fork {MOST_FORKS} times")
        self.forks[0] += 1
        return fork()

    def run(self, step: Message) -> Message:
        pid = getpid()
        self.forks[0] = 0
        # With no handler the kernel ends the process, whatever it is doing.
        signal.signal(signal.SIGPROF, signal.SIG_DFL)
        signal.setitimer(signal.ITIMER_PROF, step["limitMs"] / 1000)
        reply = self.repl.run(step)
        if getpid() != pid:
            _exit(0)
        signal.setitimer(signal.ITIMER_PROF, 0)
        return reply

    def fork(self, request: Message, descriptors: list[int]) -> Message | None:
        unreaped = [pid for pid in request["reap"] if wait_for(pid, os.WNOHANG) is None]
        chance, loop = random.getstate(), current_loop()
        pid = fork()
        with contextlib.suppress(OSError):
            os.setpgid(pid, pid)
        if pid:
            for descriptor in descriptors:
                os.close(descriptor)
            return {"pid": pid, "unreaped": unreaped}
        random.setstate(chance)
        self.channel = socket.socket(fileno=descriptors[0])
        self.channel.set_inheritable(False)
        self.channel.setblocking(True)
        os.dup2(descriptors[1], 1)
        os.dup2(descriptors[1], 2)
        os.close(descriptors[1])
        if descriptors_of_idle(loop):
            renew(loop)
        for descriptor, position in self.positions.items():
            os.lseek(descriptor, position, os.SEEK_SET)
        self.forks = mmap.mmap(-1, 1)
        limit_memory()
        journal.begin(request["journal"])
        return None

    def settle(self) -> Message:
        """Says whether copies of this process would each find it as it is now."""
        forkable, wrote = threading.active_count() == 1, journal.has_shared_changes()
        self.positions = {}
        harmless = self.inherited | descriptors_of_idle(current_loop()) | {self.channel.fileno()}
        for descriptor in open_descriptors() - harmless:
            with contextlib.suppress(OSError):
                status = os.fstat(descriptor)
                if stat.S_ISREG(status.st_mode):
                    self.positions[descriptor] = os.lseek(descriptor, 0, os.SEEK_CUR)
                    wrote |= fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
                elif not stat.S_ISCHR(status.st_mode) and not os.path.sameopenfile(descriptor, 1):
                    forkable = False
        # A collection in a copy would touch, and so copy, every page.
        gc.freeze()
        return {"forkable": forkable, "wrote": wrote}


def open_descriptors() -> set[int]:
    descriptors = set()
    for descriptor in map(int, os.listdir("/dev/fd")):
        with contextlib.suppress(OSError):  # That of the listing itself.
            os.fstat(descriptor)
            descriptors.add(descriptor)
    return descriptors


def descriptors_of_idle(loop: Any) -> set[int]:
    """Some libraries make an event loop only to see that none is running."""
    with contextlib.suppress(AttributeError):
        if len(loop._selector.get_map()) == 1:
            return {loop._selector.fileno(), loop._ssock.fileno(), loop._csock.fileno()}
    return set()


def renew(loop: Any) -> None:
    """A copy must not share the kernel's side of the loop."""
    loop._selector = type(loop._selector)()
    loop._make_self_pipe()
    sys.modules["asyncio"].set_event_loop(loop)


def wait_for(pid: int, flags: int = 0) -> int | None:
    try:
        ended, status = waitpid(pid, flags)
    except ChildProcessError:
        return signal.SIGKILL
    return status if ended else None


def limit_memory() -> None:
    """On top of what is loaded already. Where the kernel does not enforce it, the server's watch does."""
    with contextlib.suppress(OSError, ValueError), open("/proc/self/statm", "rb") as file:
        held = int(file.read().split()[5]) * mmap.PAGESIZE
        hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
        resource.setrlimit(resource.RLIMIT_DATA, (held + LIMITS["memoryMb"] * 2**20, hard))


def serve(channel: socket.socket) -> NoReturn:
    """A copy goes on in this same loop, so the stack is as deep in every worker."""
    try:
        child = Child(channel)
        while True:
            request, descriptors = receive(child.channel)
            if request["do"] == "fork":
                reply = child.fork(request, descriptors)
            elif request["do"] == "wait":
                reply = {"status": wait_for(request["pid"])}
            else:
                reply = child.run(request) if request["do"] == "run" else child.settle()
            if reply is not None:
                send(child.channel, reply)
    except EOFError:
        pass
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os.kill(getpid(), signal.SIGKILL)
        _exit(1)
