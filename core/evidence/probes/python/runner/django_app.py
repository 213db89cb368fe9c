"""Makes a script into a Django app, so that the models which it defines have tables."""

from __future__ import annotations

import contextlib
import datetime
import functools
import importlib
import os
import re
import sys
import uuid
from typing import Any, Callable

from .inside_django import guard

CONTRIB = ["contenttypes", "auth", "sessions", "messages"]
DEFAULTS = {
    "DATABASES": {},
    "SECRET_KEY": "probe",
    "ALLOWED_HOSTS": ["*"],
    "USE_TZ": True,
    "DEFAULT_AUTO_FIELD": "django.db.models.AutoField",
    "INSTALLED_APPS": [f"django.contrib.{name}" for name in CONTRIB],
    "TEMPLATES": [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}],
}


def django_app(rows: int = 0) -> None:
    """Sets Django up in memory. Tables come with the first query, with `rows` rows for each new model."""
    set_up().rows = rows


@functools.lru_cache(maxsize=None)
def set_up() -> Tables:
    import django
    from django.apps import AppConfig
    from django.conf import settings

    guard()
    config = type("App", (AppConfig,), {"label": "app", "path": os.getcwd()})
    chosen: dict[str, Any] = project_settings() or DEFAULTS
    installed = [*chosen.get("INSTALLED_APPS", []), config("__main__", sys.modules["__main__"])]
    settings.configure(**{**chosen, "INSTALLED_APPS": installed})
    django.setup()
    from django.db import connection

    tables = Tables()
    connection.execute_wrappers.append(tables)
    return tables


def project_settings() -> dict[str, Any] | None:
    name = None
    with contextlib.suppress(OSError), open("manage.py", encoding="utf-8") as file:
        name = re.search(r"DJANGO_SETTINGS_MODULE['\"]\s*,\s*['\"]([\w.]+)", file.read())
    module = os.environ.get("DJANGO_SETTINGS_MODULE") or (name and name[1])
    return (
        {key: value for key, value in vars(importlib.import_module(module)).items() if key.isupper()}
        if module
        else None
    )


class Tables:
    """A script may define a model at any point, so before each query the new ones get their tables."""

    def __init__(self) -> None:
        self.rows = 0
        self.made: set[Any] = set()

    def __call__(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        from django.apps import apps

        # A script that makes a table itself must not find it there.
        is_own = sql.startswith("CREATE TABLE")
        fresh = [model for model in apps.get_models() if model not in self.made]
        if is_own:
            self.made.update(model for model in fresh if f'"{model._meta.db_table}"' in sql.partition("(")[0])
        elif (
            fresh
            and re.match(r"\(?(SELECT|INSERT|UPDATE|DELETE|WITH|EXPLAIN)\b", sql)
            and re.search(r"\b(FROM|INTO|SET) (?!\s*sqlite_)", sql)
        ):
            self.made.update(fresh)
            self.make([model for model in fresh if model._meta.managed and not model._meta.proxy])
        return execute(sql, *rest)

    def make(self, models: list[Any]) -> None:
        from django.db import connection

        # Entering the editor would fail inside a transaction.
        editor = connection.schema_editor()
        editor.deferred_sql = []
        for model in models:
            with contextlib.suppress(Exception):
                editor.create_model(model)
        for sql in editor.deferred_sql:
            with contextlib.suppress(Exception):
                editor.execute(sql)
        for model in models:
            for number in range(1, self.rows + 1) if model.__module__ == "__main__" else []:
                with contextlib.suppress(Exception):
                    add_row(model, number)


def add_row(model: Any, number: int) -> Any:
    values = {
        field.name: value_for(field, number) for field in model._meta.concrete_fields if needs_value(field)
    }
    row = model._base_manager.create(**values)
    for field in model._meta.many_to_many:
        with contextlib.suppress(Exception):
            getattr(row, field.name).add(*field.related_model._base_manager.order_by("pk")[:number])
    return row


def needs_value(field: Any) -> bool:
    return not (field.auto_created or field.has_default() or field.get_internal_type().endswith("AutoField"))


def value_for(field: Any, number: int) -> Any:
    if field.is_relation:
        others = list(field.related_model._base_manager.order_by("pk")[number - 1 : number])
        return others[0] if others else None if field.null else add_row(field.related_model, number)
    if field.choices:
        return field.flatchoices[(number - 1) % len(field.flatchoices)][0]
    kind = field.get_internal_type()
    values = {
        "Boolean": number % 2 == 1,
        "DateTime": datetime.datetime(2020, 1, number, 12, tzinfo=datetime.timezone.utc),
        "Date": datetime.date(2020, 1, number),
        "Time": datetime.time(number),
        "Duration": datetime.timedelta(days=number),
        "UUID": uuid.UUID(int=number),
        "JSON": {"key": number},
        "Binary": bytes(number),
    }
    known = next((value for word, value in values.items() if word in kind), None)
    return (
        known
        if known is not None
        else number
        if re.search("Integer|Float|Decimal", kind)
        else chr(96 + number)
    )
