"""A small ensemble that scores each rival in view of the others."""

import math

import torch
from torch import Tensor, nn


class Stacked(nn.Module):
    """One linear layer for each member, run as a single batched product."""

    def __init__(self, members: int, inputs: int, outputs: int, scale: float = 1.0) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(members, 1, inputs, outputs) * scale / math.sqrt(inputs))
        self.bias = nn.Parameter(torch.zeros(members, 1, 1, outputs))

    def forward(self, values: Tensor) -> Tensor:
        members, lists, rivals, inputs = values.shape
        product = torch.bmm(values.reshape(members, lists * rivals, inputs), self.weight[:, 0])
        return product.reshape(members, lists, rivals, -1) + self.bias


class Ranker(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, mean: Tensor, spread: Tensor, members: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.register_buffer("mean", mean)
        self.register_buffer("spread", spread)
        self.members = members
        self.drop = nn.Dropout(dropout)
        self.linear = Stacked(members, len(mean), 1, scale=0.1)
        self.first = Stacked(members, len(mean), hidden, scale=0.5)
        self.context = Stacked(members, hidden, hidden, scale=0.1)
        self.last = Stacked(members, hidden, 1, scale=0.1)
        # Turns a rival's share of its list into log-odds.
        self.calibration = nn.Parameter(torch.tensor([1.0, 0.0, 0.5]))

    def scores(self, features: Tensor, present: Tensor) -> Tensor:
        """[member, list, rival] from [list, rival, feature]."""
        values = ((features - self.mean) / self.spread).clamp(-6, 6)
        values = self.drop(values).expand(self.members, -1, -1, -1)
        hidden = torch.relu(self.first(values)) * present[..., None]
        hidden = torch.relu(hidden + self.context(hidden.amax(dim=2, keepdim=True)))
        scores: Tensor = (self.linear(values) + self.last(hidden))[..., 0]
        return scores - 1e4 * (1 - present)

    def log_odds(self, scores: Tensor) -> Tensor:
        share = scores.log_softmax(dim=-1)
        return self.calibration[0] * share + self.calibration[1] * share.exp() + self.calibration[2]

    def forward(self, features: Tensor) -> Tensor:
        present = torch.ones_like(features[None, :, 0])
        return self.log_odds(self.scores(features[None], present).mean(dim=0))[0]
