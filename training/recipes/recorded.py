"""Rollouts that `patchjury evolve` has played and scored, and the policy gradient that they give."""

import math
from dataclasses import dataclass
from pathlib import Path

import torch

from recipes import RecipeError
from recipes.chat import Chat
from recipes.files import Row, read_rows
from recipes.models import Model
from recipes.rollouts import Rollout, mean_log_prob

VERSION = 1
ROLES = ("solver", "validation", "generator")


@dataclass(frozen=True)
class Recorded:
    role: str
    task: str
    advantage: float
    rollout: Rollout

    def loss(self, model: Model) -> torch.Tensor:
        """GRPO's, where the ratio to the sampling policy is 1."""
        return -self.advantage * mean_log_prob(model, self.rollout)


def rollout_of(chat: Chat, messages: list[Row], tools: list[Row]) -> Rollout:
    ids, mask = chat.conversation(messages, tools)
    start = mask.index(1)
    return Rollout({}, tools, ids[:start], ids[start:], mask[start:])


def read_recorded(path: Path, chat: Chat, max_length: int) -> tuple[list[Recorded], int]:
    """Also counts those that are too long. They are left out, not cut, as their answer is at their end."""
    recorded, too_long = [], 0
    for number, row in enumerate(read_rows(path), 1):
        advantage, messages = row.get("advantage"), row.get("messages")
        if row.get("version") != VERSION or row.get("role") not in ROLES or not isinstance(messages, list):
            raise RecipeError(f"{path}: row {number} is not a recorded rollout of version {VERSION}")
        if not isinstance(advantage, int | float) or not math.isfinite(advantage):
            raise RecipeError(f"{path}: the advantage of row {number} is not a finite number")
        if not any(message.get("role") == "assistant" for message in messages):
            raise RecipeError(f"{path}: the model says nothing in row {number}")
        rollout = rollout_of(chat, messages, row.get("tools") or [])
        if len(rollout.ids) > max_length:
            too_long += 1
            continue
        recorded.append(Recorded(row["role"], str(row.get("task")), advantage, rollout))
    return recorded, too_long
