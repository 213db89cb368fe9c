"""TRL's GRPO trainer, fed with the bridge's episodes and with rewards for whole groups."""

import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated

from accelerate.utils import gather_object
from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from recipes.chat import Chat
from recipes.config import Table, keys_of
from recipes.files import Row, write_rows
from recipes.groups import Group, Marks, Reward, mark_groups, play_groups
from recipes.models import Model, ModelSettings, load_model, save_model
from recipes.rollouts import Environment, Sample
from recipes.run import Run, Stage

GrpoTable = Annotated[
    Table,
    keys_of(GRPOConfig, max_completion_length="episodes.turn_tokens", temperature="episodes.temperature"),
]
Marked = list[tuple[Group, Marks]]


def reward_part(index: int, name: str) -> Callable[..., list[float]]:
    def read(rewards: list[list[float]], **_: object) -> list[float]:
        return [parts[index] for parts in rewards]

    read.__name__ = name
    return read


class EpisodeTrainer(GRPOTrainer):  # type: ignore[misc]
    """A "prompt" is a task's id. Groups that are not kept are replaced up to `resamples` times."""

    def __init__(
        self,
        model: Model,
        chat: Chat,
        args: GRPOConfig,
        environment: Environment,
        tasks: Sequence[Row],
        reward: Reward,
        resamples: int = 0,
    ) -> None:
        self.chat, self.environment, self.reward, self.resamples = chat, environment, reward, resamples
        self.tasks = {task["id"]: task for task in tasks}
        self.marked: Marked = []
        model.generation_config.eos_token_id = chat.stop_ids
        # TRL drops a last batch that is short, which with few tasks would be the only one.
        copies = math.ceil(args.generation_batch_size / args.num_generations / len(tasks))
        super().__init__(
            model,
            args=args,
            processing_class=chat.tokenizer,
            train_dataset=Dataset.from_dict({"prompt": list(self.tasks) * copies}),
            reward_funcs=[reward_part(index, name) for index, name in enumerate(reward.parts)],
            rollout_func=lambda prompts, _: self.roll_out(prompts),
        )

    def sample(self, prompts: list[list[int]]) -> list[Sample]:
        completions, log_probs, _ = self._generate_single_turn(prompts, None, {}, 1)
        return list(map(Sample, completions, log_probs or [None] * len(prompts)))

    def roll_out(self, prompts: list[str]) -> Row:
        self.marked = self._fill(
            [self.tasks[name] for name in gather_object(prompts)[:: self.num_generations]]
        )
        start = self.accelerator.process_index * len(prompts)
        mine = slice(start, start + len(prompts))
        rollouts = [rollout for group, _ in self.marked for rollout in group][mine]
        return {
            "prompt_ids": [rollout.prompt_ids for rollout in rollouts],
            "completion_ids": [rollout.completion_ids for rollout in rollouts],
            "logprobs": [rollout.log_probs for rollout in rollouts] if self.use_vllm else None,
            "env_mask": [rollout.mask for rollout in rollouts],
            "rewards": [parts for _, marks in self.marked for parts in marks.rewards][mine],
        }

    def _fill(self, tasks: list[Row]) -> Marked:
        """As many groups as `tasks`. Where too few are worth keeping, the rest stay out of the loss."""
        wanted = len(tasks)
        # The same draws on every process, and after a resume.
        draw = random.Random(f"{self.args.seed} {self._step}")
        played: Marked = []
        for _ in range(1 + self.resamples):
            groups = play_groups(self.environment, tasks, self.num_generations, self.sample, self.chat)
            played += zip(groups, mark_groups(groups, self.reward), strict=True)
            tasks = draw.choices(list(self.tasks.values()), k=wanted - sum(marks.keep for _, marks in played))
            if not tasks:
                break
        self._measure(played)
        for group, marks in played:
            for rollout in [] if marks.keep else group:
                rollout.leave_out()
        return sorted(played, key=lambda pair: not pair[1].keep)[:wanted]

    def _measure(self, played: Marked) -> None:
        """Over all that was played: TRL's own reward curve sees only the groups that were chosen."""
        outcomes = [rollout.outcome for group, _ in played for rollout in group]
        rewards = [parts for _, marks in played for parts in marks.rewards]
        for name, values in zip(self.reward.parts, zip(*rewards, strict=True), strict=True):
            self._log_metric(f"episodes/{name}", fmean(values))
        self._log_metric("episodes/turns", fmean(outcome["turns"] for outcome in outcomes))
        self._log_metric("episodes/masked", fmean(outcome["masked"] for outcome in outcomes))
        self._log_metric("episodes/groups_played", len(played))
        self._log_metric("episodes/groups_kept", sum(marks.keep for _, marks in played))

    def _generate_and_score_completions(self, inputs: list[Row]) -> Row:
        batch: Row = super()._generate_and_score_completions(inputs)
        if given := [advantage for _, marks in self.marked for advantage in marks.advantages or []]:
            batch["advantages"] = (
                batch["advantages"].new_tensor(given).view(-1, len(inputs))[self.accelerator.process_index]
            )
        advantages = self.accelerator.gather(batch["advantages"])
        self._metrics["train"]["episodes/mean_absolute_advantage"].append(advantages.abs().mean().item())
        if self.accelerator.is_main_process:
            self._record(advantages.view(len(self.marked), -1).tolist())
        return batch

    def _record(self, advantages: list[list[float]]) -> None:
        rows = [
            {
                "version": 1,
                "task": group[0].task["id"],
                "kept": marks.keep,
                "rewards": marks.rewards,
                "advantages": given,
                "masked": [rollout.outcome["masked"] for rollout in group],
                "replies": [rollout.replies for rollout in group],
                **marks.details,
            }
            for (group, marks), given in zip(self.marked, advantages, strict=True)
        ]
        folder = Path(self.args.output_dir) / "groups"
        folder.mkdir(exist_ok=True)
        write_rows(folder / f"step-{self.state.global_step + 1}.jsonl", rows)


def check_table(run: Run, name: str, table: Table) -> None:
    """Finds a batch that holds no whole number of groups now, and not after the earlier stages."""
    Stage(run, name).arguments(GRPOConfig, table)


def reinforce(
    stage: Stage,
    model: ModelSettings,
    start: Path | None,
    environment: Environment,
    tasks: Sequence[Row],
    reward: Reward,
    table: Table,
    resamples: int = 0,
) -> None:
    """A whole stage. A reward of several parts is combined by GDPO, unless `table` says otherwise."""
    defaults = {
        "max_completion_length": environment.settings.turn_tokens,
        "temperature": environment.settings.temperature,
        "reward_weights": list(reward.parts.values()),
        "multi_objective_aggregation": "normalize_then_sum"
        if len(reward.parts) > 1
        else "sum_then_normalize",
    }
    arguments = stage.arguments(GRPOConfig, defaults, table)
    policy, tokenizer = load_model(model, start)
    trainer = EpisodeTrainer(policy, Chat(tokenizer), arguments, environment, tasks, reward, resamples)
    stage.train(trainer)
    save_model(trainer, stage.model)
