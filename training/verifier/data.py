"""Reads the output of `patchjury features`."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indexes = NDArray[np.int64]


@dataclass(frozen=True)
class Group:
    pool: str
    members: Indexes


@dataclass(frozen=True)
class Issue:
    """All candidates of one issue. Any subset of its rows and columns is a valid group."""

    id: str
    fold: int | None
    languages: list[str]
    candidates: Floats
    pairs: Floats
    resolved: Floats
    systems: list[str]
    gold_similarity: Floats | None
    groups: list[Group]


@dataclass(frozen=True)
class Columns:
    """Where the features that training treats specially are."""

    from_issue: Indexes
    flaws: Indexes
    languages: Indexes
    edit_similarity: int


@dataclass(frozen=True)
class Dataset:
    feature_version: int
    columns: Columns
    issues: list[Issue]


def load(folder: Path) -> Dataset:
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    values = np.fromfile(folder / "features.f32", dtype=np.float32)
    candidate_width, pair_width = len(manifest["candidateFeatures"]), len(manifest["pairFeatures"])
    sizes = [len(entry["resolved"]) for entry in manifest["issues"]]
    if len(values) != sum(size * candidate_width + size * size * pair_width for size in sizes):
        raise ValueError(f"{folder}: features.f32 does not match manifest.json; export the features again")

    issues: list[Issue] = []
    start = 0
    for entry, size in zip(manifest["issues"], sizes, strict=True):
        middle = start + size * candidate_width
        end = middle + size * size * pair_width
        gold = entry["goldSimilarity"]
        issues.append(
            Issue(
                id=entry["id"],
                fold=entry["fold"],
                languages=entry["languages"],
                candidates=values[start:middle].reshape(size, candidate_width),
                pairs=values[middle:end].reshape(size, size, pair_width),
                resolved=np.array(entry["resolved"], dtype=np.float32),
                systems=entry["systems"],
                gold_similarity=None if gold is None else np.array(gold, dtype=np.float32),
                groups=[
                    Group(group["pool"], np.array(group["members"], dtype=np.int64))
                    for group in entry["groups"]
                    if group["members"]
                ],
            )
        )
        start = end
    families = np.array([feature.get("family", "") for feature in manifest["candidateFeatures"]])
    from_issue, flaws, languages = (
        np.flatnonzero(families == name) for name in ("issue", "flaws", "language")
    )
    pair_names = [feature["name"] for feature in manifest["pairFeatures"]]
    columns = Columns(from_issue, flaws, languages, pair_names.index("edit similarity"))
    return Dataset(manifest["featureVersion"], columns, issues)
