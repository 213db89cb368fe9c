"""Reads the output of `patchjury features --credit`."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Table:
    """One model's rows: patches for R_seq, and spans for R_line. The arrays have an entry for each row."""

    columns: list[str]
    features: NDArray[np.float32]
    # 1 is good, -1 is bad, and 0 is neither.
    labels: NDArray[np.int64]
    issues: NDArray[np.int64]
    patches: NDArray[np.int64]


@dataclass(frozen=True)
class Dataset:
    feature_version: int
    # Of each issue.
    folds: list[int | None]
    sequence: Table
    line: Table


def load(folder: Path) -> Dataset:
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    if "r-seq" not in manifest.get("columns", {}):
        raise ValueError(f"{folder} was not written by `patchjury features --credit`")
    patches = [(at, patch) for at, issue in enumerate(manifest["issues"]) for patch in issue["patches"]]

    def table(name: str, labels: list[list[int]]) -> Table:
        columns = manifest["columns"][name]
        owners = np.repeat(np.arange(len(patches)), [len(some) for some in labels])
        values = np.fromfile(folder / f"{name}.f32", dtype=np.float32)
        if len(values) != len(owners) * len(columns):
            raise ValueError(f"{folder} does not hold the features that its manifest lists")
        flat = np.array([label for some in labels for label in some], dtype=np.int64)
        issues = np.array([issue for issue, _ in patches], dtype=np.int64)[owners]
        return Table(columns, values.reshape(-1, len(columns)), flat, issues, owners)

    return Dataset(
        manifest["featureVersion"],
        [issue["fold"] for issue in manifest["issues"]],
        table("r-seq", [[1 if patch["resolved"] else -1] for _, patch in patches]),
        table("r-line", [patch["labels"] for _, patch in patches]),
    )
