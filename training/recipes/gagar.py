"""Gagar: trains the generator on tests, with the credit of a group's passes moved to the better ones."""

from collections.abc import Sequence
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from recipes.agent_recipe import AgentSettings, open_environment, warm_start
from recipes.bridge import Bridge
from recipes.episode_trainer import GrpoTable, check_table, reinforce
from recipes.groups import Group, Marks, Reward, patches_of
from recipes.publish import publish
from recipes.run import Run


class Settings(AgentSettings):
    agent: Literal["generator", "one-shot"]
    grader: Literal["rules", "model"]
    cap: float = Field(ge=1)
    rescale: bool
    resamples: NonNegativeInt
    grpo: GrpoTable

    @model_validator(mode="after")
    def has_what_the_reward_needs(self) -> Self:
        if not self.bridge.commands:
            raise ValueError("gagar needs bridge.commands, the file of test commands")
        if self.grader == "model" and not self.bridge.model:
            raise ValueError('grader = "model" needs bridge.model, as PROVIDER:NAME')
        return self


def graded_reward(bridge: Bridge, settings: Settings) -> Reward:
    options = settings.model_dump(include={"grader", "cap", "rescale"})

    def mark(groups: Sequence[Group]) -> list[Marks]:
        asked = [patches_of(group) for group in groups]
        passes = [[int(trial["resolved"]) for trial in trials] for trials in bridge.map("tests", asked)]
        requests = [
            {**one, "rewards": rewards, **options} for one, rewards in zip(asked, passes, strict=True)
        ]
        return [
            Marks(
                [[reward] for reward in rewards],
                graded["advantages"],
                graded["keep"],
                {key: graded[key] for key in ("factors", "note") if key in graded},
            )
            for rewards, graded in zip(passes, bridge.map("gagar.group", requests), strict=True)
        ]

    return Reward({"resolved": 1.0}, mark)


def run(run: Run) -> None:
    settings = run.settings(Settings)
    check_table(run, "grpo", settings.grpo)
    environment, tasks = open_environment(run, settings, settings.agent)
    reward = graded_reward(environment.bridge, settings)
    start = warm_start(run, settings, environment, tasks)
    trained = run.stage(
        "grpo",
        lambda stage: reinforce(
            stage, settings.model, start, environment, tasks, reward, settings.grpo, settings.resamples
        ),
    )
    publish(run, trained, settings.publish)
