"""Fine-tunes the agentic grader on stored grading traces, such as those of a stronger model."""

from pydantic import NonNegativeInt

from recipes import RecipeError
from recipes.bridge import BridgeSettings
from recipes.config import ExistingPath, Section
from recipes.models import ModelSettings
from recipes.publish import PublishSettings, publish
from recipes.run import Run, Stage
from recipes.sft import SftTable, fine_tune


class Settings(Section):
    model: ModelSettings
    # A repository, or a folder that was given to `--traces`.
    traces: ExistingPath
    # 0 takes every trace.
    limit: NonNegativeInt = 0
    sft: SftTable
    publish: PublishSettings = PublishSettings()


def run(run: Run) -> None:
    settings = run.settings(Settings)

    def work(stage: Stage) -> None:
        rows = run.bridge(BridgeSettings()).call("traces", path=str(settings.traces), agent="grade")
        if not rows:
            raise RecipeError(
                f"{settings.traces} holds no finished grading trace. `--judge grade` stores them."
            )
        fine_tune(stage, settings.model, rows[: settings.limit or None], settings.sft)

    publish(run, run.stage("sft", work), settings.publish)
