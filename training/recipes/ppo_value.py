"""PPO's critic: a value for every token, and the advantages that follow from it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor
from transformers import TrainerCallback

STATE_FILE = "value_head.pt"


def gae(rewards: Tensor, values: Tensor, mask: Tensor, gamma: float, lam: float) -> tuple[Tensor, Tensor]:
    """Advantages and returns. Rows are padded on the right, and nothing follows a row's last token."""
    values = values * mask
    following = torch.nn.functional.pad(values[:, 1:], (0, 1))
    advantages = (rewards + gamma * following - values) * mask
    for position in reversed(range(advantages.size(1) - 1)):
        advantages[:, position] += gamma * lam * advantages[:, position + 1]
    return advantages, advantages + values


def whiten(advantages: Tensor, mask: Tensor, accelerator: Accelerator) -> Tensor:
    """To mean 0 and deviation 1 over the tokens of all processes."""
    real = advantages[mask.bool()]
    count, total = accelerator.reduce(torch.stack([mask.sum().float(), real.sum()]), "sum")
    mean = total / count.clamp(min=1)
    variance = accelerator.reduce((real - mean).square().sum(), "sum") / count.clamp(min=1)
    return torch.as_tensor((advantages - mean) * torch.rsqrt(variance + 1e-8) * mask)


def value_errors(values: Tensor, old_values: Tensor, returns: Tensor, clip: float) -> Tensor:
    """Half the squared error. A value gains nothing by moving further than `clip` from its old one."""
    clipped = old_values + (values - old_values).clamp(-clip, clip)
    return 0.5 * torch.maximum((values - returns).square(), (clipped - returns).square())


class ValueHead(TrainerCallback):
    """A linear layer on the policy's last hidden states.

    It stays outside the policy, with an optimizer of its own. So the policy's checkpoints, and the weights
    that go to vLLM, are those of a plain language model, and a head that starts from zero can learn faster.
    """

    def __init__(self, policy: torch.nn.Module, learning_rate: float, accelerator: Accelerator) -> None:
        model: Any = policy
        self.backbone: torch.nn.Module = model.get_decoder()
        self.accelerator = accelerator
        self.layer = torch.nn.Linear(model.config.get_text_config().hidden_size, 1, device=accelerator.device)
        for weights in self.layer.parameters():
            torch.nn.init.zeros_(weights)
        self.optimizer = torch.optim.Adam(self.layer.parameters(), learning_rate)

    @contextmanager
    def watching(self, length: int) -> Iterator[list[Tensor]]:
        """Gathers, from each pass of the policy, the values of the states before its last `length` tokens."""
        values: list[Tensor] = []

        def note(_module: object, _inputs: object, output: tuple[Tensor, ...]) -> None:
            states = output[0][:, -length - 1 : -1]
            with torch.autocast(states.device.type, enabled=False):
                values.append(self.layer(states.float().to(self.layer.weight.device)).squeeze(-1))

        with self.backbone.register_forward_hook(note):
            yield values

    def on_optimizer_step(self, *_arguments: object, **_named: object) -> None:
        for weights in self.layer.parameters():
            weights.grad = self.accelerator.reduce(weights.grad, "mean")
        self.optimizer.step()
        self.optimizer.zero_grad()

    def save(self, checkpoint: Path) -> None:
        checkpoint.mkdir(parents=True, exist_ok=True)
        state = {"version": 1, "layer": self.layer.state_dict(), "optimizer": self.optimizer.state_dict()}
        torch.save(state, checkpoint / STATE_FILE)

    def load(self, checkpoint: Path) -> None:
        state = torch.load(checkpoint / STATE_FILE, map_location=self.accelerator.device, weights_only=True)
        self.layer.load_state_dict(state["layer"])
        self.optimizer.load_state_dict(state["optimizer"])
