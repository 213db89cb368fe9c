"""PPO with a reward for every token, on TRL's GRPOTrainer.

TRL samples, and takes the clipped ratio and the KL to the reference. It would give all tokens of a completion
one advantage, which erases their credit. This puts the advantages of GAE in its place, and adds a value loss.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from pydantic import Field, PositiveFloat
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream
from torch import Tensor
from trl import GRPOTrainer

from recipes.config import Section
from recipes.ppo_value import ValueHead, gae, value_errors, whiten

# What TRL leaves at full length when it trims the padding of a batch.
PER_TOKEN = ("advantages", "returns", "old_values")


@dataclass(frozen=True)
class Sampled:
    text: str
    # Where each sampled token lies in the text, in code points.
    offsets: list[tuple[int, int]]


class CriticSettings(Section):
    gamma: float = Field(default=1.0, ge=0, le=1)
    lam: float = Field(default=0.95, ge=0, le=1)
    whiten: bool = True
    loss_weight: PositiveFloat = 0.1
    clip: PositiveFloat = 0.2
    learning_rate: PositiveFloat = 1e-4


# A reward for each token of each completion, and figures to log.
TokenRewards = Callable[[list[Sampled]], tuple[list[list[float]], dict[str, float]]]


def decode_sampled(tokenizer: Tokenizer, tokens: Sequence[int]) -> Sampled:
    """Encoding the text again would not do: a model may spell it with other tokens than the tokenizer does.

    Tokens that each hold a part of one character share its place. The end of the turn has an empty one.
    """
    stream, text = DecodeStream(skip_special_tokens=True), ""
    offsets: list[tuple[int, int]] = []
    for count, token in enumerate(tokens, 1):
        try:
            piece = stream.step(tokenizer, token)
        except Exception:
            # A stray byte can change how the bytes before it decode, which the stream refuses.
            stream, piece = DecodeStream(skip_special_tokens=True), "\ufffd"
        if piece:
            offsets += [(len(text), len(text) + len(piece))] * (count - len(offsets))
            text += piece
    return Sampled(text, offsets + [(len(text), len(text))] * (len(tokens) - len(offsets)))


class TokenPpoTrainer(GRPOTrainer):  # type: ignore[misc]
    def __init__(self, token_rewards: TokenRewards, settings: CriticSettings, **arguments: object) -> None:
        super().__init__(reward_funcs=self.total, **arguments)
        self.token_rewards, self.settings = token_rewards, settings
        self.latest_rewards: list[list[float]] = []
        self.value_head = ValueHead(self.model, settings.learning_rate, self.accelerator)
        self.add_callback(self.value_head)

    def total(
        self, completion_ids: list[list[int]], log_metric: Callable[[str, float], None], **_columns: object
    ) -> list[float]:
        """TRL's reward function. The sums only make its curves."""
        tokenizer = self.processing_class.backend_tokenizer
        sampled = [decode_sampled(tokenizer, tokens) for tokens in completion_ids]
        self.latest_rewards, figures = self.token_rewards(sampled)
        for name, figure in figures.items():
            log_metric(name, figure)
        return [sum(rewards) for rewards in self.latest_rewards]

    @torch.no_grad()
    def values_of(self, batch: dict[str, Tensor]) -> Tensor:
        tokens = torch.cat([batch["prompt_ids"], batch["completion_ids"]], dim=1)
        mask = torch.cat([batch["prompt_mask"], batch["completion_mask"]], dim=1)
        size = self.args.per_device_train_batch_size
        with self.value_head.watching(batch["completion_ids"].size(1)) as values, self.accelerator.autocast():
            for rows, attended in zip(torch.split(tokens, size), torch.split(mask, size), strict=True):
                self.model(input_ids=rows, attention_mask=attended, logits_to_keep=1, use_cache=False)
        return torch.cat(values)

    def _generate_and_score_completions(self, inputs: list[dict[str, Any]]) -> dict[str, Tensor]:
        batch: dict[str, Tensor] = super()._generate_and_score_completions(inputs)
        mask, values = batch["completion_mask"], self.values_of(batch)
        rewards = values.new_tensor([row + [0.0] * (mask.size(1) - len(row)) for row in self.latest_rewards])
        advantages, returns = gae(rewards, values, mask, self.settings.gamma, self.settings.lam)
        if self.settings.whiten:
            advantages = whiten(advantages, mask, self.accelerator)
        return {**batch, "advantages": advantages, "returns": returns, "old_values": values}

    def _compute_loss(self, model: torch.nn.Module, inputs: dict[str, Tensor]) -> Tensor:
        mask = inputs["completion_mask"]
        inputs = {**inputs, **{name: inputs[name][:, : mask.size(1)] for name in PER_TOKEN}}
        with self.value_head.watching(mask.size(1)) as values:
            policy_loss: Tensor = super()._compute_loss(model, inputs)
        errors = value_errors(values[0], inputs["old_values"], inputs["returns"], self.settings.clip)
        value_loss = (errors * mask).sum() / mask.sum().clamp(min=1)
        self._metrics["train"]["value_loss"].append(
            self.accelerator.reduce(value_loss.detach(), "mean").item()
        )
        steps: int = self.current_gradient_accumulation_steps
        return policy_loss + self.settings.loss_weight * value_loss / steps

    def _save_checkpoint(self, model: torch.nn.Module, trial: object) -> None:
        # First, so that a checkpoint which looks whole has it.
        if self.args.should_save:
            self.value_head.save(Path(self.args.output_dir) / f"checkpoint-{self.state.global_step}")
        super()._save_checkpoint(model, trial)

    def _load_optimizer_and_scheduler(self, checkpoint: str | None) -> None:
        super()._load_optimizer_and_scheduler(checkpoint)
        if checkpoint is not None:
            self.value_head.load(Path(checkpoint))
