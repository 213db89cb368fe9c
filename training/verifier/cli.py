"""Trains the verifier on all issues, and optionally once without each fold."""

import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import torch

from training_flags import parse_flags
from verifier.data import load
from verifier.export import export
from verifier.fit import Settings, fit

# Each process holds all the features.
MOST_PROCESSES = 3


def train(features: Path, settings: Settings, without_fold: int | None, path: Path) -> None:
    # One thread gives the same sums, and so the same weights, whatever the number of cores.
    torch.set_num_threads(1)
    dataset = load(features)
    issues = [issue for issue in dataset.issues if without_fold is None or issue.fold != without_fold]
    export(fit(issues, dataset.columns, settings), issues, dataset.feature_version, path)
    print(f"Wrote {path}, trained on {len(issues)} issues", file=sys.stderr)


def main() -> int:
    arguments = parse_flags("verifier", __doc__, Settings.seed, Settings.steps)
    settings = Settings(seed=arguments.seed, steps=arguments.steps)

    try:
        targets: dict[int | None, Path] = {None: arguments.out}
        if arguments.folds:
            folds = {issue.fold for issue in load(arguments.features).issues if issue.fold is not None}
            targets |= {fold: arguments.folds / f"fold-{fold}.onnx" for fold in sorted(folds)}
        processes = min(os.cpu_count() or 1, MOST_PROCESSES)
        with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn")) as pool:
            for job in [
                pool.submit(train, arguments.features, settings, *target) for target in targets.items()
            ]:
                job.result()
    except (OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0
