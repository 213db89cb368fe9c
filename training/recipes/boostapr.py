"""BoostAPR: fine-tunes on verified demonstrations, trains R_seq and R_line, then runs PPO on their credit."""

import subprocess
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import Annotated

from accelerate.utils import broadcast_object_list
from datasets import Dataset
from pydantic import PositiveFloat, PositiveInt
from torch.utils.tensorboard import SummaryWriter
from trl import GRPOConfig

from credit import cli, data, fit
from recipes import RecipeError
from recipes.boostapr_demonstrations import (
    DemonstrationSettings,
    prompts_for,
    read_demonstrations,
    verified_rows,
)
from recipes.bridge import Bridge, BridgeSettings, find_patchjury
from recipes.config import OptionalPath, Section, Table, keys_of
from recipes.models import ModelSettings, load_model, save_model
from recipes.ppo import CriticSettings, Sampled, TokenPpoTrainer, TokenRewards
from recipes.publish import PublishSettings, publish
from recipes.run import Run, Stage
from recipes.sft import SftTable, fine_tune
from recipes.tasks import TaskSettings, load_tasks


class CreditSettings(Section):
    # Labelled candidates. Without them, the bridge's models give the credit.
    data: OptionalPath = None
    steps: PositiveInt = fit.Settings.steps
    # Of the softmax that shares R_seq among the spans.
    temperature: PositiveFloat = 0.5


class Settings(Section):
    model: ModelSettings
    bridge: BridgeSettings = BridgeSettings()
    tasks: TaskSettings
    # The window that prompts are sized to.
    context_tokens: PositiveInt
    demonstrations: DemonstrationSettings
    sft: SftTable
    credit: CreditSettings = CreditSettings()
    critic: CriticSettings = CriticSettings()
    ppo: Annotated[Table, keys_of(GRPOConfig)]
    publish: PublishSettings = PublishSettings()


def train_reward_models(stage: Stage, labelled: Path, settings: Settings) -> None:
    if not stage.run.processes.is_main_process:
        return
    features = stage.folder / "features"
    command = [*find_patchjury(), "features", "--credit", "--data", str(labelled), "--out", str(features)]
    if subprocess.run(command, check=False).returncode != 0:
        raise RecipeError(f"patchjury could not compute the features of {labelled}")
    dataset = data.load(features)
    # `train` leaves out one fold, so all that are held out become fold 1.
    folds: list[int | None] = [int(fold in settings.tasks.held_out_folds) for fold in dataset.folds]
    with SummaryWriter(str(stage.run.out / "tensorboard" / stage.name)) as curves:
        try:
            cli.train(
                replace(dataset, folds=folds),
                fit.Settings(seed=stage.run.seed, steps=settings.credit.steps),
                1,
                stage.folder,
                lambda name, step, loss: curves.add_scalar(f"{name}/loss", loss, step),
            )
        except ValueError as error:
            raise RecipeError(f"Cannot train the reward models on {labelled}: {error}") from None


def span_credit(bridge: Bridge, temperature: float) -> TokenRewards:
    def rewards(sampled: list[Sampled]) -> tuple[list[list[float]], dict[str, float]]:
        asked = [
            {"completion": one.text, "offsets": one.offsets, "temperature": temperature} for one in sampled
        ]
        scored = bridge.map("boostapr.tokens", asked)
        figures = {name: fmean(one[name] for one in scored) for name in ("r_seq", "penalty")}
        figures["valid"] = fmean(one["format"] == "valid" for one in scored)
        return [one["rewards"] for one in scored], figures

    return rewards


def run(run: Run) -> None:
    settings = run.settings(Settings)
    tasks = load_tasks(settings.tasks)
    episode = {"context_tokens": settings.context_tokens}
    bridge = run.bridge(settings.bridge)

    def imitate(stage: Stage) -> None:
        demonstrations = read_demonstrations(settings.demonstrations, bridge, tasks)
        # On one process, as tests are slow, and a flaky one would give the others different rows.
        rows = verified_rows(bridge, demonstrations, episode) if run.processes.is_main_process else []
        [rows] = broadcast_object_list([rows])
        run.say(f"{stage.name}: {len(rows)} of {len(demonstrations)} demonstrations are kept")
        fine_tune(stage, settings.model, rows, settings.sft)

    def reinforce(stage: Stage) -> None:
        arguments = stage.arguments(GRPOConfig, settings.ppo)
        dataset = Dataset.from_dict({"prompt": prompts_for(bridge, tasks, episode)})
        model, tokenizer = load_model(settings.model, tuned.model)
        trainer = TokenPpoTrainer(
            span_credit(bridge, settings.credit.temperature),
            settings.critic,
            model=model,
            args=arguments,
            train_dataset=dataset,
            processing_class=tokenizer,
        )
        stage.train(trainer)
        save_model(trainer, stage.model)

    tuned = run.stage("sft", imitate)
    if labelled := settings.credit.data:
        trained = run.stage("credit", lambda stage: train_reward_models(stage, labelled, settings))
        bridge.close()
        bridge = run.bridge(settings.bridge.model_copy(update={"credit": trained.folder}))
    publish(run, run.stage("ppo", reinforce), settings.publish)
