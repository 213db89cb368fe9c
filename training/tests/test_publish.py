import json
import subprocess

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from recipes.__main__ import main
from recipes.bridge import find_patchjury
from recipes.models import load_tokenizer
from recipes.publish_onnx import ExportError, OnnxModel, export_onnx

SIZES = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 1,
    "head_dim": 16,
    "max_position_embeddings": 1024,
    # Large, so that attention is sharp, and a wrong position or a lost cache shows.
    "initializer_range": 0.3,
}


@pytest.fixture
def saved(tiny_model, tmp_path):
    def save(kind, **settings):
        tokenizer, folder = load_tokenizer(tiny_model), tmp_path / kind
        torch.manual_seed(0)
        config = AutoConfig.for_model(kind, vocab_size=len(tokenizer), **SIZES, **settings)
        model = AutoModelForCausalLM.from_config(config).eval()
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return model, folder

    return save


@pytest.mark.parametrize("kind", ["llama", "qwen2", "qwen3"])
def test_the_export_has_pytorchs_logits_with_and_without_a_cache(saved, kind):
    model, folder = saved(kind)
    tokens = list(range(100, 120))
    with torch.no_grad():
        expected = model(torch.tensor([tokens])).logits[0].numpy()
    path = export_onnx(folder)
    np.testing.assert_allclose(OnnxModel(path).read(tokens), expected[-1], atol=1e-3)
    cached = OnnxModel(path)
    for start, end in [(0, 7), (7, 18), (18, 19), (19, 20)]:
        np.testing.assert_allclose(cached.read(tokens[start:end]), expected[end - 1], atol=1e-3)


def test_an_export_that_differs_from_the_model_is_refused(saved):
    _, folder = saved("llama", rope_parameters={"rope_type": "linear", "factor": 4.0, "rope_theta": 1e4})
    with pytest.raises(ExportError, match="logits differ from the model's"):
        export_onnx(folder)
    assert not (folder / "onnx").exists()


def test_another_architecture_is_published_without_an_export(saved, tmp_path, capsys):
    _, folder = saved("olmo")
    assert main(["publish", "--out", str(tmp_path / "out"), "--set", f"model.name={folder}"]) == 0
    assert "it has no ONNX export: it is a OlmoForCausalLM" in capsys.readouterr().err
    assert (tmp_path / "out/model/model.safetensors").exists()


def test_the_local_provider_loads_a_published_model(saved, tmp_path):
    scaling = {"rope_type": "linear", "factor": 2.0}
    _, folder = saved("qwen3", eos_token_id=7, rope_parameters={**scaling, "rope_theta": 5e5})
    assert main(["publish", "--out", str(tmp_path / "out"), "--set", f"model.name={folder}"]) == 0
    published = tmp_path / "out" / "model"
    assert json.loads((published / "generation_config.json").read_text())["eos_token_id"] == [7, 2]
    config = json.loads((published / "config.json").read_text())
    assert (config["rope_theta"], config["rope_scaling"]) == (5e5, scaling)
    assert AutoConfig.from_pretrained(published).rope_parameters == config["rope_parameters"]
    command = [*find_patchjury(), "doctor", "--model", f"local:{published}", "--device", "cpu"]
    printed = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    assert f"local:{published} answered in" in printed
