"""A small network that scores one row, and the mean of several."""

import torch
from torch import Tensor, nn


class Scorer(nn.Module):
    mean: Tensor
    scale: Tensor
    is_flaw: Tensor

    def __init__(self, rows: Tensor, columns: list[str], hidden: int, dropout: float) -> None:
        super().__init__()
        is_flaw = torch.tensor([float(name.startswith("flaw.")) for name in columns])
        self.register_buffer("is_flaw", is_flaw)
        self.register_buffer("mean", rows.mean(dim=0))
        # Flaws bypass the network, so that they can only lower a score.
        self.register_buffer("scale", (1 - is_flaw) / rows.std(dim=0, correction=0).clamp(min=0.25))
        self.flaw_costs = nn.Parameter(torch.zeros(len(columns), 1))
        self.layers = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(len(columns), hidden), nn.ReLU(), nn.Linear(hidden, 1)
        )

    def forward(self, features: Tensor) -> Tensor:
        # The clamp keeps a policy from earning ever more by piling up one construct.
        values = ((features - self.mean) * self.scale).clamp(-4, 4)
        costs = (features * self.is_flaw) @ nn.functional.softplus(8 * self.flaw_costs)
        scores: Tensor = self.layers(values) - costs
        return scores[..., 0]


class Ensemble(nn.Module):
    def __init__(self, members: list[Scorer]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, features: Tensor) -> Tensor:
        return torch.stack([member(features) for member in self.members]).mean(dim=0)
