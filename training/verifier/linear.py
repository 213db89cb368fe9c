"""A heavily regularised linear ranker. It errs in other ways than the networks, so the two are blended."""

from collections import Counter

import torch
from torch import Tensor

from verifier.data import Columns, Issue

RIDGE = 1500.0
NEWTON_STEPS = 6
# A rare flag would otherwise be scaled up until the ridge no longer held it.
LEAST_SPREAD = 0.08


def summarize(candidates: Tensor, pairs: Tensor) -> Tensor:
    """Own features, and the mean and greatest likeness to a rival, each against the group's mean."""
    totals = pairs.sum(-2)
    rows = torch.cat([candidates, totals / totals[..., :1].clamp(min=1), pairs.amax(-2)], -1)
    return rows - rows.mean(-2, keepdim=True)


def fit_linear(issues: list[Issue], columns: Columns) -> Tensor:
    """Weights for `summarize`, from each right and wrong candidate that share a listed group."""
    summaries: list[Tensor] = []
    contrasts: list[tuple[str, Tensor]] = []
    for issue in issues:
        for view in (issue, issue.with_repository or issue):
            for group in issue.groups:
                members = group.members
                is_right = torch.from_numpy(issue.resolved[members] > 0)
                if is_right.all() or not is_right.any():
                    continue
                pairs = view.pairs[members[:, None], members]
                rows = summarize(torch.from_numpy(view.candidates[members]), torch.from_numpy(pairs))
                summaries.append(rows)
                contrasts.append((group.pool, (rows[is_right, None] - rows[None, ~is_right]).flatten(0, 1)))
    width = issues[0].candidates.shape[1] + 2 * issues[0].pairs.shape[2]
    if not contrasts:
        return torch.zeros(width)

    spread = torch.cat(summaries).std(0).clamp(min=LEAST_SPREAD)
    differences = torch.cat([rows for _, rows in contrasts]) / spread
    # Every pool weighs the same, and within it every group. Each group is here twice.
    sizes = Counter(pool for pool, _ in contrasts)
    per_pool = len(contrasts) / len(sizes) / 2
    shares = torch.cat(
        [torch.full((len(rows),), per_pool / sizes[pool] / len(rows)) for pool, rows in contrasts]
    )

    is_flaw, is_used = torch.zeros(width, dtype=torch.bool), torch.ones(width, dtype=torch.bool)
    is_flaw[columns.flaws] = True
    is_used[columns.languages] = False
    while True:
        weights = _ridge_logistic(differences * is_used, shares) * is_used
        # A flaw may only count against its candidate.
        rewarded = is_flaw & (weights > 0)
        if not rewarded.any():
            return weights / spread
        is_used &= ~rewarded


def _ridge_logistic(differences: Tensor, shares: Tensor) -> Tensor:
    weights = torch.zeros(differences.shape[1])
    for _ in range(NEWTON_STEPS):
        wrong = torch.sigmoid(-differences @ weights)
        curvature = (differences.T * (shares * wrong * (1 - wrong))) @ differences
        gradient = differences.T @ (shares * wrong) - RIDGE * weights
        weights = weights + torch.linalg.solve(curvature + RIDGE * torch.eye(len(weights)), gradient)
    return weights
