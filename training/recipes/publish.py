"""Ends a recipe in OUT/model, a folder that a server and the `local:` provider can both load.

As a recipe of its own, it does the same for any model or checkpoint.
"""

import json
import shutil
from pathlib import Path
from typing import Literal

from peft import PeftModel
from transformers import AutoConfig, GenerationConfig

from recipes import RecipeError
from recipes.chat import Chat
from recipes.config import OptionalPath, Section
from recipes.files import Row
from recipes.models import ModelSettings, load_tokenizer, load_weights
from recipes.publish_onnx import ExportError, export_onnx
from recipes.run import Run, Stage


class PublishSettings(Section):
    onnx: Literal["fp32", "q4", "none"] = "fp32"


class Settings(Section):
    model: ModelSettings
    # A checkpoint of a LoRA run on `model`.
    adapter: OptionalPath = None
    publish: PublishSettings = PublishSettings()


def stop_at_end_of_turn(folder: Path) -> None:
    """Servers stop at the tokens of the generation config, which need not hold the template's."""
    if (folder / "generation_config.json").exists():
        generation = GenerationConfig.from_pretrained(folder)
    else:
        generation = GenerationConfig.from_model_config(AutoConfig.from_pretrained(folder))
    given = generation.eos_token_id
    endings = given if isinstance(given, list) else [] if given is None else [given]
    generation.eos_token_id = list(dict.fromkeys([*endings, Chat(load_tokenizer(folder)).end_of_turn]))
    generation.use_cache = True
    generation.save_pretrained(folder)


def add_keys(path: Path, keys: Row) -> None:
    merged = json.loads(path.read_text(encoding="utf-8")) | keys
    path.write_text(json.dumps(merged, indent=2) + "\n", encoding="utf-8")


def repeat_in_older_form(folder: Path) -> None:
    """Ollama looks only where Transformers 4 kept these, and takes a wrong rotary base in silence."""
    rotary = dict(getattr(AutoConfig.from_pretrained(folder), "rope_parameters", None) or {})
    if base := rotary.pop("rope_theta", None):
        scaling = {} if rotary.get("rope_type", "default") == "default" else {"rope_scaling": rotary}
        add_keys(folder / "config.json", {"rope_theta": base, **scaling})
    add_keys(folder / "tokenizer_config.json", {"chat_template": load_tokenizer(folder).get_chat_template()})


def publish(run: Run, trained: Stage, settings: PublishSettings) -> None:
    """A model that cannot be exported to ONNX is still published, and the run says why."""
    folder = run.out / "model"

    def work(_stage: Stage) -> None:
        if not run.processes.is_main_process:
            return
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(trained.model, folder, ignore=shutil.ignore_patterns("training_args.bin"))
        stop_at_end_of_turn(folder)
        repeat_in_older_form(folder)
        try:
            if settings.onnx != "none":
                export_onnx(folder, settings.onnx)
        except ExportError as error:
            run.say(f"publish: local: cannot load this model, as it has no ONNX export: {error}")

    run.stage("publish", work)
    run.say(f"The model is in {folder}")
    if (folder / "onnx").is_dir():
        run.say(f"Use it with --model local:{folder}")


def copy_model(stage: Stage, settings: ModelSettings, adapter: Path | None = None) -> None:
    if not stage.run.processes.is_main_process:
        return
    model = load_weights(settings.name, settings.layers, settings.dtype)
    if adapter:
        model = PeftModel.from_pretrained(model, adapter, torch_device="cpu").merge_and_unload()
    model.config.use_cache = True
    model.save_pretrained(stage.model)
    load_tokenizer(settings.name).save_pretrained(stage.model)


def run(run: Run) -> None:
    settings = run.settings(Settings)
    if (Path(settings.model.name) / "adapter_config.json").exists():
        raise RecipeError(
            f"{settings.model.name} holds an adapter. Give it as adapter, and its base as model.name."
        )
    if settings.adapter and not (settings.adapter / "adapter_config.json").exists():
        raise RecipeError(f"{settings.adapter} holds no adapter. Give a whole model as model.name.")

    merged = run.stage("merge", lambda stage: copy_model(stage, settings.model, settings.adapter))
    publish(run, merged, settings.publish)
