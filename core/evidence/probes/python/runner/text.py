"""Makes a text the same in every process and checkout, and short enough to keep."""

from __future__ import annotations

import hashlib
import os
import re
import tempfile

from .limits import LIMITS, Message

TOP = os.getcwd()
TEMPORARY = re.compile(
    re.escape(tempfile.gettempdir()) + r"[/\\]+[\w.-]*?[a-z\d_]{8}(?![a-z\d_])([/\\]+tmp[a-z\d_]{8})*"
)
ADDRESS = re.compile(r" at 0x[\da-fA-F]{6,}| id='\d{8,}'")


def steady(text: str, rest: bytes = b"") -> str:
    """`rest` stands for what came after the text and was not kept."""
    text = TEMPORARY.sub("<temporary>", ADDRESS.sub("", text).replace(TOP + os.sep, "").replace(TOP, "."))
    data = text.encode("utf-8", "backslashreplace")
    if len(text) <= LIMITS["textLength"] and not rest:
        return data.decode()
    ending = f"… #{hashlib.sha256(data + rest).hexdigest()[:8]}"
    return data.decode()[: LIMITS["textLength"] - len(ending)] + ending


class Printed:
    """What one statement wrote, in bounded memory."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.rest = hashlib.sha256()

    def add(self, chunk: bytes) -> None:
        room = LIMITS["fileBytes"] - len(self.kept)
        self.kept += chunk[:room]
        self.rest.update(chunk[room:])

    def added_to(self, reply: Message) -> Message:
        outcome = reply["outcome"]
        # How far a statement got before it was stopped is chance.
        if self.kept and outcome.get("ends", "exits").startswith("exits"):
            text = self.kept.decode("utf-8", "backslashreplace").replace(os.linesep, "\n")
            is_cut = len(self.kept) == LIMITS["fileBytes"]
            outcome["printed"] = steady(text, self.rest.digest() if is_cut else b"")
        if outcome.get("value") == "None" and ("printed" in outcome or reply.get("changed")):
            del outcome["value"]
        return reply
