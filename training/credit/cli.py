"""Trains R_seq and R_line on all issues, and optionally once without each fold."""

import sys
from pathlib import Path

import numpy as np
import torch

from credit.data import Dataset, load
from credit.fit import Report, Settings, fit
from onnx_file import write_onnx
from training_flags import parse_flags


def train(
    dataset: Dataset, settings: Settings, without_fold: int | None, folder: Path, report: Report | None = None
) -> None:
    is_used = np.array(
        [without_fold is None or fold != without_fold for fold in dataset.folds], dtype=np.bool_
    )
    tables = {"r-seq": dataset.sequence, "r-line": dataset.line}
    # Both are fitted before either is written, so that a failure leaves no mismatched pair.
    models = {
        name: fit(name, table, np.flatnonzero(is_used[table.issues]), settings, report)
        for name, table in tables.items()
    }
    for name, model in models.items():
        write_onnx(
            model,
            {"features": (torch.zeros(3, len(tables[name].columns)), {0: torch.export.Dim("rows")})},
            {"feature_version": str(dataset.feature_version)},
            folder / f"{name}.onnx",
        )
    print(f"Wrote the reward models in {folder}", file=sys.stderr)


def main() -> int:
    arguments = parse_flags("credit", __doc__, Settings.seed, Settings.steps)
    settings = Settings(seed=arguments.seed, steps=arguments.steps)
    # One thread gives the same sums, and so the same weights, whatever the number of cores.
    torch.set_num_threads(1)
    try:
        dataset = load(arguments.features)
        train(dataset, settings, None, arguments.out)
        for fold in sorted({fold for fold in dataset.folds if fold is not None}) if arguments.folds else []:
            train(dataset, settings, fold, arguments.folds / f"credit-fold-{fold}")
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0
