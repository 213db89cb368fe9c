"""Fits R_seq by squared error and a pairwise term, and R_line by a pairwise loss alone."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import mse_loss, softplus

from credit.data import Table
from credit.model import Ensemble, Scorer
from credit.pairs import Indexes, draw_pairs, split

# Takes the model's name, the step and the loss.
Report = Callable[[str, int, float], None]

# With fewer issues, what is held out says too little about when to stop.
FEWEST_ISSUES_TO_HOLD_OUT = 50
CHECK_EVERY = 25


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    steps: int = 600
    batch: int = 256
    members: int = 4
    hidden: int = 32
    dropout: float = 0.15
    learning_rate: float = 3e-3
    weight_decay: float = 0.3
    pairwise_weight: float = 0.5


@dataclass(frozen=True)
class Examples:
    pairs: Indexes
    # The rows whose outcome is regressed on. R_line has none.
    rows: Indexes

    def where(self, keep: np.typing.NDArray[np.bool_]) -> "Examples":
        return Examples(self.pairs[keep[self.pairs[:, 0]]], self.rows[keep[self.rows]])

    def sample(self, size: int, random: np.random.Generator) -> "Examples":
        return Examples(
            *(
                some[random.integers(len(some), size=size)] if len(some) else some
                for some in (self.pairs, self.rows)
            )
        )


def examples_of(name: str, table: Table, rows: Indexes, random: np.random.Generator) -> Examples:
    pairs = draw_pairs(split(rows, table.issues), table.labels, table.patches, 128, random)
    if len(pairs) == 0:
        raise ValueError(f"{name} needs an issue with both a passing and a failing edit of source code")
    if name == "r-seq":
        return Examples(pairs, rows)
    # Credit is shared within a patch, so half of the pairs are two spans of one, where there are such.
    within = draw_pairs(split(rows, table.patches), table.labels, table.patches, 4, random)
    if len(within) > 0:
        pairs = np.concatenate([pairs, random.choice(within, len(pairs))])
    return Examples(pairs, rows[:0])


def loss_of(scorer: Scorer, table: Table, examples: Examples, settings: Settings) -> Tensor:
    scores = scorer(torch.from_numpy(table.features[examples.pairs]))
    pairwise = softplus(scores[:, 1] - scores[:, 0]).mean()
    if len(examples.rows) == 0:
        return pairwise
    chances = scorer(torch.from_numpy(table.features[examples.rows])).sigmoid()
    passed = torch.from_numpy(table.labels[examples.rows] > 0).float()
    return mse_loss(chances, passed) + settings.pairwise_weight * pairwise


def fit(name: str, table: Table, rows: Indexes, settings: Settings, report: Report | None = None) -> Ensemble:
    """Each member leaves out its own share of the issues, and keeps the weights that did best on them."""
    torch.manual_seed(settings.seed)
    random = np.random.default_rng(settings.seed)
    examples = examples_of(name, table, rows, random)
    issues = random.permutation(np.unique(table.issues[examples.pairs[:, 0]]))
    features = torch.from_numpy(table.features[rows])
    members = []
    for member in range(settings.members):
        enough = len(issues) >= FEWEST_ISSUES_TO_HOLD_OUT
        held_out = np.isin(table.issues, issues[member % 5 :: 5] if enough else [])
        training, check = examples.where(~held_out), examples.where(held_out).sample(8192, random)
        scorer = Scorer(features, table.columns, settings.hidden, settings.dropout)
        optimizer = torch.optim.AdamW(
            scorer.parameters(), settings.learning_rate, weight_decay=settings.weight_decay
        )
        best, lowest = scorer, math.inf
        for step in range(1, settings.steps + 1):
            optimizer.zero_grad()
            loss = loss_of(scorer.train(), table, training.sample(settings.batch, random), settings)
            torch.autograd.backward(loss)
            optimizer.step()
            if report:
                report(name, member * settings.steps + step, loss.item())
            if enough and (step % CHECK_EVERY == 0 or step == settings.steps):
                with torch.no_grad():
                    checked = loss_of(scorer.eval(), table, check, settings).item()
                if checked < lowest:
                    best, lowest = copy.deepcopy(scorer), checked
        members.append(best)
    return Ensemble(members).eval()
