"""How a test file is run, as far as the files around it tell. Nothing is imported to find out."""

from __future__ import annotations

import functools
import os
import re
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from .text import TOP

CONFIGURATIONS = ("pytest.ini", ".pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg")
SETTINGS = re.compile(
    r"""(?:DJANGO_SETTINGS_MODULE["']?\]?\s*[=,:]\s*["']?|--ds[= ]|--settings[= ])([\w.]+)"""
)
TAKES_ARGUMENTS = re.compile(
    r"def test\w*\(\s*(?!\s|self\s*[,)]|\))|\bfixture\b|usefixtures|parametrize|django_db"
)
METHOD_TAKES_ARGUMENTS = re.compile(r"def test\w*\(\s*self\s*,\s*\w")


class Layout(NamedTuple):
    path: str
    # The folder from which it is imported, and its name there.
    root: str
    module: str
    needs_pytest: bool
    pytest_options: list[str]
    has_django: bool
    # A suite's own script, which makes the settings.
    runtests: str | None
    settings: str | None
    # Slow to import, and the same for other test files.
    libraries: list[str]


def read(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.is_file() else ""


@functools.lru_cache(maxsize=None)
def layout_of(path: str) -> Layout:
    file = Path(TOP, path)
    folders = [folder for folder in file.parents if len(str(folder)) >= len(TOP)] or [file.parent]
    source = read(file)
    conftests = "\n".join(read(folder / "conftest.py") for folder in folders)
    configuration = "\n".join(read(folder / name) for folder in folders for name in CONFIGURATIONS)
    manage = next(
        (folder / "manage.py" for folder in folders if "DJANGO" in read(folder / "manage.py")), None
    )
    scripts = ((folder / "runtests.py", read(folder / "runtests.py")) for folder in folders)
    runtests = next((one for one, text in scripts if "django" in text and "pytest" not in text), None)

    root = next(folder for folder in file.parents if not (folder / "__init__.py").exists())
    start = runtests or manage
    if start and not (start.parent / "__init__.py").exists():
        root = start.parent
    module = ".".join(file.relative_to(root).with_suffix("").parts)

    named = SETTINGS.search(configuration) or (SETTINGS.search(read(manage)) if manage else None)
    settings = os.environ.get("DJANGO_SETTINGS_MODULE") or (named[1] if named else None)
    mentions_django = re.search(r"(import|from) (django|rest_framework)\b", source + conftests) is not None
    if mentions_django and not settings and "configure(" not in source + conftests:
        nearby = [folder / name for folder in folders for name in ("test_settings.py", "settings.py")]
        found = next((one for one in nearby if "INSTALLED_APPS" in read(one) and root in one.parents), None)
        settings = ".".join(found.relative_to(root).with_suffix("").parts) if found else None
    has_django = bool(runtests or settings or mentions_django) and find_spec("django") is not None

    has_fixtures = TAKES_ARGUMENTS.search(source) or (
        "TestCase" not in source and METHOD_TAKES_ARGUMENTS.search(source)
    )
    has_hooks = re.search(r"autouse|pytest_configure|pytest_plugins|sys\.path|environ|django", conftests)
    is_wanted = has_fixtures or has_hooks or re.search(r"^\s*pythonpath\s*=", configuration, re.MULTILINE)
    needs_pytest = bool(is_wanted) and not runtests and find_spec("pytest") is not None

    package = module.partition(".")[0]
    libraries = ["django.test.runner"] if has_django else []
    # A conftest at the top runs before the package is imported, and may prepare for that.
    if not has_django and "." in module and "test" not in package and "environ[" not in conftests:
        libraries.append(package)
    return Layout(
        path=str(file),
        root=str(root),
        module=module,
        needs_pytest=needs_pytest,
        pytest_options=re.findall(r"--import-mode=\w+", configuration)[:1],
        has_django=has_django,
        runtests=str(runtests) if runtests else None,
        settings=None if runtests else settings,
        libraries=libraries + ["pytest"] * needs_pytest,
    )
