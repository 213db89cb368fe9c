"""One run of a recipe: its output folder, its seed, and stages that a later command can resume."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Self, TypeVar

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list
from transformers import Trainer, set_seed

from recipes import RecipeError
from recipes.bridge import Bridge, BridgeSettings
from recipes.config import Sections, Table, checked
from recipes.files import read_rows, write_rows

RECORD_VERSION = 1
# For another process, which may be running tests or a grader. One that dies is noticed at once.
LONGEST_WAIT = timedelta(hours=4)
Arguments = TypeVar("Arguments")


@dataclass(frozen=True)
class Stage:
    run: "Run"
    name: str

    @property
    def folder(self) -> Path:
        return self.run.out / self.name

    @property
    def model(self) -> Path:
        """Where `models.save_model` leaves this stage's weights for the next."""
        return self.folder / "model"

    def arguments(self, config: Callable[..., Arguments], *tables: Table) -> Arguments:
        """One of TRL's configs, from the run's defaults and then each table in turn."""
        values: Table = {
            "output_dir": str(self.folder),
            "seed": self.run.seed,
            "use_cpu": self.run.on_cpu,
            "bf16": not self.run.on_cpu,
            "activation_checkpointing": not self.run.on_cpu,
            "dataloader_pin_memory": not self.run.on_cpu,
            "ddp_find_unused_parameters": False,
            "report_to": "tensorboard",
            "logging_steps": 1,
            "save_steps": 50,
            "save_total_limit": 2,
        }
        for table in tables:
            values |= table
        try:
            return config(**values)
        except (TypeError, ValueError) as error:
            raise RecipeError(f"The trainer's settings for {self.name} cannot be used: {error}") from None

    def last_checkpoint(self) -> Path | None:
        # The trainer writes its state last, so a checkpoint without one was cut short.
        whole = [state.parent for state in self.folder.glob("checkpoint-*/trainer_state.json")]
        return max(whole, key=lambda folder: int(folder.name.rpartition("-")[2]), default=None)

    def train(self, trainer: Trainer) -> None:
        checkpoint = self.last_checkpoint()
        if checkpoint:
            self.run.say(f"{self.name}: going on from {checkpoint.name}")
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)


class Run:
    def __init__(
        self, recipe: str, config: Table, out: Path, seed: int | None = 0, resume: bool = False
    ) -> None:
        if seed is not None and not 0 <= seed < 2**31:
            raise RecipeError(f"--seed should be from 0 to {2**31 - 1}, not {seed}")
        self.recipe, self.config, self.out = recipe, config, out
        self.on_cpu = not torch.accelerator.is_available() or os.environ.get("ACCELERATE_USE_CPU") == "true"
        self.processes = PartialState(cpu=self.on_cpu, timeout=LONGEST_WAIT)
        self._cleanup = ExitStack()
        # No process writes before the first stage, which all of them enter together.
        self.seed = self._resumed_seed(seed) if resume else self._fresh_seed(seed)

    def settings(self, section: type[Sections]) -> Sections:
        return checked(section, self.config)

    def bridge(self, settings: BridgeSettings) -> Bridge:
        """Starts a bridge for this process, which ends with the run."""
        return self._cleanup.enter_context(Bridge(settings.command()))

    def say(self, text: str) -> None:
        if self.processes.is_main_process:
            print(text, file=sys.stderr, flush=True)

    def stage(self, name: str, work: Callable[[Stage], object]) -> Stage:
        """Has every process do `work`, unless an earlier command finished it."""
        stage = Stage(self, name)
        finished = stage.folder / "finished"
        self.processes.wait_for_everyone()
        if broadcast_object_list([finished.exists()])[0]:
            self.say(f"{name}: finished earlier")
            return stage
        self.say(f"{name}: starting")
        if self.processes.is_main_process:
            stage.folder.mkdir(parents=True, exist_ok=True)
            record = {"version": RECORD_VERSION, "recipe": self.recipe, "seed": self.seed}
            write_rows(self.out / "run.json", [record])
            (stage.folder / "config.json").write_text(json.dumps(self.config, indent=2, default=str) + "\n")
        self.processes.wait_for_everyone()
        os.environ["TENSORBOARD_LOGGING_DIR"] = str(self.out / "tensorboard" / name)
        set_seed(self.seed)
        work(stage)
        self.processes.wait_for_everyone()
        if self.processes.is_main_process:
            finished.touch()
        return stage

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._cleanup.close()
        # After a failure the others may be anywhere, and waiting for them would hang.
        if failure is None:
            self.processes.wait_for_everyone()
            self.processes.destroy_process_group()

    def _fresh_seed(self, seed: int | None) -> int:
        if self.out.exists() and (not self.out.is_dir() or any(self.out.iterdir())):
            advice = "Add --resume, or choose" if (self.out / "run.json").exists() else "Choose"
            raise RecipeError(f"{self.out} is not an empty folder. {advice} another --out.")
        return seed or 0

    def _resumed_seed(self, seed: int | None) -> int:
        path = self.out / "run.json"
        if not path.exists():
            self.say(f"{self.out} holds no run to resume, so this one starts from the beginning")
            return self._fresh_seed(seed)
        record = next(iter(read_rows(path)), {})
        if record.get("version") != RECORD_VERSION:
            raise RecipeError(f"{path} is not a run record of version {RECORD_VERSION}")
        if record["recipe"] != self.recipe or seed not in (None, record["seed"]):
            raise RecipeError(f"{self.out} holds a run of {record['recipe']} with seed {record['seed']}")
        return int(record["seed"])
