"""Writes a value by its structure. What its repr leaves out follows in angle brackets."""

from __future__ import annotations

import collections
import contextlib
import enum
import functools
import inspect
import io
import os
import re
import sys
import types
from typing import Any, Iterable

PLAIN: tuple[Any, ...] = (type(None), bool, int, float, complex, str, bytes)
CONTAINERS = (dict, list, tuple, set, frozenset, collections.deque)
VIEWS: tuple[type, ...] = (type({}.keys()), type({}.values()), type({}.items()))
LITERAL = re.compile(r"""[-+\d.e]+|True|False|None|b?['"].*['"]""")
DEEPEST_OBJECT = 4
MOST_FIELDS = 6


def current_loop() -> Any:
    """Without making one, as asking asyncio would."""
    policy = getattr(sys.modules.get("asyncio.events"), "_event_loop_policy", None)
    loop = getattr(getattr(policy, "_local", None), "_loop", None)
    return None if loop is None or loop.is_closed() else loop


def event_loop() -> Any:
    import asyncio

    loop = current_loop() or asyncio.new_event_loop()
    asyncio.set_event_loop(loop)
    return loop


def settled(value: Any) -> Any:
    async def result() -> Any:
        return await value

    is_awaitable = hasattr(type(value), "__await__")
    return event_loop().run_until_complete(result()) if is_awaitable else value


def describe(value: object, items: int = 50) -> str:
    """Draws so many items from each iterator. With none, it awaits nothing and asks no database either."""
    return Describer(items).text(value)


def is_a(value: object, module: str, name: str) -> bool:
    return any(kind.__name__ == name and kind.__module__.startswith(module) for kind in type(value).__mro__)


def noted(text: str, kind: type, notes: Iterable[str] = ()) -> str:
    return f"{text} <{', '.join([kind.__name__, *notes])}>"


class Describer:
    def __init__(self, items: int) -> None:
        self.items = items
        self.open: list[int] = []
        self.objects = 0

    def text(self, value: Any) -> str:
        kind = type(value)
        if kind in PLAIN:
            # Python refuses to write a huge number in decimal.
            return f"{value:#x} <int>" if kind is int and value.bit_length() > 14_000 else repr(value)
        if id(value) in self.open:
            return f"<cycle {len(self.open) - self.open.index(id(value))} up>"
        if len(self.open) > 60:
            return "…"
        self.open.append(id(value))
        try:
            return self.container(value, kind) if kind in CONTAINERS else self.other(value, kind)
        finally:
            self.open.pop()

    def container(self, value: Any, kind: Any) -> str:
        if kind is dict:
            is_ordered = isinstance(value, collections.OrderedDict)
            pairs = list(value.items() if is_ordered else dict.items(value))
            texts = [f"{self.text(key)}: {self.text(item)}" for key, item in pairs]
            return "{" + ", ".join(texts if is_ordered else sorted(texts, key=naturally)) + "}"
        texts = [self.text(item) for item in list(value)]
        if kind in (set, frozenset):
            inner = "{" + ", ".join(sorted(texts, key=naturally)) + "}" if texts else ""
            return inner if inner and kind is set else f"{kind.__name__}({inner})"
        if kind is tuple:
            return f"({', '.join(texts)}{',' * (len(texts) == 1)})"
        return f"[{', '.join(texts)}]" if kind is list else noted(f"[{', '.join(texts)}]", kind)

    def other(self, value: Any, kind: Any) -> str:
        if issubclass(kind, (type, enum.Enum, range, bytearray)):
            return repr(value)
        if issubclass(kind, (types.FunctionType, types.MethodType, types.ModuleType)):
            return f"<{kind.__name__} {getattr(value, '__qualname__', value.__name__)}>"
        if issubclass(kind, io.IOBase):
            is_readable = isinstance(value, (io.StringIO, io.BytesIO)) and not value.closed
            return noted(repr(value.getvalue()), kind) if is_readable else f"<{kind.__name__}>"
        if is_a(value, "django.", "QuerySet") or is_a(value, "django.", "RawQuerySet"):
            return self.drained(iter(value), "QuerySet") if self.items else "<QuerySet>"
        if is_a(value, "django.", "Model"):
            stored = [field.attname for field in value._meta.concrete_fields if field.attname in vars(value)]
            return self.by_fields(kind, {name: vars(value)[name] for name in stored})
        if is_a(value, "django.", "Promise"):
            return noted(repr(str(value)), kind)
        if is_a(value, "numpy", "ndarray"):
            return noted(self.text(value.tolist()), kind, [str(value.dtype), f"shape={value.shape}"])
        if is_a(value, "pandas.", "NDFrame"):
            table = value.to_dict("split") if value.ndim == 2 else list(value.items())
            return noted(self.text(table), kind)
        if hasattr(kind, "__next__") or hasattr(kind, "__anext__"):
            return self.drained(value, "iterator") if self.items else "<iterator>"
        if hasattr(kind, "__await__"):
            return noted(self.text(settled(value)), kind) if self.items else "<awaitable>"
        if issubclass(kind, VIEWS):
            return noted(self.container(list(value), list), kind)
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            text = f"{kind.__name__}({', '.join(self.pairs(dict(zip(kind._fields, value))))})"
            return text if text == repr(value) else noted(text, kind)
        for base in (*CONTAINERS, *PLAIN):
            if issubclass(kind, base):
                return noted(
                    self.container(value, base) if base in CONTAINERS else base.__repr__(value), kind
                )
        self.objects += 1
        try:
            return self.instance(value, kind)
        finally:
            self.objects -= 1

    def drained(self, iterator: Any, label: str) -> str:
        texts: list[str] = []
        try:
            while len(texts) <= self.items:
                item = next(iterator) if hasattr(iterator, "__next__") else settled(iterator.__anext__())
                texts.append(self.text(item) if len(texts) < self.items else "…")
        except (StopIteration, StopAsyncIteration):
            pass
        except Exception as error:
            if isinstance(error, MemoryError) or (not texts and len(self.open) == 1):
                raise
            label += f", then raises {type(error).__name__}"
        return f"[{', '.join(texts)}] <{label}>"

    def instance(self, value: Any, kind: type) -> str:
        fields = fields_of(value)
        public = {name: item for name, item in fields.items() if not name.startswith("_")}
        compared = compared_by(kind)
        if compared is not None:
            fields = {
                name: item for name, item in fields.items() if name in compared or "__dict__" in compared
            }
        elif public:
            # Private fields are how a class works, and each candidate may have its own. A property shows one.
            shown = [name for name in fields if isinstance(getattr(kind, name.lstrip("_"), None), property)]
            fields = {**public, **{name: fields[name] for name in shown}}
        own = " at 0x"
        with contextlib.suppress(Exception):
            own = repr(value)
        if " at 0x" in own or (hasattr(kind, "__dataclass_fields__") and "{" in own):
            return self.by_fields(kind, fields or public)
        if is_a(value, "django.", "HttpResponse"):
            fields = {"content": getattr(value, "_container", None), "headers": dict(value.items())}
        elif is_standard(kind):
            fields = {}
        elif len(fields) > MOST_FIELDS:
            # The rest are more likely to be the things that it works with than what it is.
            fields = {name: item for name, item in fields.items() if is_data(item)}
        hidden = {name: item for name, item in fields.items() if not self.is_shown(name, item, own)}
        if hidden and self.objects <= 2:
            return noted(own, kind, self.pairs(dict(sorted(hidden.items()))))
        if len(self.open) == 1:
            return own if kind.__name__ in own else noted(own, kind)
        with contextlib.suppress(Exception):
            if LITERAL.fullmatch(own) and value != eval(own, {}):
                return noted(own, kind)
        return own

    def is_shown(self, name: str, value: Any, text: str, depth: int = 0) -> bool:
        if type(value) in CONTAINERS and depth < 4:
            # Keys that are not names are mostly positions, which a repr shows by its layout.
            names = [key for key in value if type(key) is str]
            parts = [*names, *value.values()] if type(value) is dict else value
            return all(self.is_shown(name, part, text, depth + 1) for part in parts)
        if type(value) is str:
            return value in text or repr(value) in text
        if type(value) in PLAIN:
            return (
                value is None or re.search(rf"(?<!\d){re.escape(self.text(value))}(?!\d)", text) is not None
            )
        return name.startswith("_") or self.objects > 1 or self.quietly(value) in text

    def by_fields(self, kind: type, fields: dict[str, Any]) -> str:
        pairs = self.pairs(dict(sorted(fields.items()))) if self.objects <= DEEPEST_OBJECT else ["…"]
        return f"<{kind.__name__}{' ' * bool(pairs)}{', '.join(pairs)}>"

    def pairs(self, fields: dict[str, Any]) -> list[str]:
        return [f"{name}={self.quietly(item)}" for name, item in fields.items()]

    def quietly(self, value: object) -> str:
        """Looking at an object must not use up what it holds."""
        items, self.items = self.items, 0
        try:
            return self.text(value)
        finally:
            self.items = items


def is_data(value: Any, depth: int = 0) -> bool:
    if isinstance(value, CONTAINERS) and depth < 4:
        return all(
            is_data(part, depth + 1) for part in (value.values() if isinstance(value, dict) else value)
        )
    return isinstance(value, PLAIN)


def is_standard(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    return file.startswith(os.path.dirname(os.__file__)) and "-packages" not in file


def naturally(text: str) -> tuple[float, str]:
    number = re.match(r"-?\d+(\.\d+)?", text)
    return (float(number[0]) if number else float("inf"), text)


def fields_of(value: object) -> dict[str, Any]:
    """What it stores, less what a cached property has put there."""
    kind: Any = type(value)
    fields: dict[str, Any] = {}
    with contextlib.suppress(AttributeError):
        fields.update(object.__getattribute__(value, "__dict__"))
    for name in list(fields):
        if (
            not isinstance(name, str)
            or "cache" in type(inspect.getattr_static(kind, name, None)).__name__.lower()
        ):
            del fields[name]
    for name, slot in slots_of(kind):
        with contextlib.suppress(AttributeError):
            fields[name] = slot.__get__(value)
    return fields


@functools.lru_cache(maxsize=None)
def slots_of(kind: type) -> list[tuple[str, Any]]:
    members = [pair for base in kind.__mro__ if "__slots__" in vars(base) for pair in vars(base).items()]
    return [(name, slot) for name, slot in members if isinstance(slot, types.MemberDescriptorType)]


@functools.lru_cache(maxsize=None)
def compared_by(kind: type) -> set[str] | None:
    """The names that its `__eq__` reads, also through its methods. None if it has no such method."""
    names: set[str] = set()
    pending = ["__eq__"]
    while pending:
        method = inspect.getattr_static(kind, pending.pop(), None)
        found = set(method.__code__.co_names) - names if inspect.isfunction(method) else set()
        names |= found
        pending += [name for name in found if name.startswith("_") or "key" in name or "tuple" in name]
    return names | ({"__dict__"} if "vars" in names else set()) if names else None
