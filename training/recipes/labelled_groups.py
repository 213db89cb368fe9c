"""Draws groups of patches from labelled data, each with the reasoning verifier's prompt."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pydantic import NonNegativeInt, PositiveInt

from recipes import RecipeError
from recipes.bridge import Bridge
from recipes.config import OptionalPath, Section
from recipes.files import Row, numbered_rows


class GroupSettings(Section):
    # The candidates table. Without it, each task holds its own `candidates`.
    candidates: OptionalPath = None
    size: PositiveInt = 4
    # The most training groups of one task. A held-out task gives one.
    per_task: PositiveInt = 4
    # The most held-out groups. 0 takes all.
    held_out: NonNegativeInt = 0
    # The window that prompts are sized to. A group that does not fit is left out.
    context_tokens: PositiveInt = 32768


def checked(candidate: object, where: str) -> Row:
    if not isinstance(candidate, dict) or not isinstance(candidate.get("patch"), str):
        raise RecipeError(f"{where}: a candidate needs text in patch")
    if not isinstance(candidate.get("resolved"), bool):
        raise RecipeError(f"{where}: a candidate needs true or false in resolved")
    return candidate


def candidates_by_task(tasks: Sequence[Row], table: Path | None) -> dict[str, list[Row]]:
    found: dict[str, list[Row]] = defaultdict(list)
    if table:
        for number, row in numbered_rows(table):
            if not isinstance(row.get("task"), str):
                raise RecipeError(f"{table}, line {number}: a candidate needs the id of its task in task")
            found[row["task"]].append(checked(row, f"{table}, line {number}"))
        return found
    for task in tasks:
        if not isinstance(own := task.get("candidates"), list):
            raise RecipeError(f"The task {task['id']} has no list of candidates. Give groups.candidates.")
        found[task["id"]] = [checked(candidate, f"The task {task['id']}") for candidate in own]
    return found


def draw_groups(
    bridge: Bridge, tasks: Sequence[Row], settings: GroupSettings, per_task: int, seed: int
) -> list[Row]:
    """Rows of `{prompt, labels}` in a random order. Every group is full, and no candidate is in two."""
    candidates = candidates_by_task(tasks, settings.candidates)
    chance, size = random.Random(seed), settings.size
    groups = []
    for task in tasks:
        order = chance.sample(candidates[task["id"]], len(candidates[task["id"]]))
        groups += [
            (task, order[at * size : (at + 1) * size]) for at in range(min(len(order) // size, per_task))
        ]
    if not groups:
        raise RecipeError(f"None of {len(tasks)} tasks, such as {tasks[0]['id']}, has {size} candidates")
    chance.shuffle(groups)
    window = settings.context_tokens
    requests: list[Row] = [
        {"issue": task["issue"], "patches": [one["patch"] for one in group], "context_tokens": window}
        for task, group in groups
    ]
    rows = [
        {"prompt": prompt["messages"], "labels": [one["resolved"] for one in group]}
        for (_task, group), prompt in zip(groups, bridge.map("r4p.prompt", requests), strict=True)
        if prompt["fits"]
    ]
    if not rows:
        raise RecipeError(f"No group fits groups.context_tokens = {window}")
    return rows


def best_constant_reward(groups: Sequence[Row]) -> float:
    """What the best answer earns that is the same for all these groups, chosen with their labels in hand."""
    places = list(zip(*(group["labels"] for group in groups), strict=True))
    return sum(max(place.count(True), place.count(False)) for place in places) / len(places) / len(groups)
