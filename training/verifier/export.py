"""Writes a verifier as ONNX, with the metadata that the runtime checks."""

from pathlib import Path

import torch

from onnx_file import write_onnx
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
    inputs = {
        "candidates": (torch.zeros(2, 3, candidate_width), {0: groups, 1: size}),
        "pairs": (torch.zeros(2, 3, 3, pair_width), {0: groups, 1: size, 2: size}),
    }
    metadata = {"feature_version": str(feature_version), "languages": ",".join(measured_languages(issues))}
    write_onnx(verifier, inputs, metadata, path)
