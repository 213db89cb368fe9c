"""Compiles a project's modules once for all checkouts. The base keeps them, and the candidates only read."""

from __future__ import annotations

import contextlib
import marshal
import os
from hashlib import sha256
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from types import CodeType
from typing import Any


def share(folder: str, is_ours: bool) -> None:
    top, usual = os.getcwd() + os.sep, SourceFileLoader.source_to_code
    # A folder that the journal of changed files passes over.
    folder = os.path.join(folder, "__pycache__")

    def source_to_code(loader: SourceFileLoader, data: Any, path: Any, **options: Any) -> CodeType:
        if not (isinstance(data, bytes) and isinstance(path, str) and path.startswith(top)) or options:
            return usual(loader, data, path, **options)
        file = os.path.join(folder, sha256(MAGIC_NUMBER + os.fsencode(path) + b"\0" + data).hexdigest())
        with contextlib.suppress(OSError, EOFError, ValueError), open(file, "rb") as kept:
            code: CodeType = marshal.loads(kept.read())
            return code
        code = usual(loader, data, path)
        if is_ours:
            # One that is half written fails to load, and is compiled again.
            with contextlib.suppress(OSError):
                os.makedirs(folder, exist_ok=True)
                with open(file, "wb") as new:
                    new.write(marshal.dumps(code))
        return code

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign, assignment]
