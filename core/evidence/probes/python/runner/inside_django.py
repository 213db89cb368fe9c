"""Sets Django up as its test runner would, with every database in memory, where a fork gets a copy of it."""

from __future__ import annotations

import contextlib
import os
import runpy
import sys
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from .journal import is_within, private
from .layout import Layout

LOCAL_CACHES = ("LocMemCache", "DummyCache")
is_guarded = False


class ReadyToRun(BaseException):
    """Leaves a suite's own script at the point where it would run its tests."""


class NoMigrations(dict):  # type: ignore[type-arg]
    """Tables are made straight from the models, which is quicker, and works for any database's project."""

    def __contains__(self, app: object) -> bool:
        return True

    def __missing__(self, app: str) -> None:
        return None


def configure(layout: Layout) -> None:
    if is_guarded:
        return
    guard()
    if layout.root not in sys.path:
        sys.path.insert(0, layout.root)
    if layout.runtests:
        run_own_script(layout.runtests, layout.module)
    elif layout.settings:
        os.environ["DJANGO_SETTINGS_MODULE"] = layout.settings
        if not layout.needs_pytest or not find_spec("pytest_django"):
            import_module("django").setup()


def guard() -> None:
    """Whoever makes the settings, and whenever, they name no real database or cache."""
    global is_guarded
    conf = import_module("django.conf")
    has_read_databases = vars(import_module("django.db").connections).keys() & {"settings", "databases"}
    if has_read_databases or import_module("django.apps").apps.ready:
        raise RuntimeError("inside() must come before Django is set up")
    is_guarded = True

    def then_replace(method: Any) -> Any:
        def replacing(settings: Any, *arguments: Any, **options: Any) -> None:
            method(settings, *arguments, **options)
            keep_in_memory(settings)

        return replacing

    conf.LazySettings._setup = then_replace(conf.LazySettings._setup)
    conf.LazySettings.configure = then_replace(conf.LazySettings.configure)
    if conf.settings.configured:
        keep_in_memory(conf.settings)

    wrapper = import_module("django.db.backends.base.base").BaseDatabaseWrapper
    connect = wrapper.connect

    def connect_if_safe(connection: Any) -> None:
        is_sqlite = connection.vendor == "sqlite"
        name = str(connection.settings_dict["NAME"])
        is_temporary = is_within(os.path.realpath(name), private)
        if not is_sqlite or not (connection.is_in_memory_db() or is_temporary or not name):
            raise RuntimeError(f"a probe may not connect to the database {name}")
        connect(connection)

    wrapper.connect = connect_if_safe


def keep_in_memory(settings: Any) -> None:
    databases = {}
    for alias, real in (settings.DATABASES or {"default": {}}).items():
        # A mirror shares the memory of the database that it mirrors.
        shared = real.get("TEST", {}).get("MIRROR") or alias
        name = f"file:memorydb_{shared}?mode=memory&cache=shared"
        databases[alias] = {"ENGINE": "django.db.backends.sqlite3", "NAME": name, "TEST": {"NAME": name}}
        databases[alias]["ATOMIC_REQUESTS"] = real.get("ATOMIC_REQUESTS", False)
    settings.DATABASES = databases
    local = {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}
    settings.CACHES = {
        alias: cache if cache.get("BACKEND", "").endswith(LOCAL_CACHES) else {**local, "LOCATION": alias}
        for alias, cache in settings.CACHES.items()
    }
    settings.MIGRATION_MODULES = NoMigrations()


def run_own_script(script: str, label: str) -> None:
    def stop(*_: object, **__: object) -> None:
        raise ReadyToRun

    runner = import_module("django.test.runner").DiscoverRunner
    kept = runner.run_tests, runner.setup_test_environment, sys.argv
    runner.run_tests, runner.setup_test_environment, sys.argv = stop, stop, [script, label]
    sys.path.insert(0, os.path.dirname(script))
    try:
        runpy.run_path(script, run_name="__main__")
    except ReadyToRun:
        pass
    except SystemExit as error:
        raise RuntimeError(f"{script} exits with {error.code} before it runs a test") from None
    finally:
        runner.run_tests, runner.setup_test_environment, sys.argv = kept


def create_tables(module: ModuleType) -> None:
    """After the module is imported, as it may define models. Only in the databases that its tests use."""
    settings = import_module("django.conf").settings
    if not settings.configured:
        return
    if not import_module("django.apps").apps.ready:
        import_module("django").setup()
    with contextlib.suppress(RuntimeError):  # It has been done already.
        import_module("django.test.utils").setup_test_environment(debug=False)
    connections = import_module("django.db").connections
    cases = [one for one in vars(module).values() if isinstance(one, type) and hasattr(one, "_pre_setup")]
    used = [getattr(case, "databases", "__all__") for case in cases]
    migrations, settings.MIGRATION_MODULES = settings.MIGRATION_MODULES, NoMigrations()
    for alias in connections:
        if alias == "default" or any(aliases == "__all__" or alias in aliases for aliases in used):
            migrate = import_module("django.core.management").call_command
            migrate(
                "migrate", verbosity=0, interactive=False, database=alias, run_syncdb=True, skip_checks=True
            )
    settings.MIGRATION_MODULES = migrations
