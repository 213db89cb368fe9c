"""Spreads rollouts over the processes and gathers them again, so that a group is only ever graded whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from accelerate import PartialState
from accelerate.utils import gather_object

from recipes.chat import Chat
from recipes.files import Row
from recipes.rollouts import Environment, Rollout, Sampler

Item = TypeVar("Item")
Result = TypeVar("Result")
# The rollouts of one task.
Group = list[Rollout]


@dataclass(frozen=True)
class Marks:
    """What one group earned."""

    # For each rollout, a value for each part of the reward.
    rewards: list[list[float]]
    # Where these are absent, TRL derives them from the rewards.
    advantages: list[float] | None = None
    keep: bool = True
    # Goes into the step's record.
    details: Row = field(default_factory=dict)


@dataclass(frozen=True)
class Reward:
    # The name and weight of each part.
    parts: dict[str, float]
    mark: Callable[[Sequence[Group]], list[Marks]]


def marks_of_outcomes(groups: Sequence[Group]) -> list[Marks]:
    """For an environment that gives the reward itself."""
    return [Marks([[rollout.outcome["reward"]] for rollout in group]) for group in groups]


def shared_out(items: Sequence[Item], work: Callable[[Sequence[Item]], list[Result]]) -> list[Result]:
    """Each process works on its own stretch of the same `items`, and all get every result, in order."""
    processes = PartialState()
    rank, count = processes.process_index, processes.num_processes
    return list(gather_object(work(items[len(items) * rank // count : len(items) * (rank + 1) // count])))


def anywhere(here: bool) -> bool:
    return any(gather_object([here]))


def play_groups(
    environment: Environment, tasks: Sequence[Row], size: int, sample: Sampler, chat: Chat
) -> list[Group]:
    """Every process must call this with the same tasks, and gets every group."""
    repeated = [task for task in tasks for _ in range(size)]
    rollouts = shared_out(repeated, lambda mine: environment.roll_out(mine, sample, chat, anywhere))
    return [rollouts[start : start + size] for start in range(0, len(rollouts), size)]


def mark_groups(groups: Sequence[Group], reward: Reward) -> list[Marks]:
    """One process marks each group, since a second opinion from a model or a flaky test could differ."""
    return shared_out(groups, reward.mark)


def patches_of(group: Group) -> Row:
    """The parameters that `verify`, `tests` and `gagar.group` share."""
    return {"task": group[0].task, "patches": [rollout.outcome["patch"] for rollout in group]}
