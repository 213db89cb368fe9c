"""Takes pytest as far as a test's body, and no further."""

from __future__ import annotations

import logging
import tempfile
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from .layout import Layout

# The project's own options may start workers or coverage, and these plugins hold descriptors or write files.
OPTIONS = "-s --assert=plain -o addopts= -p no:cacheprovider -p no:faulthandler -p no:warnings -p no:randomly"


class Collection:
    """A test that needs nothing of pytest can be entered even if `problem` says why this failed."""

    def __init__(self, layout: Layout) -> None:
        self.items: list[Any] = []
        self.problem: str | None = None
        self.module: ModuleType | None = None
        self.has_django_plugin = False
        try:
            options = [*OPTIONS.split(), *layout.pytest_options, layout.path]
            self.config = import_module("_pytest.config")._prepareconfig(options, [self])
            session = import_module("pytest").Session.from_config(self.config)
            self.config._do_configure()
            self.config.hook.pytest_sessionstart(session=session)
            self.has_django_plugin = self.config.pluginmanager.has_plugin("django")
            self.items = [item for item in session.perform_collect() if hasattr(item, "funcargs")]
        except Exception as error:
            self.problem = self.problem or str(error)
        if self.items:
            self.module = self.items[0].module

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self.problem = str(report.longrepr).strip().splitlines()[-1].lstrip("E ")

    def set_up(self, names: list[str]) -> Any:
        """The first test that has these names, with its fixtures made."""
        wanted = "::".join(names)
        starts = (f"{wanted}[", f"{wanted}::")
        named = ((item, item.nodeid.partition("::")[2]) for item in self.items)
        item = next((item for item, name in named if name == wanted or name.startswith(starts)), None)
        if item is None:
            return None
        if hasattr(self.config, "_tmp_path_factory"):
            self.config._tmp_path_factory._basetemp = Path(tempfile.mkdtemp()).resolve()
        item.ihook.pytest_runtest_setup(item=item)
        # Pytest switches these off between a test's phases.
        plugin = self.config.pluginmanager.get_plugin
        plugin("capturemanager").activate_fixture()
        if "caplog" in item.funcargs:
            logging.getLogger().addHandler(item.funcargs["caplog"].handler)
        return item
