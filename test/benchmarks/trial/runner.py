"""Runs chosen tests of Django or sympy cheaply, in the interpreter that those projects need.

    runner.py CACHE compile REPOSITORY COMMIT PACKAGE   fills the bytecode cache, and runs none of the code
    runner.py CACHE django FILE...                      runs those of the test files that exist
    runner.py CACHE sympy FILE[::NAME,NAME]...          the same, and prints TAP
    runner.py CACHE quick FILE...                       prints the tests of sympy that fit the time limits

A generated file ends with GENERATED, the names of the tests to run in it.
"""

import _imp
import hashlib
import importlib
import marshal
import os
import random
import re
import runpy
import signal
import subprocess
import sys
import time
import unittest
import warnings
from collections.abc import Callable, Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

RARELY_IMPORTED = re.compile(r"/(tests|benchmarks|locale|gis|rubi|_antlr|project_template|app_template)/")
# In seconds of CPU.
QUICK_TEST, QUICK_SUITE, LONGEST_TEST = 0.15, 0.6, 3.0


def compile_package(cache: Path, repository: str, commit: str, package: str) -> None:
    def git(*args: str, given: str = "") -> bytes:
        return subprocess.run(
            ["git", "-C", repository, *args], input=given.encode(), capture_output=True, check=True
        ).stdout

    rows = [row.split(None, 3) for row in git("ls-tree", "-r", commit, package).decode().splitlines()]
    wanted = {blob for _, _, blob, path in rows if path.endswith(".py") and not RARELY_IMPORTED.search(path)}
    missing = [blob for blob in wanted if not (cache / blob).exists()]
    output, at = git("cat-file", "--batch", given="".join(f"{blob}\n" for blob in missing)), 0
    for blob in missing:
        start = output.index(b"\n", at) + 1
        end = start + int(output[at:start].split()[2])
        (cache / blob).write_bytes(marshal.dumps(compile(output[start:end], blob, "exec", dont_inherit=True)))
        at = end + 1


def use_cache(cache: Path) -> None:
    """Each checkout is new, and would compile the whole project again. A changed file has another key."""
    get_code = SourceFileLoader.get_code

    def cached(loader: SourceFileLoader, name: str) -> Any:
        source = loader.get_data(loader.path)
        entry = cache / hashlib.sha1(b"blob %d\0%b" % (len(source), source)).hexdigest()
        if not entry.exists():
            return get_code(loader, name)
        code: CodeType = marshal.loads(entry.read_bytes())
        _imp._fix_co_filename(code, loader.path)
        return code

    SourceFileLoader.get_code = cached


def module_name(path: str) -> str:
    return path.removesuffix(".py").replace("/", ".")


def cases_in(suite: Any) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from cases_in(test) if isinstance(test, unittest.TestSuite) else [test]


def run_django(paths: list[str]) -> None:
    from django.test.runner import DiscoverRunner

    load = unittest.TestLoader.loadTestsFromName

    def unusable() -> None:
        raise unittest.SkipTest("it has no test that loads")

    def load_apart(loader: unittest.TestLoader, name: str, module: Any = None) -> unittest.TestSuite:
        """One generated file that does not load must not stop the others."""
        if "test_generated_" not in name:
            return load(loader, name, module)
        try:
            own = importlib.import_module(name)
            tests = [one for one in cases_in(loader.loadTestsFromModule(own)) if one._testMethodName in own.GENERATED]
        except (Exception, SystemExit):
            tests = []
        return unittest.TestSuite(tests or [unittest.FunctionTestCase(unusable)])

    unittest.TestLoader.loadTestsFromName = load_apart
    DiscoverRunner.run_checks = lambda *_, **__: None
    labels = [module_name(path.removeprefix("tests/")) for path in paths if os.path.exists(path)]
    if not labels:
        print("1..0")
        return
    sys.path.insert(0, os.path.abspath("tests"))
    sys.argv = ["tests/runtests.py", "--parallel", "1", "-v", "2", *labels]
    runpy.run_path("tests/runtests.py", run_name="__main__")


class TooSlow(BaseException):
    pass


def outcome_of(test: Callable[[], object], seconds: float) -> str:
    def stop(*_: object) -> None:
        raise TooSlow

    random.seed(0)
    signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        test()
        return "ok"
    except BaseException as error:
        kind = type(error).__name__
        return {"XPass": "ok", "XFail": "skip", "Skipped": "skip", "TooSlow": "slow"}.get(kind, "not ok")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def tests_in(module: ModuleType) -> list[str]:
    return [name for name, value in vars(module).items() if name.startswith("test_") and callable(value)]


def print_quick(paths: list[str]) -> None:
    for path in paths:
        module, spent, names = importlib.import_module(module_name(path)), 0.0, []
        for name in tests_in(module):
            start = time.process_time()
            if outcome_of(getattr(module, name), QUICK_TEST) != "slow":
                names.append(name)
            spent += time.process_time() - start
            if spent > QUICK_SUITE:
                break
        print(f"\nquick {path}::{','.join(names)}")


def run_sympy(selectors: list[str]) -> None:
    lines = []
    for selector in selectors:
        path, _, names = selector.partition("::")
        if not os.path.exists(path):
            continue
        try:
            module = importlib.import_module(module_name(path))
        except (Exception, SystemExit):
            continue  # Its tests go missing, which the trial notices.
        for name in names.split(",") if names else getattr(module, "GENERATED", []):
            outcome = outcome_of(getattr(module, name), LONGEST_TEST) if hasattr(module, name) else "skip"
            mark = "ok" if outcome in ("ok", "skip") else "not ok"
            lines.append(f"{mark} - {path}::{name}{' # SKIP' if outcome == 'skip' else ''}")
    print("\nTAP version 13", f"1..{len(lines)}", *lines, sep="\n")
    sys.exit(any(line.startswith("not") for line in lines))


def main(cache: str, mode: str, *rest: str) -> None:
    warnings.simplefilter("ignore")
    if mode == "compile":
        return compile_package(Path(cache), *rest)
    use_cache(Path(cache))
    sys.path[0] = os.getcwd()
    {"django": run_django, "sympy": run_sympy, "quick": print_quick}[mode](list(rest))


if __name__ == "__main__":
    main(*sys.argv[1:])
