"""Attention over a set of candidates, steered by how each pair of them resembles each other."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from verifier.data import Columns
from verifier.linear import summarize

WIDTH = 48
PAIR_WIDTH = 24
HEADS = 4
DROPOUT = 0.25
# Keeps an input far from anything seen in training, such as a huge patch, from swamping the rest.
INPUT_LIMIT = 4.0
# Among strong agents, plain agreement ranks better than what the members learn from weaker ones.
AGREEMENT_WEIGHT = 6.0
LINEAR_WEIGHT = 2.0


class Member(nn.Module):
    """Takes candidates [groups, size, features] and pairs [groups, size, size, features].

    Every step treats candidates alike and pools over rivals, so order cannot matter and any size works.
    """

    centre: Tensor
    spread: Tensor
    is_free: Tensor
    is_flaw: Tensor
    has_base_rate: Tensor

    def __init__(self, candidate_rows: Tensor, pair_width: int, columns: Columns) -> None:
        super().__init__()
        candidate_width = candidate_rows.shape[1]
        self.register_buffer("centre", candidate_rows.mean(0))
        self.register_buffer("spread", candidate_rows.std(0, correction=0).clamp(min=0.3))
        is_flaw, is_language = torch.zeros(2, candidate_width)
        is_flaw[columns.flaws] = is_language[columns.languages] = 1
        # The commonest language is the reference, so one that was never seen gets its base rate.
        counts = candidate_rows.sum(0) * is_language
        self.register_buffer("has_base_rate", is_language * (counts < counts.max()))
        self.register_buffer("is_flaw", is_flaw)
        self.register_buffer("is_free", 1 - is_flaw - is_language)
        self.direct_weights = nn.Parameter(torch.zeros(candidate_width))
        self.input_dropout = nn.Dropout(DROPOUT)
        self.pair = nn.Sequential(nn.Linear(pair_width, PAIR_WIDTH), nn.ReLU())
        summary_width = 2 * pair_width + PAIR_WIDTH + 1
        self.encode = nn.Sequential(
            nn.Linear(2 * (candidate_width + summary_width), WIDTH), nn.ReLU(), nn.Dropout(DROPOUT)
        )
        self.pair_attention = nn.Linear(PAIR_WIDTH, HEADS)
        self.rival_attention = nn.Linear(WIDTH, HEADS, bias=False)
        self.value = nn.Linear(WIDTH, WIDTH)
        self.mix = nn.Sequential(nn.Linear(3 * WIDTH, WIDTH), nn.ReLU(), nn.Dropout(DROPOUT))
        self.output = nn.Linear(WIDTH, 2)

    def forward(self, candidates: Tensor, pairs: Tensor) -> Tensor:
        """Returns [groups, size, 2]: the logits of being right, and of resembling the reference patch."""
        own = ((candidates - self.centre) / self.spread).clamp(-INPUT_LIMIT, INPUT_LIMIT)
        own = self.input_dropout(own * self.is_free)
        is_rival = pairs[..., :1]
        share = 1 / is_rival.sum(2).clamp(min=1)
        links = self.pair(pairs) * is_rival
        likeness = torch.cat([pairs.sum(2) * share, pairs.amax(2), links.sum(2) * share, share], -1)
        inputs = torch.cat([own, 3 * likeness], -1)
        hidden = self.encode(torch.cat([inputs, inputs - inputs.mean(1, keepdim=True)], -1))

        scores = self.pair_attention(links) + self.rival_attention(hidden).unsqueeze(1)
        weights = scores.permute(0, 3, 1, 2).softmax(-1)
        values = self.value(hidden).unflatten(-1, (HEADS, WIDTH // HEADS)).transpose(1, 2)
        gathered = (weights @ values).transpose(1, 2).flatten(2)
        mixed = self.mix(torch.cat([hidden, gathered, hidden - hidden.mean(1, keepdim=True)], -1))
        right, like_gold = self.output(hidden + mixed).split(1, -1)
        return torch.cat([right + self._direct(candidates), like_gold], -1)

    def _direct(self, candidates: Tensor) -> Tensor:
        """A flaw can only count against its candidate, and a language only shifts the whole group."""
        penalties = candidates @ (functional.softplus(self.direct_weights) * self.is_flaw).unsqueeze(1)
        base_rates = candidates @ (self.direct_weights * self.has_base_rate).unsqueeze(1)
        return base_rates.mean(1, keepdim=True) - penalties


class Calibration(NamedTuple):
    level: float = 1
    lead: float = 1
    shift: float = 0


class Verifier(nn.Module):
    """The members set a group's level. They, the linear ranker and agreement set a candidate's lead."""

    linear_weights: Tensor

    def __init__(
        self, members: list[Member], linear_weights: Tensor, similarity_column: int, calibration: Calibration
    ) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.calibration = calibration
        weights = LINEAR_WEIGHT * linear_weights
        weights[len(members[0].centre) + similarity_column] += AGREEMENT_WEIGHT
        self.register_buffer("linear_weights", weights.unsqueeze(1))

    def level_and_lead(self, candidates: Tensor, pairs: Tensor) -> tuple[Tensor, Tensor]:
        logits = torch.cat([member(candidates, pairs)[..., :1] for member in self.members], -1).mean(-1)
        level = logits.mean(1, keepdim=True)
        return level, logits - level + (summarize(candidates, pairs) @ self.linear_weights).squeeze(-1)

    def forward(self, candidates: Tensor, pairs: Tensor) -> Tensor:
        level, lead = self.level_and_lead(candidates, pairs)
        return level * self.calibration.level + lead * self.calibration.lead + self.calibration.shift
