"""Supervised fine-tuning on conversations with tools. Only the model's own turns count in the loss."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from recipes import RecipeError
from recipes.chat import Chat
from recipes.config import Table, keys_of
from recipes.files import Row
from recipes.models import ModelSettings, load_model, save_model
from recipes.run import Stage

SftTable = Annotated[Table, keys_of(SFTConfig)]
IGNORED = -100


def labelled(chat: Chat, row: Row) -> Row:
    ids, mask = chat.conversation(row["messages"], row.get("tools") or [])
    return {
        "input_ids": ids,
        "labels": [token if own else IGNORED for token, own in zip(ids, mask, strict=True)],
    }


def those_that_fit(stage: Stage, rows: Sequence[Row], lengths: Sequence[int], most: int | None) -> list[Row]:
    """TRL would cut a long row at its end, which is where the answer is."""
    kept = [row for row, length in zip(rows, lengths, strict=True) if most is None or length <= most]
    if not kept:
        raise RecipeError(
            f"{stage.name}: no row fits max_length = {most}. The shortest has {min(lengths)} tokens."
        )
    left_out = f"; {len(rows) - len(kept)} over {most} tokens are left out" if len(kept) < len(rows) else ""
    stage.run.say(f"{stage.name}: {len(kept)} rows{left_out}")
    return kept


def fine_tune(
    stage: Stage, settings: ModelSettings, rows: Sequence[Row], table: Table, start: Path | None = None
) -> None:
    """Trains on `{messages, tools}` rows, and leaves the model in `stage.model`."""
    arguments = stage.arguments(SFTConfig, {"max_length": None}, table)
    answered = [row for row in rows if any(message["role"] == "assistant" for message in row["messages"])]
    if not answered:
        raise RecipeError(f"{stage.name}: there is no conversation with a turn of the model to learn from")
    model, tokenizer = load_model(settings, start)
    chat = Chat(tokenizer)
    examples = [labelled(chat, row) for row in answered]
    lengths = [len(example["input_ids"]) for example in examples]
    dataset = Dataset.from_list(those_that_fit(stage, examples, lengths, arguments.max_length))
    trainer = SFTTrainer(model, args=arguments, train_dataset=dataset, processing_class=tokenizer)
    stage.train(trainer)
    save_model(trainer, stage.model)
