"""Saves each file before Python code changes it, so that no script sees what another wrote."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import sys
import tempfile
import uuid
from typing import Any

PREFIX = "patchjury-journal-"
ROOTS = tuple(os.path.realpath(folder) + os.sep for folder in (os.getcwd(), tempfile.gettempdir()))
WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# By audit event: where its changed paths are among the arguments, each with its folder's descriptor.
EVENTS: dict[str, list[tuple[int, int | None]]] = {
    "open": [(0, None)],
    "os.chmod": [(0, 2)],
    "os.link": [(1, 3)],
    "os.mkdir": [(0, 2)],
    "os.remove": [(0, 1)],
    "os.rename": [(0, 2), (1, 3)],
    "os.rmdir": [(0, 1)],
    "os.symlink": [(1, 2)],
    "os.truncate": [(0, None)],
    "shutil.rmtree": [(0, None)],
    "sqlite3.connect": [(0, None)],
    "tempfile.mkdtemp": [(0, None)],
    "tempfile.mkstemp": [(0, None)],
}

folder = ""
saved: set[str] = set()
# Made by `tempfile`, so no other script knows their names.
private: set[str] = set()
is_saving = False


def begin(new_folder: str) -> None:
    global folder
    if not folder:
        sys.addaudithook(notice)
    folder = new_folder
    saved.clear()


def notice(event: str, arguments: tuple[Any, ...]) -> None:
    global is_saving
    if event not in EVENTS or is_saving or (event == "open" and not arguments[2] & WRITING):
        return
    is_saving = True
    try:
        for place, base in EVENTS[event]:
            name = os.fsdecode(arguments[place])
            is_relative = base is not None and arguments[base] not in (None, -1) and not os.path.isabs(name)
            if is_relative or name == ":memory:" or name.startswith("file:") or "__pycache__" in name:
                continue
            if event == "os.mkdir" and os.path.lexists(name):
                continue
            above, last = os.path.split(os.path.abspath(name))
            path = os.path.realpath(name) if event == "open" else os.path.join(os.path.realpath(above), last)
            if event.startswith("tempfile"):
                private.add(path)
            save(path)
    except (OSError, TypeError, ValueError):
        pass  # A descriptor, or a path on which the call itself will fail.
    finally:
        is_saving = False


def is_within(path: str, places: set[str]) -> bool:
    while path not in places:
        path, last = os.path.split(path)
        if not last:
            return False
    return True


def save(path: str) -> None:
    if not (path + os.sep).startswith(ROOTS) or path + os.sep == ROOTS[1] or is_within(path, saved):
        return
    os.makedirs(folder, exist_ok=True)
    copy = os.path.join(folder, uuid.uuid4().hex)
    if os.path.lexists(path):
        duplicate(path, copy)
    with open(os.path.join(folder, "log"), "a", encoding="ascii") as log:
        log.write(json.dumps([path, copy]) + "\n")
    saved.add(path)


def is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def duplicate(source: str, target: str) -> None:
    if is_folder(source):
        shutil.copytree(source, target, symlinks=True, dirs_exist_ok=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)


def has_shared_changes() -> bool:
    return any(not is_within(path, private) for path in saved)


def undo(journal: str) -> None:
    entries = []
    with contextlib.suppress(OSError), open(os.path.join(journal, "log"), encoding="ascii") as log:
        entries = [json.loads(line) for line in log if line.endswith("\n")]
    for path, copy in reversed(entries):
        # A folder that was there stays the same folder, as processes may be in it.
        stays = is_folder(path) and is_folder(copy)
        with contextlib.suppress(OSError):
            for old in [os.path.join(path, name) for name in os.listdir(path)] if stays else [path]:
                remove(old)
            if os.path.lexists(copy):
                duplicate(copy, path)
    forget(journal)


def remove(path: str) -> None:
    if is_folder(path):
        shutil.rmtree(path, ignore_errors=True)
    elif os.path.lexists(path):
        os.remove(path)


def forget(journal: str) -> None:
    shutil.rmtree(journal, ignore_errors=True)
