"""How far a step on a task would also be a step on the trusted validation tasks."""

from collections.abc import Sequence

import torch

from recipes.models import Model
from recipes.recorded import Recorded


def by_task(recorded: Sequence[Recorded], role: str) -> dict[str, list[Recorded]]:
    groups: dict[str, list[Recorded]] = {}
    for one in recorded:
        if one.role == role:
            groups.setdefault(one.task, []).append(one)
    return groups


def gradient_of(model: Model, group: Sequence[Recorded]) -> torch.Tensor:
    """Over the weights that train, which are LoRA's, as one vector."""
    model.zero_grad()
    for one in group:
        one.loss(model).backward()  # type: ignore[no-untyped-call]
    weights = [weight for weight in model.parameters() if weight.grad is not None]
    return torch.cat([weight.grad.flatten().float() for weight in weights])


def alignments(model: Model, recorded: Sequence[Recorded]) -> dict[str, float]:
    """The cosine for each of the solver's tasks. Only two gradients are held at a time."""
    model.eval()
    validation = by_task(recorded, "validation")
    if not validation:
        return {}
    direction = sum(gradient_of(model, group) for group in validation.values()) / len(validation)
    return {
        task: float(torch.cosine_similarity(gradient_of(model, group), torch.as_tensor(direction), 0, 1e-30))
        for task, group in by_task(recorded, "solver").items()
    }
