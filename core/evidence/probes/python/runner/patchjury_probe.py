"""What a probe can import."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import sys
from types import ModuleType
from typing import Any, Iterator

from .django_app import django_app
from .layout import Layout, layout_of
from .record import stop_at

__all__ = ["django_app", "inside", "stop_at"]


def inside(target: str) -> None:
    """Goes to where a test's body begins: `tests/test_cart.py::CartTest::test_total`, a class or a file.

    The module's globals, `self`, the fixtures and the first parameters become the script's names.
    """
    from .inside_body import enter

    path, *names = target.split("::")
    if not os.path.isfile(path):
        raise FileNotFoundError(f"there is no test file {path}")
    with silence():
        module, collection = load(path)
        arguments = enter(module, collection, names, layout_of(path))
    own = ("__builtins__", "__spec__", "__loader__")
    script = sys._getframe(1).f_globals
    script.update({name: value for name, value in vars(module).items() if name not in own}, **arguments)


def stages_of(target: str) -> list[str]:
    """The first parts of `inside`, as code that a warm process can run for many tests."""
    path = target.partition("::")[0]
    if not os.path.isfile(path):
        return []
    imports = [f"import {name}" for name in layout_of(path).libraries]
    return [*imports, f"__import__('patchjury_probe').load({path!r})"]


@functools.lru_cache(maxsize=None)
def load(path: str) -> tuple[ModuleType, Any]:
    """The test module, and what pytest collected from it if that is needed."""
    from . import inside_django, inside_pytest

    layout = layout_of(path)
    with silence():
        if layout.has_django:
            inside_django.configure(layout)
        collection = inside_pytest.Collection(layout) if layout.needs_pytest else None
        module = (collection and collection.module) or import_file(layout)
        if layout.has_django and not (collection and collection.has_django_plugin):
            inside_django.create_tables(module)
    return module, collection


def import_file(layout: Layout) -> ModuleType:
    if layout.root not in sys.path:
        sys.path.insert(0, layout.root)
    return importlib.import_module(layout.module)


@contextlib.contextmanager
def silence() -> Iterator[None]:
    """What test runners print holds times, and a warm process has printed it before."""
    kept = [os.dup(1), os.dup(2)]
    with open(os.devnull, "wb") as nowhere:
        for descriptor in (1, 2):
            os.dup2(nowhere.fileno(), descriptor)
    try:
        yield
    finally:
        for descriptor, original in enumerate(kept, 1):
            os.dup2(original, descriptor)
            os.close(original)
