"""Draws the pairs of rows that the pairwise losses compare."""

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.int64]


def split(rows: Indexes, keys: Indexes) -> list[Indexes]:
    """The rows of each key. `keys` has an entry for every row of the table, in rising order."""
    return np.split(rows, np.flatnonzero(np.diff(keys[rows])) + 1) if len(rows) else []


def draw_pairs(
    groups: list[Indexes], labels: Indexes, patches: Indexes, each: int, random: np.random.Generator
) -> Indexes:
    """[pair, (better, worse)]: `each` from every group whose labels differ."""
    pairs = [np.empty((0, 2), dtype=np.int64)]
    for rows in groups:
        best = labels[rows] == labels[rows].max()
        worst = labels[rows] == labels[rows].min()
        if best.all():
            continue
        # A patch of many spans is drawn no more often than a patch of one.
        _, owner, counts = np.unique(patches[rows], return_inverse=True, return_counts=True)
        chances = [side / counts[owner] for side in (best, worst)]
        pairs.append(np.stack([random.choice(rows, each, p=p / p.sum()) for p in chances], axis=1))
    return np.concatenate(pairs)
