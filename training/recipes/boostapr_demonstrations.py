"""Reads demonstrations of the one-shot generator, and keeps those that BoostAPR would learn from."""

from collections.abc import Sequence
from itertools import islice

from pydantic import NonNegativeInt

from recipes import RecipeError
from recipes.bridge import Bridge
from recipes.config import ExistingPath, OptionalPath, Section, Table
from recipes.files import Row, numbered_rows

AGENT = "generator-one-shot"
# An open episode holds its task's parsed files, so only so many are open at once.
AT_ONCE = 32


class DemonstrationSettings(Section):
    # Rows of `{task, completion, resolved?}`. `trace`, an id in `traces`, may stand for the completion.
    file: ExistingPath
    traces: OptionalPath = None
    # 0 takes every demonstration.
    limit: NonNegativeInt = 0


def read_demonstrations(settings: DemonstrationSettings, bridge: Bridge, tasks: Sequence[Row]) -> list[Row]:
    """Those of `tasks`, as `{task, completion, resolved}` with the whole task. Other agents' are skipped."""
    traces = bridge.call("traces", path=str(settings.traces), agent=AGENT) if settings.traces else []
    replies = {trace["id"]: trace["messages"][-1]["content"] for trace in traces}
    known = {task["id"]: task for task in tasks}
    found = []
    for number, row in numbered_rows(settings.file):
        place = f"{settings.file}, line {number}"
        if not isinstance(row.get("task"), str):
            raise RecipeError(f"{place}: a demonstration needs the id of its task in task")
        if row.get("agent", AGENT) != AGENT or row["task"] not in known:
            continue
        completion = row.get("completion", replies.get(str(row.get("trace"))))
        if not isinstance(completion, str):
            raise RecipeError(
                f"{place}: there is no completion, nor a trace that demonstrations.traces holds"
            )
        if not isinstance(row.get("resolved"), bool | None):
            raise RecipeError(f"{place}: resolved should be true or false")
        found.append({"task": known[row["task"]], "completion": completion, "resolved": row.get("resolved")})
    if not found:
        raise RecipeError(f"{settings.file} has no one-shot demonstration for a task that is trained on")
    return found[: settings.limit or None]


def open_episodes(bridge: Bridge, tasks: Sequence[Row], episode: Table) -> list[Row]:
    return bridge.map("env.reset", [{"agent": "one-shot", "task": task, **episode} for task in tasks])


def prompts_for(bridge: Bridge, tasks: Sequence[Row], episode: Table) -> list[list[Row]]:
    prompts: list[list[Row]] = []
    for start in range(0, len(tasks), AT_ONCE):
        opened = open_episodes(bridge, tasks[start : start + AT_ONCE], episode)
        bridge.map("env.close", [{"episode": one["episode"]} for one in opened])
        prompts += [one["messages"] for one in opened]
    return prompts


def run_tests(bridge: Bridge, demonstrations: Sequence[Row], episode: Table) -> None:
    """Fills in `resolved` where it is missing, from the patch that the editor would make of the reply."""
    untested = (one for one in demonstrations if one["resolved"] is None)
    while some := list(islice(untested, AT_ONCE)):
        ids = [one["episode"] for one in open_episodes(bridge, [one["task"] for one in some], episode)]
        replies = zip(ids, some, strict=True)
        bridge.map("env.step", [{"episode": key, "text": one["completion"]} for key, one in replies])
        ended = zip(some, bridge.map("env.reward", [{"episode": key} for key in ids]), strict=True)
        results = bridge.map(
            "tests", [{"task": one["task"], "patches": [end["patch"]]} for one, end in ended]
        )
        for one, [result] in zip(some, results, strict=True):
            one["resolved"] = result["resolved"]


def verified_rows(bridge: Bridge, demonstrations: Sequence[Row], episode: Table) -> list[Row]:
    """Conversations for fine-tuning, with the same prompts that PPO will use."""
    run_tests(bridge, demonstrations, episode)
    offered = [{"completion": one["completion"], "resolved": one["resolved"]} for one in demonstrations]
    kept = [demonstrations[index] for index in bridge.call("boostapr.select", demonstrations=offered)]
    if not kept:
        passing = sum(one["resolved"] for one in demonstrations)
        raise RecipeError(
            f"None of the {len(demonstrations)} demonstrations is kept, of which {passing} pass their tests. "
            "One needs a diagnosis, and after it a patch that passes."
        )
    prompts = prompts_for(bridge, [one["task"] for one in kept], episode)
    return [
        {"messages": [*prompt, {"role": "assistant", "content": one["completion"]}]}
        for prompt, one in zip(prompts, kept, strict=True)
    ]
