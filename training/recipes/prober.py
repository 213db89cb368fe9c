"""Trains the prober by GRPO, on how many wrong candidates its inputs tell from the right ones."""

import random
from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from recipes import RecipeError
from recipes.agent_recipe import AgentSettings, warm_start
from recipes.config import OptionalPath, Section
from recipes.episode_trainer import GrpoTable, check_table, reinforce
from recipes.files import Row
from recipes.groups import Reward, marks_of_outcomes
from recipes.labelled_groups import candidates_by_task
from recipes.publish import publish
from recipes.rollouts import Environment
from recipes.run import Run
from recipes.tasks import load_tasks


class Groups(Section):
    # The candidates table. Without it, each task holds its own `candidates`.
    candidates: OptionalPath = None
    size: int = Field(default=4, ge=2)


class Settings(AgentSettings):
    groups: Groups = Groups()
    grpo: GrpoTable

    @model_validator(mode="after")
    def may_run_code(self) -> Self:
        if not self.bridge.commands:
            raise ValueError("the prober runs the candidates' code, which needs bridge.commands")
        return self


def with_mixed_groups(tasks: Sequence[Row], settings: Groups, seed: int) -> list[Row]:
    """Each task that has both, with a group of right and wrong candidates in a random order."""
    candidates, chance, mixed = candidates_by_task(tasks, settings.candidates), random.Random(seed), []
    for task in tasks:
        order = chance.sample(candidates[task["id"]], len(candidates[task["id"]]))
        right, wrong = ([one for one in order if one["resolved"] is label] for label in (True, False))
        if not (right and wrong):
            continue
        # A second right one makes a difference that means nothing earn nothing.
        group = [right[0], wrong[0], *right[1:2], *wrong[1:], *right[2:]][: settings.size]
        chance.shuffle(group)
        mixed.append(
            task | {"candidates": [{key: one[key] for key in ("patch", "resolved")} for one in group]}
        )
    if not mixed:
        raise RecipeError(f"None of {len(tasks)} tasks has both a right and a wrong candidate")
    return mixed


def run(run: Run) -> None:
    settings = run.settings(Settings)
    check_table(run, "grpo", settings.grpo)
    tasks = with_mixed_groups(load_tasks(settings.tasks), settings.groups, run.seed)
    environment = Environment(run.bridge(settings.bridge), "prober", settings.episodes)
    environment.check(tasks[0])
    start = warm_start(run, settings, environment, tasks)
    reward = Reward({"told_apart": 1.0}, marks_of_outcomes)
    trained = run.stage(
        "grpo",
        lambda stage: reinforce(stage, settings.model, start, environment, tasks, reward, settings.grpo),
    )
    publish(run, trained, settings.publish)
