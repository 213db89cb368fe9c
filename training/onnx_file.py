"""Writes a model as ONNX, with the metadata that the runtime checks."""

import logging
import warnings
from collections.abc import Mapping
from pathlib import Path

import onnx
import torch


def write_onnx(
    module: torch.nn.Module,
    inputs: Mapping[str, tuple[torch.Tensor, Mapping[int, torch.export.Dim]]],
    metadata: dict[str, str],
    path: Path,
) -> None:
    """Each input is an example, and those of its axes that may have any length."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            tuple(example for example, _ in inputs.values()),
            input_names=list(inputs),
            output_names=["logits"],
            dynamic_shapes=tuple(axes for _, axes in inputs.values()),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes the source path of every node, which would tie the file to where it was trained.
    graph = model.graph
    for annotated in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output, *graph.initializer):
        del annotated.metadata_props[:]
    onnx.helper.set_model_props(model, metadata)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)
