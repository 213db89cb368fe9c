"""DPO or KTO on what `patchjury export` prints, with or without `--chat`."""

from pathlib import Path
from typing import Annotated, Literal

from datasets import Dataset
from pydantic import NonNegativeInt
from trl import DPOConfig, DPOTrainer, KTOConfig, KTOTrainer

from recipes import RecipeError
from recipes.chat import Chat
from recipes.config import ExistingPath, Section, Table, keys_of
from recipes.files import Row, numbered_rows
from recipes.models import ModelSettings, load_model, save_model
from recipes.publish import PublishSettings, publish
from recipes.run import Run, Stage
from recipes.sft import those_that_fit

ANSWERS = {"dpo": ("chosen", "rejected"), "kto": ("completion",)}
TRAINERS = {"dpo": (DPOConfig, DPOTrainer), "kto": (KTOConfig, KTOTrainer)}


class Settings(Section):
    model: ModelSettings
    data: ExistingPath
    method: Literal["dpo", "kto"] = "dpo"
    # 0 takes every row.
    limit: NonNegativeInt = 0
    dpo: Annotated[Table, keys_of(DPOConfig)]
    kto: Annotated[Table, keys_of(KTOConfig)]
    publish: PublishSettings = PublishSettings()


def is_chat(value: object) -> bool:
    return (
        isinstance(value, list)
        and len(value) > 0
        and all(isinstance(one, dict) and isinstance(one.get("role"), str) for one in value)
        and all(isinstance(one.get("content"), str) for one in value)
    )


def read_export(path: Path, method: str) -> list[Row]:
    """The columns that the trainer takes, from the rows that are not held out."""
    texts = ("prompt", *ANSWERS[method])
    rows: list[Row] = []
    for number, row in numbered_rows(path):
        place = f"{path}, line {number}"
        columns = (*texts, "label") if method == "kto" else texts
        if missing := [name for name in columns if name not in row]:
            raise RecipeError(
                f"{place}: no {missing[0]}. {method} takes `patchjury export --format {method}`."
            )
        plain = all(isinstance(row[name], str) and row[name] for name in texts)
        if not plain and not all(is_chat(row[name]) for name in texts):
            raise RecipeError(f"{place}: {', '.join(texts)} should all be text, or all be lists of messages")
        if rows and plain != isinstance(rows[0]["prompt"], str):
            raise RecipeError(f"{place}: rows with and without --chat cannot be mixed")
        if method == "kto" and not isinstance(row["label"], bool):
            raise RecipeError(f"{place}: label should be true or false")
        if row.get("split") != "test":
            rows.append({name: row[name] for name in columns})
    if not rows:
        raise RecipeError(f"{path} has no row to train on. Those whose split is test are held out.")
    return rows


def length_of(chat: Chat, row: Row, method: str) -> int:
    wholes = [row["prompt"] + row[name] for name in ANSWERS[method]]
    if isinstance(row["prompt"], str):
        return max(len(chat.tokenizer.encode(f"{whole}{chat.tokenizer.eos_token}")) for whole in wholes)
    return max(len(chat.encode(chat.render(whole, reply=False))) for whole in wholes)


def run(run: Run) -> None:
    settings = run.settings(Settings)
    method = settings.method
    rows = read_export(settings.data, method)[: settings.limit or None]

    def work(stage: Stage) -> None:
        config, trainer_class = TRAINERS[method]
        arguments = stage.arguments(config, {"max_length": None}, getattr(settings, method))
        model, tokenizer = load_model(settings.model)
        # TRL's own copy would not be cut to `layers`. With LoRA it needs none.
        reference = None if settings.model.lora_rank else load_model(settings.model)[0]
        chat = Chat(tokenizer)
        lengths = [length_of(chat, row, method) for row in rows]
        dataset = Dataset.from_list(those_that_fit(stage, rows, lengths, arguments.max_length))
        trainer = trainer_class(
            model, ref_model=reference, args=arguments, train_dataset=dataset, processing_class=tokenizer
        )
        stage.train(trainer)
        save_model(trainer, stage.model)

    publish(run, run.stage(method, work), settings.publish)
