"""What the recipes that play episodes share: their settings, and the supervised stage before them."""

from pathlib import Path

from recipes import RecipeError
from recipes.bridge import BridgeSettings
from recipes.config import OptionalPath, Section
from recipes.files import Row
from recipes.models import ModelSettings
from recipes.publish import PublishSettings
from recipes.rollouts import Environment, EpisodeSettings
from recipes.run import Run
from recipes.sft import SftTable, fine_tune
from recipes.tasks import TaskSettings, load_tasks

TRACED_AS = {"one-shot": "generator-one-shot"}


class WarmStart(Section):
    # A repository, or a folder given to `--traces`. Without one there is no warm start.
    traces: OptionalPath = None
    # Takes only the traces whose prompt holds the issue of a training task.
    only_tasks: bool = False
    sft: SftTable = {}  # noqa: RUF012


class AgentSettings(Section):
    model: ModelSettings
    bridge: BridgeSettings = BridgeSettings()
    tasks: TaskSettings
    episodes: EpisodeSettings
    warm_start: WarmStart = WarmStart()
    publish: PublishSettings = PublishSettings()


def open_environment(run: Run, settings: AgentSettings, agent: str) -> tuple[Environment, list[Row]]:
    tasks = load_tasks(settings.tasks)
    environment = Environment(run.bridge(settings.bridge), agent, settings.episodes)
    environment.check(tasks[0])
    return environment, tasks


def is_about(trace: Row, tasks: list[Row]) -> bool:
    prompt = next(message["content"] for message in trace["messages"] if message["role"] == "user")
    # A long issue is shortened in the prompt.
    return any(task["issue"].strip()[:200] in prompt for task in tasks)


def warm_start(run: Run, settings: AgentSettings, environment: Environment, tasks: list[Row]) -> Path | None:
    """A model that never calls a tool earns the same reward every time, and so learns nothing from it."""
    own, agent = settings.warm_start, TRACED_AS.get(environment.agent, environment.agent)
    if not own.traces:
        return None
    rows = environment.bridge.call("traces", path=str(own.traces), agent=agent)
    if own.only_tasks:
        rows = [row for row in rows if is_about(row, tasks)]
    if not rows:
        raise RecipeError(f"{own.traces} holds no finished trace of the {agent} to learn from")
    rows.sort(key=lambda row: row["id"])
    return run.stage("warm-start", lambda stage: fine_tune(stage, settings.model, rows, own.sft)).model
