"""Trains language models with the prompts, tools and rewards that `patchjury rewards` serves."""

import os

# The libraries read these as they load.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HF_UPDATE_DOWNLOAD_COUNTS"] = "0"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["VLLM_NO_USAGE_STATS"] = "1"
os.environ.setdefault("TRL_EXPERIMENTAL_SILENCE", "1")
os.environ.setdefault("HF_DATASETS_DISABLE_PROGRESS_BARS", "1")


class RecipeError(Exception):
    """A fault that the user can mend. The command prints it without a traceback."""
