"""Finds and reads the user's files, however their editor saved them."""

import gzip
import json
import os
import zlib
from pathlib import Path
from typing import Any

import webencodings

from recipes import RecipeError

TRAINING = Path(__file__).resolve().parent.parent
CLONE = TRAINING.parent

Row = dict[str, Any]


def user_folder() -> Path:
    """Where the command was typed. `uv run --directory` moves the process, but leaves the shell's PWD."""
    shell = Path(os.environ.get("PWD", ""))
    moved = "UV" in os.environ and Path.cwd() == TRAINING and shell.is_absolute() and shell.is_dir()
    return shell if moved else Path.cwd()


def user_path(text: str) -> Path:
    return (user_folder() / os.path.expanduser(text)).resolve()


def read_text(path: Path) -> str:
    try:
        data = path.read_bytes()
        if data.startswith(b"\x1f\x8b"):
            data = gzip.decompress(data)
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
        return text.replace("\r\n", "\n").replace("\r", "\n")
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise RecipeError(f"{path} is a damaged gzip file: {error}") from None
    except OSError as error:
        raise RecipeError(f"Cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise RecipeError(f"{path} is neither UTF-8 nor marked UTF-16: see byte {error.start}") from None


def numbered_rows(path: Path) -> list[tuple[int, Row]]:
    """The objects of a JSON Lines file, plain or gzipped, with their line numbers."""
    rows = []
    # Not splitlines(), which also splits at characters that JSON allows inside a string.
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise RecipeError(f"{path}, line {number}: not JSON ({getattr(error, 'msg', error)})") from None
        if not isinstance(row, dict):
            raise RecipeError(f"{path}, line {number}: not a JSON object")
        rows.append((number, row))
    return rows


def read_rows(path: Path) -> list[Row]:
    return [row for _, row in numbered_rows(path)]


def write_rows(path: Path, rows: list[Row]) -> None:
    """A run that is stopped leaves the whole file or none."""
    partial = path.with_name(f"{path.name}.partial")
    partial.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    partial.replace(path)
