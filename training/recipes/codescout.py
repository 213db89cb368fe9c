"""CodeScout: fine-tunes the locator on perfect trajectories, then trains it by GSPO on its F1."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import NonNegativeInt
from transformers import set_seed

from recipes import RecipeError
from recipes.agent_recipe import AgentSettings, open_environment, warm_start
from recipes.bridge import Bridge
from recipes.chat import Chat
from recipes.config import OptionalPath, Section
from recipes.episode_trainer import GrpoTable, check_table, reinforce
from recipes.files import Row, numbered_rows, read_rows, write_rows
from recipes.groups import Reward, marks_of_outcomes, play_groups
from recipes.models import load_model
from recipes.publish import publish
from recipes.rollouts import Environment, sampler_of
from recipes.run import Run, Stage
from recipes.sft import SftTable, fine_tune


class Rft(Section):
    # The model's own tries at each task. 0 makes none.
    samples: NonNegativeInt = 0
    # Rows as the sampling stage writes them, perhaps from a larger model.
    trajectories: OptionalPath = None
    sft: SftTable = {}  # noqa: RUF012


class Settings(AgentSettings):
    rft: Rft = Rft()
    gspo: GrpoTable


def read_trajectories(path: Path) -> list[Row]:
    rows = numbered_rows(path)
    for number, row in rows:
        messages = row.get("messages")
        is_chat = isinstance(messages, list) and all(
            isinstance(one, dict) and "role" in one for one in messages
        )
        if not (is_chat and isinstance(row.get("task"), str) and "predicted" in row):
            raise RecipeError(f"{path}, line {number}: a trajectory needs task, messages and predicted")
        if row.get("version", 1) != 1:
            raise RecipeError(f"{path}, line {number}: only trajectories of version 1 can be read")
    return [row for _, row in rows]


def perfect_ones(bridge: Bridge, trajectories: Sequence[Row], tasks: Sequence[Row]) -> list[Row]:
    """Judged against the tasks' gold patches. Those of other tasks, perhaps held out, are passed over."""
    named = {row["task"] for row in trajectories}
    known = {task["id"]: task for task in tasks if task["id"] in named}
    gold = dict(
        zip(known, bridge.map("codescout.gold", [{"task": one} for one in known.values()]), strict=True)
    )
    rows = [row for row in trajectories if row["task"] in known]
    pairs = [{"predicted": row["predicted"], "gold": gold[row["task"]]} for row in rows]
    return [rows[index] for index in bridge.call("codescout.select", rollouts=pairs)] if rows else []


def sample_trajectories(
    stage: Stage, settings: Settings, start: Path | None, environment: Environment, tasks: Sequence[Row]
) -> None:
    """Each batch of tasks has a file, so that a resumed run samples only the rest."""
    processes, samples = stage.run.processes, settings.rft.samples
    model, tokenizer = load_model(settings.model.model_copy(update={"lora_rank": 0}), start)
    chat = Chat(tokenizer)
    sample = sampler_of(model.to(processes.device), chat, settings.episodes)
    size = max(1, settings.episodes.batch * processes.num_processes // samples)
    files = {
        first: stage.folder / f"tasks-{first}-{first + size}.jsonl" for first in range(0, len(tasks), size)
    }
    for first in [first for first, file in files.items() if not file.exists()]:
        set_seed((stage.run.seed + first * processes.num_processes + processes.process_index) % 2**32)
        groups = play_groups(environment, tasks[first : first + size], samples, sample, chat)
        rows = [
            {"version": 1, "task": one.task["id"], "tools": one.tools}
            | {key: one.outcome[key] for key in ("messages", "predicted", "reward")}
            for group in groups
            for one in group
        ]
        if processes.is_main_process:
            write_rows(files[first], rows)
        stage.run.say(f"sample: {first + len(groups)} of {len(tasks)} tasks")
    if processes.is_main_process:
        write_rows(
            stage.folder / "trajectories.jsonl", [row for file in files.values() for row in read_rows(file)]
        )


def run(run: Run) -> None:
    settings = run.settings(Settings)
    check_table(run, "gspo", settings.gspo)
    environment, tasks = open_environment(run, settings, "locator")
    trajectories = read_trajectories(settings.rft.trajectories) if settings.rft.trajectories else []
    start = warm_start(run, settings, environment, tasks)
    if settings.rft.samples:
        sampled = run.stage(
            "sample", lambda stage: sample_trajectories(stage, settings, start, environment, tasks)
        )
        trajectories += read_trajectories(sampled.folder / "trajectories.jsonl")
    perfect = perfect_ones(environment.bridge, trajectories, tasks)
    skipped = "" if perfect else ", so this stage is skipped"
    run.say(f"rft: {len(perfect)} of {len(trajectories)} trajectories are perfect{skipped}")
    if perfect:
        start = run.stage(
            "rft", lambda stage: fine_tune(stage, settings.model, perfect, settings.rft.sft, start)
        ).model
    reward = Reward({"f1": 1.0}, marks_of_outcomes)
    trained = run.stage(
        "gspo",
        lambda stage: reinforce(stage, settings.model, start, environment, tasks, reward, settings.gspo),
    )
    publish(run, trained, settings.publish)
