"""Plays many of the bridge's episodes at once. Nothing here needs a trainer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from trl.trainer.utils import selective_log_softmax

from recipes.bridge import Bridge
from recipes.chat import Chat
from recipes.config import Section
from recipes.files import Row
from recipes.models import Model


class EpisodeSettings(Section):
    turns: PositiveInt
    # The model's window. The bridge shortens prompts and tool output to suit it.
    context_tokens: PositiveInt
    turn_tokens: PositiveInt
    temperature: PositiveFloat = 1.0
    # How many turns a process samples together.
    batch: PositiveInt = 16
    # The locator's bonus for ending in exactly this many turns. 0 gives none.
    bonus_turns: NonNegativeInt = 0


class Sample(NamedTuple):
    ids: list[int]
    # Only a sampler other than the trained model itself, such as vLLM, reports these.
    log_probs: list[float] | None = None


Sampler = Callable[[list[list[int]]], list[Sample]]


@dataclass
class Rollout:
    task: Row
    tools: list[Row]
    prompt_ids: list[int]
    # The model's turns exactly as sampled, and between them what it was told.
    completion_ids: list[int] = field(default_factory=list)
    # 1 for each token of the completion that the loss covers.
    mask: list[int] = field(default_factory=list)
    log_probs: list[float] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    # The result of `env.reward`.
    outcome: Row = field(default_factory=dict)

    @property
    def ids(self) -> list[int]:
        return self.prompt_ids + self.completion_ids

    def add(self, sample: Sample, learn: bool) -> None:
        self.completion_ids += sample.ids
        self.mask += [int(learn)] * len(sample.ids)
        self.log_probs += sample.log_probs or [0.0] * len(sample.ids)

    def leave_out(self) -> None:
        self.mask = [0] * len(self.mask)


@dataclass(frozen=True)
class Environment:
    """One of the bridge's agents: "locator", "generator", "one-shot" or "prober"."""

    bridge: Bridge
    agent: str
    settings: EpisodeSettings

    def reset(self, tasks: Sequence[Row]) -> list[Row]:
        limits = self.settings.model_dump(include={"turns", "context_tokens", "bonus_turns"})
        shared = {"agent": self.agent} | {key: value for key, value in limits.items() if value}
        return self.bridge.map("env.reset", [{**shared, "task": task} for task in tasks])

    def check(self, task: Row) -> None:
        """Finds a missing repository now, and not after the first stage."""
        self.bridge.call("env.close", episode=self.reset([task])[0]["episode"])

    def roll_out(
        self, tasks: Sequence[Row], sample: Sampler, chat: Chat, anywhere: Callable[[bool], bool] = bool
    ) -> list[Rollout]:
        """One episode for each entry of `tasks`.

        A sharded model samples only if every process takes part. `anywhere` then tells whether any of
        them still has an episode going.
        """
        openings = self.reset(tasks)
        rollouts = [
            Rollout(task, opening["tools"], chat.prompt(opening["messages"], opening["tools"]))
            for task, opening in zip(tasks, openings, strict=True)
        ]
        going = list(zip((opening["episode"] for opening in openings), rollouts, strict=True))
        while anywhere(bool(going)):
            batch, going = going[: self.settings.batch], going[self.settings.batch :]
            if batch:
                going += self._take_turn(batch, sample, chat)
            else:
                sample([[chat.end_of_turn]])
        outcomes = self.bridge.map("env.reward", [{"episode": opening["episode"]} for opening in openings])
        for rollout, outcome in zip(rollouts, outcomes, strict=True):
            rollout.outcome = outcome
            if outcome["masked"]:
                rollout.leave_out()
        return rollouts

    def _take_turn(
        self, batch: list[tuple[str, Rollout]], sample: Sampler, chat: Chat
    ) -> list[tuple[str, Rollout]]:
        """Returns the episodes that go on."""
        requests = []
        for (episode, rollout), said in zip(batch, sample([one.ids for _, one in batch]), strict=True):
            ended = said.ids[-1] in chat.stop_ids
            rollout.add(said, learn=True)
            rollout.replies.append(chat.decode(said.ids[:-1] if ended else said.ids))
            requests.append({"episode": episode, "text": rollout.replies[-1], "cut": not ended})
        going = []
        for (episode, rollout), step in zip(batch, self.bridge.map("env.step", requests), strict=True):
            if step["done"]:
                continue
            closing = [] if rollout.completion_ids[-1] == chat.end_of_turn else [chat.end_of_turn]
            told = closing + chat.between_turns(step["messages"])
            if len(rollout.ids) + len(told) + self.settings.turn_tokens <= self.settings.context_tokens:
                rollout.add(Sample(told), learn=False)
                going.append((episode, rollout))
        return going


def sampler_of(model: Model, chat: Chat, settings: EpisodeSettings) -> Sampler:
    """Samples from a model that no trainer holds."""

    def sample(prompts: list[list[int]]) -> list[Sample]:
        inputs = chat.tokenizer.pad({"input_ids": prompts}, padding_side="left", return_tensors="pt")
        sequences = model.generate(
            **inputs.to(model.device),
            max_new_tokens=settings.turn_tokens,
            eos_token_id=chat.stop_ids,
            pad_token_id=chat.tokenizer.pad_token_id,
            use_cache=True,
            # The plain distribution, whatever the model's own generation config prefers.
            do_sample=True,
            temperature=settings.temperature,
            top_k=0,
            top_p=1.0,
            repetition_penalty=1.0,
        )
        samples = []
        for ids in sequences[:, inputs["input_ids"].shape[1] :].tolist():
            end = next((index for index, token in enumerate(ids) if token in chat.stop_ids), len(ids))
            samples.append(Sample(ids[: end + 1]))
        return samples

    return sample


def mean_log_prob(model: Model, rollout: Rollout) -> torch.Tensor:
    """Over the tokens that the loss covers. Its gradient times an advantage is the policy gradient."""
    ids, mask = (torch.tensor([values], device=model.device) for values in (rollout.ids, rollout.mask))
    logits = model(input_ids=ids, logits_to_keep=mask.shape[1] + 1, use_cache=False).logits[:, :-1]
    log_probs: torch.Tensor = selective_log_softmax(logits, ids[:, -mask.shape[1] :])
    return (log_probs * mask).sum() / mask.sum().clamp(min=1)
