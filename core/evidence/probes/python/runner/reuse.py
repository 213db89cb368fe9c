"""Lets one process run many scripts of a search. A fork for each costs several times what most of them do."""

from __future__ import annotations

import ast
import contextlib
import sys
import threading

from .limits import Message


def database_state() -> list[object]:
    """Differs after a write through Django, whose databases are in memory and so in no journal of files."""
    state: list[object] = []
    with contextlib.suppress(Exception):
        for wrapper in sys.modules["django.db"].connections.all():
            raw = wrapper.connection
            if raw is not None:
                schema = raw.execute("PRAGMA schema_version").fetchone()
                state += [raw.total_changes, schema, wrapper.needs_rollback]
    return state


def may_leave_marks(tree: ast.Module, reply: Message) -> bool:
    """A guess, which is safe as the search runs each difference again in a process of its own."""
    # Nobody calls what returns nothing but for its effect.
    if reply.get("changed") or reply["outcome"].get("value") == "None" or threading.active_count() > 1:
        return True
    for node in ast.walk(tree):
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            return True
        # A class with a base may register itself, as a model does.
        if isinstance(node, ast.AugAssign) or (isinstance(node, ast.ClassDef) and node.bases):
            return True
    return False
