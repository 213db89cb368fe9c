"""Loads the model that a stage trains, and saves it with any adapter merged in."""

from pathlib import Path
from typing import Any, Literal

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from pydantic import Field, NonNegativeInt
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedTokenizerBase, Trainer
from transformers.utils import logging

from recipes import RecipeError
from recipes.config import FolderOrName, Section
from recipes.prompt_logits import skip_prompt_logits

# PEFT's wrapper forwards attributes to the model, which no type expresses.
Model = Any
Tokenizer = PreTrainedTokenizerBase

# The bars for reading and writing weights would bury the trainer's.
logging.disable_progress_bar()  # type: ignore[no-untyped-call]


class ModelSettings(Section):
    name: FolderOrName = Field(min_length=1)
    # 0 keeps every layer.
    layers: NonNegativeInt = 0
    # 0 trains every weight.
    lora_rank: NonNegativeInt = 0
    dtype: Literal["float32", "bfloat16"] = "float32"


def load_tokenizer(source: str | Path) -> Tokenizer:
    try:
        tokenizer: Tokenizer = AutoTokenizer.from_pretrained(source, padding_side="left")
    except (OSError, ValueError) as error:
        raise RecipeError(f"Cannot load the tokenizer of {source}: {error}") from None
    if not tokenizer.chat_template:
        raise RecipeError(f"{source} has no chat template. Start from an instruction-tuned model.")
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    return tokenizer


def load_weights(source: str | Path, layers: int, dtype: str) -> Model:
    verbosity = logging.get_verbosity()
    try:
        config = AutoConfig.from_pretrained(source)
        if 0 < layers < config.num_hidden_layers:
            config.num_hidden_layers = layers
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:layers]
            # Or each weight of the other layers is reported as unused.
            logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        return AutoModelForCausalLM.from_pretrained(source, config=config, dtype=getattr(torch, dtype))
    except (OSError, ValueError) as error:
        raise RecipeError(f"Cannot load the model {source}: {error}") from None
    finally:
        logging.set_verbosity(verbosity)


def load_model(settings: ModelSettings, start: Path | None = None) -> tuple[Model, Tokenizer]:
    """The configured model, or an earlier stage's in `start`, with a new adapter if LoRA is on."""
    source = start or settings.name
    model = load_weights(source, settings.layers, settings.dtype)
    backbone = model.base_model
    if rank := settings.lora_rank:
        lora = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM")
        model = get_peft_model(model, lora)
    skip_prompt_logits(model, backbone)
    return model, load_tokenizer(source)


def save_model(trainer: Trainer, folder: Path) -> None:
    """Writes a plain Transformers model and its tokenizer. Every process must call it."""
    model: Model = trainer.accelerator.unwrap_model(trainer.model)
    # The trainer turns the cache off, and whoever serves the model needs it.
    model.config.use_cache = True
    if not isinstance(model, PeftModel):
        trainer.save_model(str(folder))
        return
    # Through the disk, because only the trainer knows how to gather sharded weights.
    adapter = folder.with_name("adapter")
    trainer.save_model(str(adapter))
    if trainer.is_world_process_zero():
        # In bfloat16 a small update would round away.
        base = load_weights(model.config.name_or_path, model.config.num_hidden_layers, "float32")
        PeftModel.from_pretrained(base, adapter, torch_device="cpu").merge_and_unload().save_pretrained(
            folder
        )
        load_tokenizer(model.config.name_or_path).save_pretrained(folder)
