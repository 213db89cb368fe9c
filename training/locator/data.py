"""Reads the output of `patchjury features --locate`."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

LEVELS = ("files", "functions")


@dataclass(frozen=True)
class Rivals:
    """The files of one issue, or the functions of one file that its fix changed."""

    task: str
    repo: str
    fold: int | None
    features: NDArray[np.float32]
    labels: NDArray[np.bool_]
    gold_count: int


@dataclass(frozen=True)
class Dataset:
    feature_version: int
    lists: dict[str, list[Rivals]]
    # For each level, the columns that are zero where there is no history.
    history_columns: dict[str, list[int]]


def load(folder: Path) -> Dataset:
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    values = np.fromfile(folder / "features.f32", dtype=np.float32)
    columns: dict[str, list[str]] = manifest["columns"]
    lists: dict[str, list[Rivals]] = {level: [] for level in LEVELS}
    end = 0
    for entry in manifest["lists"]:
        shape = (len(entry["labels"]), len(columns[entry["level"]]))
        start, end = end, end + shape[0] * shape[1]
        if end > len(values):
            raise ValueError(f"{folder} holds fewer features than its manifest lists")
        features, labels = values[start:end].reshape(shape), np.array(entry["labels"], dtype=np.bool_)
        if len(labels) > 0:
            rivals = Rivals(entry["id"], entry["repo"], entry["fold"], features, labels, entry["goldCount"])
            lists[entry["level"]].append(rivals)
    history = {
        level: [at for at, name in enumerate(names) if name.split(".")[0] in manifest["fromHistory"]]
        for level, names in columns.items()
    }
    return Dataset(manifest["featureVersion"], lists, history)
