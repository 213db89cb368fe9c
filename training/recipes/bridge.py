"""The client of `patchjury rewards`: JSON Lines over a child process's standard streams."""

import contextlib
import json
import queue
import shutil
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from typing import IO, Any, Self

from recipes import RecipeError
from recipes.config import OptionalPath, Section
from recipes.files import CLONE, Row

PROTOCOL = 1
GRACE_SECONDS = 5


class BridgeError(RecipeError):
    """One request was refused. The bridge goes on serving."""


class BridgeStopped(RecipeError):
    """The bridge is gone, and its episodes with it."""


class BridgeSettings(Section):
    """Each key is the flag of `patchjury rewards` with that name."""

    repo: OptionalPath = None
    repos: OptionalPath = None
    commands: OptionalPath = None
    verifier: OptionalPath = None
    credit: OptionalPath = None
    model: str = ""
    endpoint: str = ""
    device: str = ""

    def command(self) -> list[str]:
        flags = [word for key, value in self if value for word in (f"--{key}", str(value))]
        return [*find_patchjury(), "rewards", *flags]


def find_patchjury() -> list[str]:
    built, node = CLONE / "dist" / "cli.js", shutil.which("node")
    if node and built.is_file():
        return [node, str(built)]
    if installed := shutil.which("patchjury"):
        return [installed]
    raise RecipeError(f"Cannot find patchjury. With Node on the PATH, run `npm install` in {CLONE}.")


class Bridge:
    """A thread serves each stream, so that no full pipe can block either side."""

    def __init__(self, command: Sequence[str]) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
        self._requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._diagnostics: deque[str] = deque(maxlen=20)
        self._asked = self._answered = 0
        self._threads = [
            threading.Thread(target=self._write, args=[self.process.stdin], daemon=True),
            threading.Thread(target=self._read, args=[self.process.stdout], daemon=True),
            threading.Thread(target=self._relay, args=[self.process.stderr], daemon=True),
        ]
        for thread in self._threads:
            thread.start()
        try:
            if (spoken := self.call("hello")["protocol"]) != PROTOCOL:
                raise RecipeError(f"patchjury speaks protocol {spoken}, and these recipes speak {PROTOCOL}")
        except BaseException:
            self.close()
            raise

    def call(self, method: str, /, **params: object) -> Any:  # noqa: ANN401
        return self.map(method, [params])[0]

    def map(self, method: str, requests: Iterable[Row]) -> list[Any]:
        """Sends every request before it reads a reply, so that the bridge works on them together."""
        asked = list(requests)
        replies = self.replies(method, asked)
        for params, reply in zip(asked, replies, strict=True):
            if "error" in reply:
                task = params.get("task")
                subject = f" for task {task.get('id')}" if isinstance(task, dict) else ""
                raise BridgeError(f"patchjury refused {method}{subject}: {reply['error']}")
        return [reply.get("result") for reply in replies]

    def replies(self, method: str, requests: Sequence[Row]) -> list[Row]:
        """As `map`, but gives each `{result}` or `{error}` as it came."""
        try:
            lines = [
                json.dumps({"id": number, "method": method, "params": params}, allow_nan=False) + "\n"
                for number, params in enumerate(requests, self._asked)
            ]
        except ValueError as error:
            raise BridgeError(f"A request for {method} holds NaN or infinity: {error}") from None
        self._asked += len(lines)
        for line in lines:
            self._requests.put(line.encode())
        return [self._next_reply() for _ in lines]

    def close(self) -> None:
        self._requests.put(b"")
        if self._answered < self._asked:
            self.process.terminate()
        for stop in (self.process.terminate, self.process.kill):
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(GRACE_SECONDS)
            stop()
        self.process.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _next_line(self) -> bytes:
        while True:
            # A child of a dead bridge may hold the pipe open, so the end of the stream is not enough.
            ended = self.process.poll() is not None
            try:
                return self._replies.get(timeout=0.5)
            except queue.Empty:
                if ended:
                    return b""

    def _next_reply(self) -> Row:
        line = self._next_line()
        if not line.endswith(b"\n"):
            self._threads[2].join(1)
            self.close()
            code = self.process.returncode
            raise self._stopped(f"was killed by signal {-code}" if code < 0 else f"ended with status {code}")
        with contextlib.suppress(ValueError):
            reply = json.loads(line)
            # A line that the bridge could not read at all is refused without an id.
            if isinstance(reply, dict) and (reply.get("id") == self._answered or "error" in reply):
                self._answered += 1
                return reply
        self.close()
        raise self._stopped(f"wrote something other than a reply: {line[:200]!r}")

    def _stopped(self, how: str) -> BridgeStopped:
        said = "".join(self._diagnostics).strip()
        return BridgeStopped(f"patchjury rewards {how}" + (f". It said:\n{said}" if said else ""))

    def _write(self, stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            while line := self._requests.get():
                stream.write(line)
                stream.flush()

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                self._replies.put(line)
        self._replies.put(b"")

    def _relay(self, stream: IO[bytes]) -> None:
        with stream:
            for line in stream:
                self._diagnostics.append(line.decode(errors="replace"))
                sys.stderr.write(self._diagnostics[-1])
