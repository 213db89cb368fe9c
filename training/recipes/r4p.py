"""R4P: trains the reasoning verifier by GRPO, on the share of a group's verdicts that match the labels."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated

from datasets import Dataset
from pydantic import Field, NonNegativeInt
from trl import GRPOConfig, GRPOTrainer

from recipes import RecipeError
from recipes.agent_recipe import WarmStart, is_about
from recipes.bridge import Bridge, BridgeSettings
from recipes.chat import Chat
from recipes.config import Section, Table, keys_of
from recipes.files import Row
from recipes.labelled_groups import GroupSettings, best_constant_reward, draw_groups
from recipes.models import Model, ModelSettings, load_model, save_model
from recipes.publish import PublishSettings, publish
from recipes.run import Run, Stage
from recipes.sft import fine_tune
from recipes.shared_prompts import SharedPromptTrainer, check_sharing
from recipes.tasks import TaskSettings, load_tasks


class VerifierWarmStart(WarmStart):
    # So many training prompts with a random answer, which teaches its form and nothing of the labels.
    random_answers: NonNegativeInt = 0
    # The share of those that name no patch or all. The others name some.
    none_or_all: float = Field(default=0.4, ge=0, le=1)


class Settings(Section):
    model: ModelSettings
    tasks: TaskSettings
    groups: GroupSettings = GroupSettings()
    warm_start: VerifierWarmStart = VerifierWarmStart()
    share_prompts: bool = False
    # GRPO changes only the weights whose names hold one of these, if any are given.
    train_only: list[str] = []  # noqa: RUF012
    grpo: Annotated[Table, keys_of(GRPOConfig)]
    publish: PublishSettings = PublishSettings()


def with_random_answers(
    prompts: Sequence[list[Row]], size: int, settings: VerifierWarmStart, seed: int
) -> list[Row]:
    chance = random.Random(seed)
    rows = []
    for prompt in chance.choices(prompts, k=settings.random_answers):
        is_extreme = size == 1 or chance.random() < settings.none_or_all
        count = chance.choice([0, size] if is_extreme else range(1, size))
        named = sorted(chance.sample(range(1, size + 1), count))
        answer = "\\boxed{" + ",".join(map(str, named)) + "}"
        rows.append({"messages": [*prompt, {"role": "assistant", "content": answer}]})
    return rows


def freeze_all_but(model: Model, parts: Sequence[str]) -> None:
    trained = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    for part in parts:
        if not any(part in name for name in trained):
            raise RecipeError(f"train_only: no weight that is trained has {part!r} in its name")
    for name, weight in trained.items():
        weight.requires_grad_(any(part in name for part in parts))


def reward_function(bridge: Bridge, chat: Chat) -> Callable[..., list[float]]:
    def r4p(
        completion_ids: list[list[int]],
        labels: list[list[bool]],
        log_metric: Callable[[str, float], None],
        **_: object,
    ) -> list[float]:
        # Against all true and all false, the reward is the share of patches held right and held wrong.
        requests: list[Row] = [
            {"completion": text, "labels": asked}
            for text, own in zip(map(chat.decode, completion_ids), labels, strict=True)
            for asked in (own, [True] * len(own), [False] * len(own))
        ]
        scores = bridge.map("r4p", requests)
        for own, held_right, held_wrong in zip(labels, scores[1::3], scores[2::3], strict=True):
            right = sum(own) / len(own)
            log_metric("answered", held_right + held_wrong)
            log_metric("reward_if_shuffled", held_right * right + held_wrong * (1 - right))
        return scores[::3]

    return r4p


def run(run: Run) -> None:
    settings = run.settings(Settings)
    bridge, sizes, warm = run.bridge(BridgeSettings()), settings.groups, settings.warm_start
    tasks = load_tasks(settings.tasks)
    groups = draw_groups(bridge, tasks, sizes, sizes.per_task, run.seed)
    run.say(f"r4p: {len(groups)} groups to train on")
    held_out: list[Row] = []
    if settings.tasks.held_out_folds:
        # The same groups for every seed.
        unseen = load_tasks(settings.tasks, held_out=True)
        held_out = draw_groups(bridge, unseen, sizes, 1, 0)[: sizes.held_out or None]
        constant = best_constant_reward(held_out)
        run.say(f"r4p: {len(held_out)} held out, on which the best constant answer earns {constant:.3f}")

    def trainer_of(stage: Stage, start: Path | None) -> GRPOTrainer:
        evaluation = {} if held_out else {"eval_strategy": "no", "eval_on_start": False}
        arguments = stage.arguments(GRPOConfig, settings.grpo, evaluation)
        if len(groups) < (needed := arguments.generation_batch_size // arguments.num_generations):
            raise RecipeError(f"A step takes {needed} groups, and there are only {len(groups)}")
        shares = settings.share_prompts and run.processes.num_processes == 1
        if shares:
            check_sharing(arguments)
        model, tokenizer = load_model(settings.model, start)
        if settings.train_only:
            freeze_all_but(model, settings.train_only)
        return (SharedPromptTrainer if shares else GRPOTrainer)(
            model,
            reward_function(bridge, Chat(tokenizer)),
            args=arguments,
            train_dataset=Dataset.from_list(groups),
            eval_dataset=Dataset.from_list(held_out) if held_out else None,
            processing_class=tokenizer,
        )

    def measure_untouched(stage: Stage) -> None:
        trainer = trainer_of(stage, None)
        trainer.log({"eval_best_constant_reward": constant, "eval_groups": len(held_out)})
        trainer.evaluate()

    def warm_start(stage: Stage) -> None:
        prompts = [group["prompt"] for group in groups]
        rows = with_random_answers(prompts, sizes.size, warm, run.seed)
        if warm.traces:
            stored = bridge.call("traces", path=str(warm.traces), agent="reason")
            if not (traces := [row for row in stored if not warm.only_tasks or is_about(row, tasks)]):
                raise RecipeError(f"{warm.traces} holds no finished trace of `--judge reason` to learn from")
            rows += sorted(traces, key=lambda row: row["id"])
        fine_tune(stage, settings.model, rows, warm.sft)

    def reinforce(stage: Stage) -> None:
        trainer = trainer_of(stage, start)
        stage.train(trainer)
        save_model(trainer, stage.model)

    if held_out:
        run.stage("untouched", measure_untouched)
    start = run.stage("warm-start", warm_start).model if warm.traces or warm.random_answers else None
    publish(run, run.stage("grpo", reinforce), settings.publish)
