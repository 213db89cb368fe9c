"""Reads the tasks table. Rows go to the bridge as they are, and it checks the rest of their fields."""

from pathlib import Path

from pydantic import NonNegativeInt

from recipes import RecipeError
from recipes.config import ExistingPath, Section
from recipes.files import Row, numbered_rows


class TaskSettings(Section):
    file: ExistingPath
    held_out_folds: list[int] = [0]  # noqa: RUF012
    # 0 takes every task.
    limit: NonNegativeInt = 0


def read_tasks(path: Path) -> list[Row]:
    tasks: dict[str, Row] = {}
    for number, row in numbered_rows(path):
        for key in ("id", "issue"):
            if not isinstance(row.get(key), str) or not row[key].strip():
                raise RecipeError(f"{path}, line {number}: a task needs text in {key}")
        # As text, a held-out fold would be trained on.
        if not isinstance(row.get("fold"), int | float | None):
            raise RecipeError(f"{path}, line {number}: fold should be a number, not {row['fold']!r}")
        if tasks.setdefault(row["id"], row) is not row:
            raise RecipeError(f"{path}, line {number}: the id {row['id']} is used twice")
    return list(tasks.values())


def load_tasks(settings: TaskSettings, held_out: bool = False) -> list[Row]:
    """The tasks to train on, or with `held_out` the others."""
    folds = settings.held_out_folds
    tasks = [task for task in read_tasks(settings.file) if (task.get("fold") in folds) == held_out]
    if not tasks:
        raise RecipeError(f"{settings.file} has no task {'in' if held_out else 'outside'} the folds {folds}")
    return tasks[: settings.limit or None]
