"""Mini-SE: trains the generator on a verifier's verdicts, with no test run, or by GDPO on tests."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, model_validator

from recipes.agent_recipe import AgentSettings, open_environment, warm_start
from recipes.bridge import Bridge
from recipes.episode_trainer import GrpoTable, check_table, reinforce
from recipes.groups import Group, Marks, Reward, patches_of
from recipes.publish import publish
from recipes.run import Run

PARTS = ("all_pass", "share_fixed", "share_kept")


class Settings(AgentSettings):
    agent: Literal["generator", "one-shot"]
    reward: Literal["embedded", "reason", "tests"]
    test_weights: list[float] = Field(min_length=len(PARTS), max_length=len(PARTS))
    grpo: GrpoTable

    @model_validator(mode="after")
    def has_what_the_reward_needs(self) -> Self:
        if self.reward == "reason" and not self.bridge.model:
            raise ValueError('reward = "reason" needs bridge.model, as PROVIDER:NAME')
        if self.reward == "tests" and not self.bridge.commands:
            raise ValueError('reward = "tests" needs bridge.commands, the file of test commands')
        return self


def reward_of_verifier(bridge: Bridge, verifier: str) -> Reward:
    def mark(groups: Sequence[Group]) -> list[Marks]:
        verdicts = bridge.map("verify", [{**patches_of(group), "verifier": verifier} for group in groups])
        return [Marks([[value] for value in values]) for values in verdicts]

    return Reward({verifier: 1.0}, mark)


def reward_of_tests(bridge: Bridge, weights: Sequence[float]) -> Reward:
    def mark(groups: Sequence[Group]) -> list[Marks]:
        return [
            Marks([trial["parts"] for trial in trials], details={"tests": [one["summary"] for one in trials]})
            for trials in bridge.map("tests", map(patches_of, groups))
        ]

    return Reward(dict(zip(PARTS, weights, strict=True)), mark)


def run(run: Run) -> None:
    settings = run.settings(Settings)
    check_table(run, "grpo", settings.grpo)
    environment, tasks = open_environment(run, settings, settings.agent)
    if settings.reward == "tests":
        reward = reward_of_tests(environment.bridge, settings.test_weights)
    else:
        reward = reward_of_verifier(environment.bridge, settings.reward)
    start = warm_start(run, settings, environment, tasks)
    trained = run.stage(
        "grpo",
        lambda stage: reinforce(stage, settings.model, start, environment, tasks, reward, settings.grpo),
    )
    publish(run, trained, settings.publish)
