"""Socratic-SWE: the gradients of `patchjury evolve`, whose one policy is both solver and task generator."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

import torch
from pydantic import PositiveInt, model_validator
from transformers import Trainer, TrainingArguments

from recipes import RecipeError
from recipes.alignment import alignments
from recipes.chat import Chat
from recipes.config import OptionalPath, Section, Table, keys_of
from recipes.files import write_rows
from recipes.models import Model, ModelSettings, Tokenizer, load_model, save_model
from recipes.publish import PublishSettings, copy_model, publish
from recipes.recorded import Recorded, read_recorded
from recipes.run import Run, Stage


class Settings(Section):
    step: Literal["start", "align", "train"]
    rollouts: OptionalPath = None
    max_length: PositiveInt
    align_rank: PositiveInt
    model: ModelSettings
    update: Annotated[Table, keys_of(TrainingArguments)]
    publish: PublishSettings = PublishSettings()

    @model_validator(mode="after")
    def has_rollouts(self) -> Self:
        if self.step != "start" and not self.rollouts:
            raise ValueError("rollouts is missing. `patchjury evolve` writes them, and starts this recipe.")
        return self


class RecordedTrainer(Trainer):
    """GRPOTrainer must sample for itself, and these rollouts were sampled by the editor's own agents."""

    def compute_loss(self, model: Model, inputs: Table, *_: object, **__: object) -> torch.Tensor:
        return torch.stack([one.loss(model) for one in inputs["recorded"]]).mean()


def recorded_for(run: Run, settings: Settings, tokenizer: Tokenizer) -> list[Recorded]:
    assert settings.rollouts
    recorded, too_long = read_recorded(settings.rollouts, Chat(tokenizer), settings.max_length)
    if too_long:
        run.say(f"{too_long} rollouts are over max_length, and are left out")
    return recorded


def align(stage: Stage, settings: Settings) -> None:
    model, tokenizer = load_model(settings.model.model_copy(update={"lora_rank": settings.align_rank}))
    cosines = alignments(model.to(stage.run.processes.device), recorded_for(stage.run, settings, tokenizer))
    rows = [{"version": 1, "task": task, "cosine": cosine} for task, cosine in cosines.items()]
    if stage.run.processes.is_main_process:
        write_rows(stage.run.out / "alignment.jsonl", rows)


def trained_weights(model: Model) -> Sequence[torch.Tensor]:
    return [weight.detach().to("cpu", copy=True) for weight in model.parameters() if weight.requires_grad]


def train(stage: Stage, settings: Settings) -> None:
    model, tokenizer = load_model(settings.model)
    recorded = [one for one in recorded_for(stage.run, settings, tokenizer) if one.role != "validation"]
    if not recorded:
        raise RecipeError(f"{settings.rollouts} holds no rollout to train on within max_length")
    before = trained_weights(model)
    trainer = RecordedTrainer(
        model,
        stage.arguments(TrainingArguments, {"remove_unused_columns": False}, settings.update),
        data_collator=lambda batch: {"recorded": batch},
        train_dataset=recorded,
        processing_class=tokenizer,
    )
    # The loss is a mean over rollouts, which the trainer must divide among the accumulated batches.
    trainer.model_accepts_loss_kwargs = False
    stage.train(trainer)
    change = max(
        float((new - old).abs().max()) for old, new in zip(before, trained_weights(model), strict=True)
    )
    save_model(trainer, stage.model)
    if stage.run.processes.is_main_process:
        row = {"version": 1, "steps": trainer.state.global_step, "largest_change": change}
        write_rows(stage.run.out / "update.jsonl", [row])


def run(run: Run) -> None:
    settings = run.settings(Settings)
    if settings.step == "align":
        run.stage("align", lambda stage: align(stage, settings))
    elif settings.step == "start":
        publish(run, run.stage("start", lambda stage: copy_model(stage, settings.model)), settings.publish)
    else:
        publish(run, run.stage("update", lambda stage: train(stage, settings)), settings.publish)
