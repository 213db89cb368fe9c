"""Copied to the end of a file of regression tests, which must run without Patchjury."""

import typing


def _outcome(statement: typing.Any, /, *unnamed: typing.Any, **named: typing.Any) -> "dict[str, object]":
    """A statement's value or exception, its output, its warnings and its changes to its arguments."""
    import contextlib
    import os
    import re
    import tempfile
    import warnings

    def steady(text: str) -> str:
        text = re.sub(r" at 0x[\da-fA-F]{6,}| id='\d{8,}'", "", text)
        scope = r"(TestAnswer\d+\.)?test_answer_\d+\.<locals>\."
        text = re.sub(scope, "", re.sub(rf"{__name__}\.{scope}", "__main__.", text))
        return text.replace(os.getcwd() + os.sep, "").replace(os.getcwd(), ".")

    watched: typing.Any = [("", value) for value in unnamed] + list(named.items())
    watched = [
        (name, value)
        for name, value in watched
        if type(value) is tuple
        or value.__class__.__hash__ in (None, object.__hash__)
        or hasattr(value, "_meta")
    ]
    before = [_describe(value, 0) for _, value in watched]
    outcome: dict[str, object] = {}
    with tempfile.TemporaryFile(buffering=0) as output, contextlib.ExitStack() as stack:
        with contextlib.ExitStack() as redirections:
            for descriptor in (1, 2):
                original = os.dup(descriptor)
                redirections.callback(os.close, original)
                redirections.callback(os.dup2, original, descriptor)
                os.dup2(output.fileno(), descriptor)
            stream = stack.enter_context(open(output.fileno(), "w", 1, "utf-8", closefd=False))
            redirections.enter_context(contextlib.redirect_stdout(stream))
            redirections.enter_context(contextlib.redirect_stderr(stream))
            warned = redirections.enter_context(warnings.catch_warnings(record=True))
            warnings.simplefilter("always")
            try:
                outcome["value"] = steady(_describe(_settled(statement(*unnamed)), 50))
            except SystemExit as error:
                outcome["exits"] = error.code if isinstance(error.code, int) else int(error.code is not None)
            except Exception as error:
                outcome["raises"] = type(error).__name__
            stream.flush()
        output.seek(0)
        printed = steady(output.read().decode("utf-8", "backslashreplace").replace(os.linesep, "\n"))
    after = [_describe(value, 0) for _, value in watched]
    changes = [
        f"{name or old} becomes {new}" for (name, _), old, new in zip(watched, before, after) if old != new
    ]
    if outcome.get("value") == "None" and (printed or changes):
        del outcome["value"]
    unsteady = (ResourceWarning, SyntaxWarning)
    changes += {f"warns {one.category.__name__}" for one in warned if not issubclass(one.category, unsteady)}
    if changes:
        outcome["changes"] = sorted(steady("; ".join(changes)).split("; "))
    return {**outcome, "prints": printed} if printed else outcome


def _settled(value: typing.Any) -> typing.Any:
    import asyncio

    async def result() -> typing.Any:
        return await value

    if not hasattr(type(value), "__await__"):
        return value
    if not hasattr(_settled, "loop"):
        _settled.loop = asyncio.new_event_loop()  # type: ignore[attr-defined]
    return _settled.loop.run_until_complete(result())  # type: ignore[attr-defined]


def _describe(value: typing.Any, items: int, depth: int = 0) -> str:
    """Its repr, with sets and keys in order, and the first items of an iterator."""
    import itertools
    import re

    def texts(values: typing.Any) -> typing.Any:
        return [_describe(one, items, depth + 1) for one in values]

    def ordered(parts: typing.Any) -> str:
        numbers = [re.match(r"-?\d+(\.\d+)?", part) for part in parts]
        keys = [float(number[0]) if number else float("inf") for number in numbers]
        return "{" + ", ".join(part for _, part in sorted(zip(keys, parts))) + "}"

    kind = type(value)
    if depth > 8:
        return "…"
    if kind is dict:
        return ordered([f"{key}: {item}" for key, item in zip(texts(value), texts(value.values()))])
    if kind in (set, frozenset) and value:
        return ordered(texts(value)) if kind is set else f"frozenset({ordered(texts(value))})"
    if kind in (list, tuple):
        inner = ", ".join(texts(value))
        return f"[{inner}]" if kind is list else f"({inner}{',' * (len(value) == 1)})"
    if hasattr(kind, "__next__"):
        drawn = texts(itertools.islice(value, items and items + 1))
        return f"[{', '.join(drawn[:items] + ['…'] * (len(drawn) > items))}] <iterator>"
    if not items and hasattr(value, "__dict__") and not isinstance(value, type):
        stored = {name: one for name, one in vars(value).items() if not name.startswith("_")}
        plain = {name: one for name, one in stored.items() if type(one).__module__ == "builtins"}
        kept = {name: one for name, one in plain.items() if "cache" not in repr(getattr(kind, name, 0))}
        return _describe(kept, items, depth + 1)
    is_named = kind.__module__ == "builtins" or kind.__name__ in repr(value)
    return repr(value) if depth or is_named else f"{value!r} <{kind.__name__}>"
