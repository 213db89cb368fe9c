"""Exports a saved language model to ONNX, with a key-value cache, as the `local:` provider loads it."""

import io
import logging
import shutil
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from transformers import AutoConfig, AutoModelForCausalLM

Precision = Literal["fp32", "q4"]

# The builder's name for each precision, and the provider's name for its file.
PRECISIONS = {"fp32": ("fp32", "model.onnx"), "q4": ("int4", "model_q4.onnx")}
# The builder knows more, but the provider cannot run them all, and these are the ones that are tested.
ARCHITECTURES = ("LlamaForCausalLM", "MistralForCausalLM", "Qwen2ForCausalLM", "Qwen3ForCausalLM")
CHECKED_TOKENS = 48
LARGEST_ERROR = 0.01


class ExportError(Exception):
    """Why a model has no ONNX export."""


class OnnxModel:
    """Reads a text piece by piece, as the provider does."""

    def __init__(self, path: Path) -> None:
        import onnxruntime

        self.session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
        self.length = 0
        self.cache = {
            entry.name: np.zeros((1, entry.shape[1], 0, entry.shape[3]), np.float32)
            for entry in self.session.get_inputs()
            if entry.name.startswith("past_key_values.")
        }

    def read(self, tokens: list[int]) -> NDArray[np.float32]:
        """The logits of the token that follows all that was read so far."""
        start, self.length = self.length, self.length + len(tokens)
        given: dict[str, Any] = {
            "input_ids": np.array([tokens], np.int64),
            "attention_mask": np.ones((1, self.length), np.int64),
            "position_ids": np.arange(start, self.length, dtype=np.int64)[None],
            **self.cache,
        }
        logits, *cache = self.session.run(
            ["logits", *(name.replace("past_key_values", "present") for name in self.cache)],
            {entry.name: given[entry.name] for entry in self.session.get_inputs()},
        )
        self.cache = dict(zip(self.cache, cache, strict=True))
        return np.asarray(logits[0, -1])


def build(folder: Path, precision: Precision, into: Path) -> Path:
    # Loaded late, as it loads ONNX Runtime, whose telemetry must be turned off first.
    from onnxruntime_genai.models import builder

    kind, name = PRECISIONS[precision]
    places = (None, str(folder), str(into), kind, "cpu", str(into / "cache"))
    # Only the last token's logits are ever used, and those of a whole prompt take gigabytes.
    options = [f"filename={name}", "prune_lm_head=true", "hf_token=false"]
    logging.getLogger("onnxruntime.quantization").setLevel(logging.WARNING)
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        builder.create_model(*places, **builder.parse_extra_options(*places, options))
    config = AutoConfig.from_pretrained(folder)
    head_size = getattr(config, "head_dim", None) or config.hidden_size // config.num_attention_heads
    state_head_size(into / name, head_size)
    return into / name


def state_head_size(path: Path, size: int) -> None:
    """The builder leaves it open, and the provider would then start with a cache of size 0."""
    model = onnx.load(path, load_external_data=False)
    for value in (*model.graph.input, *model.graph.output, *model.graph.value_info):
        for axis in value.type.tensor_type.shape.dim:
            if axis.dim_param == "kv_cache_dim":
                axis.dim_value = size
    path.write_bytes(model.SerializeToString())


def relative_error(path: Path, folder: Path) -> float:
    """How far the export's logits are from PyTorch's, after a prompt and after one more token."""
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    tokens = np.random.default_rng(0).integers(model.config.vocab_size, size=CHECKED_TOKENS).tolist()
    with torch.no_grad():
        expected = model(torch.tensor([tokens]), logits_to_keep=2).logits[0].numpy()
    del model
    exported = OnnxModel(path)
    difference = np.stack([exported.read(tokens[:-1]), exported.read(tokens[-1:])]) - expected
    # A shift of all logits changes no probability.
    return float((difference.std(axis=1) / expected.std(axis=1)).max())


def export_onnx(folder: Path, precision: Precision = "fp32") -> Path:
    """Replaces `folder`/onnx, but only with an export that agrees with the weights in `folder`."""
    config = AutoConfig.from_pretrained(folder)
    architecture = (config.architectures or [config.model_type])[0]
    if architecture not in ARCHITECTURES:
        raise ExportError(f"it is a {architecture}, and only {', '.join(ARCHITECTURES)} can be exported")
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        try:
            # The builder passes over some settings, such as a rotary scaling that it does not know.
            # Rounding to 4 bits would hide that, so the check is always at full precision.
            built = build(folder, "fp32", Path(scratch))
            error = relative_error(built, folder)
            if precision != "fp32":
                built = build(folder, precision, Path(scratch))
        except Exception as cause:
            raise ExportError(f"the exporter failed: {cause}") from cause
        if not error <= LARGEST_ERROR:
            raise ExportError(f"the export's logits differ from the model's by {error:.0%} of their spread")
        target = folder / "onnx"
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()
        for file in Path(scratch).glob(f"{built.name}*"):
            file.rename(target / file.name)
    return target / built.name
