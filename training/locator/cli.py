"""Trains the localizer on all issues, and optionally once without each fold."""

import sys
from pathlib import Path

import torch

from locator.data import LEVELS, Dataset, load
from locator.fit import Settings, fit
from onnx_file import write_onnx
from training_flags import parse_flags


def train(dataset: Dataset, settings: Settings, without_fold: int | None, folder: Path) -> None:
    for level in LEVELS:
        lists = [one for one in dataset.lists[level] if without_fold is None or one.fold != without_fold]
        write_onnx(
            fit(lists, dataset.history_columns[level], settings),
            {"features": (torch.zeros(3, lists[0].features.shape[1]), {0: torch.export.Dim("rivals")})},
            {"feature_version": str(dataset.feature_version)},
            folder / f"locator-{level}.onnx",
        )
    print(f"Wrote the localizer in {folder}", file=sys.stderr)


def main() -> int:
    arguments = parse_flags("locator", __doc__, Settings.seed, Settings.steps)
    settings = Settings(seed=arguments.seed, steps=arguments.steps)
    # One thread gives the same sums, and so the same weights, whatever the number of cores.
    torch.set_num_threads(1)
    try:
        dataset = load(arguments.features)
        train(dataset, settings, None, arguments.out)
        folds = {one.fold for one in dataset.lists["files"] if one.fold is not None}
        for fold in sorted(folds) if arguments.folds else []:
            train(dataset, settings, fold, arguments.folds / f"locator-fold-{fold}")
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0
