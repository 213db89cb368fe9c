"""Reads the output of `patchjury features`."""

import json
from dataclasses import dataclass, replace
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
    with_repository: "Issue | None" = None
    """The same candidates as read against their repository. The fields above are from their text alone."""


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
    path = folder / "features.f32"
    candidate_width, pair_width = len(manifest["candidateFeatures"]), len(manifest["pairFeatures"])
    sizes = [len(entry["resolved"]) for entry in manifest["issues"]]
    views = [2 if entry.get("hasRepository") else 1 for entry in manifest["issues"]]
    lengths = [size * candidate_width + size * size * pair_width for size in sizes]
    if not sizes or path.stat().st_size != 4 * int(np.dot(views, lengths)):
        raise ValueError(f"{folder}: features.f32 does not match manifest.json; export the features again")
    # Mapped, so that the processes which train side by side share one copy.
    values = np.asarray(np.memmap(path, dtype=np.float32, mode="c"))
    start = 0

    def take(*shape: int) -> Floats:
        nonlocal start
        first, start = start, start + int(np.prod(shape))
        return values[first:start].reshape(shape)

    issues: list[Issue] = []
    for entry, size, view_count in zip(manifest["issues"], sizes, views, strict=True):
        gold = entry["goldSimilarity"]
        issue = Issue(
            id=entry["id"],
            fold=entry["fold"],
            languages=entry["languages"],
            candidates=take(size, candidate_width),
            pairs=take(size, size, pair_width),
            resolved=np.array(entry["resolved"], dtype=np.float32),
            systems=entry["systems"],
            gold_similarity=None if gold is None else np.array(gold, dtype=np.float32),
            groups=[
                Group(group["pool"], np.array(group["members"], dtype=np.int64))
                for group in entry["groups"]
                if group["members"]
            ],
        )
        if view_count == 2:
            other = replace(issue, candidates=take(size, candidate_width), pairs=take(size, size, pair_width))
            issue = replace(issue, with_repository=other)
        issues.append(issue)
    families = np.array([feature.get("family", "") for feature in manifest["candidateFeatures"]])
    from_issue, flaws, languages = (
        np.flatnonzero(np.isin(families, names)) for names in (["issue"], ["flaws", "findings"], ["language"])
    )
    pair_names = [feature["name"] for feature in manifest["pairFeatures"]]
    columns = Columns(from_issue, flaws, languages, pair_names.index("edit similarity"))
    return Dataset(manifest["featureVersion"], columns, issues)
