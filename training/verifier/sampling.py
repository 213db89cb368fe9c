"""Draws training groups from each issue's candidates."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from verifier.data import Floats, Indexes, Issue

GROUP_SIZES = (1, 2, 2, 3, 3, 4, 4, 4, 4, 4, 4, 5, 6, 8, 8, 8, 12, 20)
CANDIDATES_PER_BATCH = 384
WITHOUT_ISSUE = 0.1
# Which issues have their repository at hand would otherwise give away their base rate.
WITHOUT_REPOSITORY = 0.3
# Users bring attempts by agents of like strength, where telling a weak agent's style is no help.
LIKE_STRENGTH = 0.6
STRENGTH_WINDOW = 0.06


@dataclass(frozen=True)
class Batch:
    candidates: Tensor
    pairs: Tensor
    resolved: Tensor
    gold_similarity: Tensor
    """NaN where the issue has no reference patch."""


def to_batch(groups: list[tuple[Issue, Indexes]]) -> Batch:
    """Stacks groups of one size."""

    def gold(issue: Issue, members: Indexes) -> Floats:
        if issue.gold_similarity is None:
            return np.full(len(members), np.nan, dtype=np.float32)
        return issue.gold_similarity[members]

    return Batch(
        torch.from_numpy(np.stack([issue.candidates[members] for issue, members in groups])),
        torch.from_numpy(np.stack([issue.pairs[members[:, None], members] for issue, members in groups])),
        torch.from_numpy(np.stack([issue.resolved[members] for issue, members in groups])),
        torch.from_numpy(np.stack([gold(issue, members) for issue, members in groups])),
    )


def system_strengths(issues: list[Issue]) -> dict[str, float]:
    """How much more often each system is right than its rivals on the same issues."""
    margins: dict[str, list[float]] = defaultdict(list)
    for issue in issues:
        for system, margin in zip(issue.systems, issue.resolved - issue.resolved.mean(), strict=True):
            margins[system].append(float(margin))
    return {system: sum(values) / (len(values) + 5) for system, values in margins.items()}


class Sampler:
    def __init__(self, issues: list[Issue], issue_columns: Indexes, random: np.random.Generator) -> None:
        self.issues = issues
        self.issue_columns = issue_columns
        self.random = random
        strengths = system_strengths(issues)
        self.strengths = [np.array([strengths[system] for system in issue.systems]) for issue in issues]
        self.counts = np.array([len(issue.resolved) for issue in issues])

    def draw(self) -> tuple[Batch, Tensor]:
        """A batch, and for each group the mean strength of the systems behind it."""
        size = min(int(self.random.choice(GROUP_SIZES)), int(self.counts.max()))
        # An issue with many candidates holds more to learn, but not in proportion.
        weights = np.sqrt(self.counts) * (self.counts >= size)
        chosen = self.random.choice(
            len(self.issues), CANDIDATES_PER_BATCH // max(size, 4), p=weights / weights.sum()
        )
        groups = [(index, self._members(index, size)) for index in chosen]
        batch = to_batch([(self._view(self.issues[index]), members) for index, members in groups])
        blinded = np.flatnonzero(self.random.random(len(chosen)) < WITHOUT_ISSUE)
        batch.candidates.numpy()[np.ix_(blinded, np.arange(size), self.issue_columns)] = 0
        strengths = np.stack([self.strengths[index][members] for index, members in groups])
        return batch, torch.from_numpy(strengths).float().mean(1, keepdim=True)

    def _view(self, issue: Issue) -> Issue:
        if issue.with_repository is None or self.random.random() < WITHOUT_REPOSITORY:
            return issue
        return issue.with_repository

    def _members(self, index: int, size: int) -> Indexes:
        strengths = self.strengths[index]
        keys = self.random.gumbel(size=len(strengths))
        if self.random.random() < LIKE_STRENGTH:
            centre = strengths[self.random.integers(len(strengths))]
            keys -= ((strengths - centre) / STRENGTH_WINDOW) ** 2 / 2
        return np.argsort(-keys)[:size]
