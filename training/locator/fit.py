"""Fits a ranker with a listwise loss, then calibrates it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.nn.utils.rnn import pad_sequence

from locator.data import Rivals
from locator.model import Ranker


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    steps: int = 320
    batch: int = 32
    members: int = 4
    hidden: int = 32
    dropout: float = 0.15
    learning_rate: float = 4e-3
    weight_decay: float = 0.3
    without_history: float = 0.15
    # A repository's share of the draws grows as this power of its issues, so that no one project rules.
    repository_power: float = 0.9


def stack(lists: list[Rivals]) -> tuple[Tensor, Tensor, Tensor]:
    """Features, labels, and which places hold a rival."""
    features = pad_sequence([torch.from_numpy(rivals.features) for rivals in lists], batch_first=True)
    labels = pad_sequence([torch.from_numpy(rivals.labels).float() for rivals in lists], batch_first=True)
    present = pad_sequence([torch.ones(len(rivals.labels)) for rivals in lists], batch_first=True)
    return features, labels, present


def listwise_loss(scores: Tensor, labels: Tensor) -> Tensor:
    """Each right answer against all the wrong ones, and not against the other right ones."""
    wrong = (scores - 1e4 * labels).logsumexp(dim=-1, keepdim=True)
    count = labels.sum(dim=-1)
    each = (torch.nn.functional.softplus(wrong - scores) * labels).sum(dim=-1) / count
    # A fix that changes many places says less about each, and mostly teaches that busy files are right.
    weight = count**-0.7
    return (each * weight).mean() / weight.mean()


def fit(lists: list[Rivals], history_columns: list[int], settings: Settings) -> Ranker:
    answerable = [rivals for rivals in lists if rivals.labels.any()]
    if not answerable:
        raise ValueError("no issue has a right answer among its candidates")
    torch.manual_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    rows = torch.from_numpy(np.concatenate([rivals.features for rivals in answerable]))
    spread = rows.std(dim=0, correction=0).clamp(min=0.15)
    ranker = Ranker(rows.mean(dim=0), spread, settings.members, settings.hidden, settings.dropout)

    by_repository = Counter(rivals.repo for rivals in answerable)
    by_task = Counter(rivals.task for rivals in answerable)
    chances = np.array(
        [
            by_repository[one.repo] ** (settings.repository_power - 1) / by_task[one.task] ** 0.5
            for one in answerable
        ]
    )
    optimizer = torch.optim.AdamW(ranker.parameters(), weight_decay=settings.weight_decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, settings.learning_rate, total_steps=settings.steps
    )
    for _ in range(settings.steps):
        drawn = random.choice(len(answerable), settings.batch, p=chances / chances.sum())
        features, labels, present = stack([answerable[index] for index in drawn])
        keeps_history = torch.rand(settings.batch, 1, 1) >= settings.without_history
        features[..., history_columns] *= keeps_history
        optimizer.zero_grad()
        torch.autograd.backward(listwise_loss(ranker.scores(features, present), labels))
        optimizer.step()
        schedule.step()
    calibrate(ranker.eval(), lists)
    return ranker


def calibrate(ranker: Ranker, lists: list[Rivals]) -> None:
    _, labels, present = stack(lists)
    with torch.no_grad():
        each = [ranker.scores(*stack([rivals])[::2]).mean(dim=0)[0] for rivals in lists]
    scores = pad_sequence(each, batch_first=True, padding_value=-1e4)
    optimizer = torch.optim.Adam([ranker.calibration], lr=0.08)
    for _ in range(150):
        optimizer.zero_grad()
        losses = binary_cross_entropy_with_logits(ranker.log_odds(scores), labels, weight=present)
        torch.autograd.backward(losses)
        optimizer.step()
        with torch.no_grad():
            # Negative slopes would turn the order round.
            ranker.calibration[:2].clamp_(min=0.05)
