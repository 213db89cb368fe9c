"""Writes a verifier as ONNX, with the metadata that the runtime checks."""

import logging
import warnings
from pathlib import Path

import onnx
import torch

from verifier.data import Issue
from verifier.model import Verifier

# Fewer issues than this in a language say nothing about calibration there.
FEWEST_ISSUES_MEASURED = 100


def measured_languages(issues: list[Issue]) -> list[str]:
    languages = [language for issue in issues if issue.groups for language in issue.languages]
    return sorted(name for name in set(languages) if languages.count(name) >= FEWEST_ISSUES_MEASURED)


def export(verifier: Verifier, issues: list[Issue], feature_version: int, path: Path) -> None:
    candidate_width, pair_width = issues[0].candidates.shape[1], issues[0].pairs.shape[2]
    groups, size = torch.export.Dim("groups"), torch.export.Dim("size")
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            verifier,
            (torch.zeros(2, 3, candidate_width), torch.zeros(2, 3, 3, pair_width)),
            input_names=["candidates", "pairs"],
            output_names=["logits"],
            dynamic_shapes=({0: groups, 1: size}, {0: groups, 1: size, 2: size}),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter notes the source path of every node, which would tie the file to where it was trained.
    graph = model.graph
    for annotated in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output, *graph.initializer):
        del annotated.metadata_props[:]
    metadata = {"feature_version": str(feature_version), "languages": ",".join(measured_languages(issues))}
    onnx.helper.set_model_props(model, metadata)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)
