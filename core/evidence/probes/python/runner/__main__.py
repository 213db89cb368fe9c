"""Loads this folder as the package `_patchjury`, so that none of its names hides a module of the project."""

import sys

if sys.hexversion < 0x03080000:
    sys.exit("probes need Python 3.8 or later, and this is " + sys.version.split()[0])

import importlib.util
import os

folder = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != os.path.realpath(folder)]
spec = importlib.util.spec_from_file_location("_patchjury", os.path.join(folder, "__init__.py"))
assert spec is not None
sys.modules["_patchjury"] = importlib.util.module_from_spec(spec)
sys.modules["patchjury_probe"] = importlib.import_module("_patchjury.patchjury_probe")
importlib.import_module("_patchjury.server").main()
