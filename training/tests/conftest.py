import os
import subprocess

import pytest

# Turns off telemetry, before any library loads.
import recipes  # noqa: F401
from recipes.bridge import Bridge, BridgeSettings
from recipes.files import CLONE

BASE_MODEL = os.environ.get("PATCHJURY_TEST_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """The folder of a real pretrained model, cut to its first layer."""
    from recipes.models import load_tokenizer, load_weights

    folder = tmp_path_factory.mktemp("model")
    load_weights(BASE_MODEL, 1, "float32").save_pretrained(folder)
    load_tokenizer(BASE_MODEL).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def example_data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "data"
    subprocess.run(["npx", "tsx", "scripts/example-data.ts", "--out", folder], cwd=CLONE, check=True)
    return folder


@pytest.fixture(scope="session")
def bridge(example_data):
    settings = BridgeSettings(repos=example_data / "repos", commands=example_data / "commands.json")
    with Bridge(settings.command()) as started:
        yield started


@pytest.fixture(scope="session")
def largest_change():
    """The largest difference of a weight between the models in two folders."""
    from safetensors.torch import load_file

    def between(before, after):
        old, new = (load_file(folder / "model.safetensors") for folder in (before, after))
        assert old.keys() == new.keys()
        return max(float((new[name] - old[name]).abs().max()) for name in old)

    return between
