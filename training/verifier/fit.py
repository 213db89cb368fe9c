"""Fits and calibrates one verifier, using nothing but the issues that it is given."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from verifier.data import Columns, Indexes, Issue
from verifier.linear import fit_linear
from verifier.model import Calibration, Member, Verifier
from verifier.sampling import Batch, Sampler, to_batch


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    members: int = 5
    steps: int = 1500
    learning_rate: float = 3e-3
    direct_learning_rate: float = 3e-2
    weight_decay: float = 1.0
    ranking_weight: float = 0.5
    gold_weight: float = 0.5


def ranking_loss(logits: Tensor, resolved: Tensor) -> Tensor:
    """Logistic loss over every pair of a right and a wrong candidate in the same group."""
    ordered = resolved.unsqueeze(2) * (1 - resolved).unsqueeze(1)
    losses = functional.softplus(logits.unsqueeze(1) - logits.unsqueeze(2)) * ordered
    pair_counts = ordered.sum((1, 2))
    return (losses.sum((1, 2)) / pair_counts.clamp(min=1)).sum() / (pair_counts > 0).sum().clamp(min=1)


def loss_of(logits: Tensor, gold_logits: Tensor, batch: Batch, settings: Settings) -> Tensor:
    known = ~batch.gold_similarity.isnan()
    gold = functional.binary_cross_entropy_with_logits(
        gold_logits, batch.gold_similarity.nan_to_num(), weight=known.float()
    )
    return (
        functional.binary_cross_entropy_with_logits(logits, batch.resolved)
        + settings.ranking_weight * ranking_loss(logits, batch.resolved)
        + settings.gold_weight * gold
    )


def fit_member(issues: list[Issue], columns: Columns, settings: Settings, seed: int) -> Member:
    torch.manual_seed(seed)
    sampler = Sampler(issues, columns.from_issue, np.random.default_rng(seed))
    rows = torch.from_numpy(np.concatenate([issue.candidates for issue in issues]))
    member = Member(rows, issues[0].pairs.shape[2], columns)
    # Explains away how strong a group's agents are, so that guessing it from style gains little.
    strength_weight = torch.zeros(1, requires_grad=True)
    network = [weights for weights in member.parameters() if weights is not member.direct_weights]
    optimizer = torch.optim.AdamW(network, weight_decay=settings.weight_decay)
    optimizer.add_param_group({"params": [member.direct_weights, strength_weight], "weight_decay": 0})
    peak_rates = [settings.learning_rate, settings.direct_learning_rate]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, peak_rates, total_steps=settings.steps)
    for _ in range(settings.steps):
        batch, strengths = sampler.draw()
        logits, gold_logits = member(batch.candidates, batch.pairs).unbind(-1)
        optimizer.zero_grad()
        loss = loss_of(logits + 3 * strength_weight * strengths, gold_logits, batch, settings)
        torch.autograd.backward(loss)
        optimizer.step()
        schedule.step()
    return member.eval()


@torch.no_grad()
def score_groups(verifier: Verifier, issues: list[Issue]) -> list[Tensor]:
    """A row of level, lead and label for each candidate of the issues' fixed groups."""
    by_size: dict[int, list[tuple[Issue, Indexes]]] = defaultdict(list)
    for issue in issues:
        for group in issue.groups:
            by_size[len(group.members)].append((issue.with_repository or issue, group.members))
    batches = [to_batch(groups) for groups in by_size.values()]
    scored = [(*verifier.level_and_lead(batch.candidates, batch.pairs), batch.resolved) for batch in batches]
    return [torch.stack(torch.broadcast_tensors(*parts), -1).flatten(0, 1) for parts in scored]  # type: ignore[no-untyped-call]


def calibrate(level: Tensor, lead: Tensor, resolved: Tensor) -> Calibration:
    """Platt scaling, pulled toward no change so that a handful of labels cannot swing it."""
    change = torch.zeros(3, requires_grad=True)
    optimizer = torch.optim.LBFGS([change], max_iter=100, line_search_fn="strong_wolfe")

    def closure() -> Tensor:
        optimizer.zero_grad()
        calibrated = level * change[0].exp() + lead * change[1].exp() + change[2]
        misfit = functional.binary_cross_entropy_with_logits(calibrated, resolved, reduction="sum")
        loss = (misfit + 10 * change.square().sum()) / len(resolved)
        torch.autograd.backward(loss)
        return loss

    optimizer.step(closure)  # type: ignore[no-untyped-call]
    log_level, log_lead, shift = change.tolist()
    return Calibration(float(np.exp(log_level)), float(np.exp(log_lead)), shift)


def fit(issues: list[Issue], columns: Columns, settings: Settings) -> Verifier:
    """Each member leaves out its own share of the issues. Its scores on those calibrate the whole."""
    if len(issues) < settings.members or settings.members < 2:
        raise ValueError(
            f"training needs 2 or more members and an issue for each, but has {len(issues)} issues"
        )
    shares = np.random.default_rng(settings.seed).permutation(len(issues)) % settings.members
    members: list[Member] = []
    linear: list[Tensor] = []
    held_out: list[Tensor] = []
    for number in range(settings.members):
        seen = [issue for issue, share in zip(issues, shares, strict=True) if share != number]
        unseen = [issue for issue, share in zip(issues, shares, strict=True) if share == number]
        members.append(fit_member(seen, columns, settings, settings.seed * settings.members + number))
        linear.append(fit_linear(seen, columns))
        held_out += score_groups(
            Verifier(members[-1:], linear[-1], columns.edit_similarity, Calibration()), unseen
        )
    if not held_out:
        raise ValueError("training needs at least one group to calibrate on")
    calibration = calibrate(*torch.cat(held_out).unbind(1))
    return Verifier(members, torch.stack(linear).mean(0), columns.edit_similarity, calibration).eval()
