"""The command line that the trainers of the small models share."""

import argparse
from pathlib import Path


def parse_flags(model: str, description: str | None, seed: int, steps: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python -m {model}", description=description)
    parser.add_argument("--features", type=Path, required=True, help="the output of `patchjury features`")
    parser.add_argument("--out", type=Path, required=True, help="the ONNX file, or the folder for several")
    parser.add_argument(
        "--folds", type=Path, help="also write a model here for each fold, trained without it"
    )
    parser.add_argument("--seed", type=int, default=seed)
    parser.add_argument("--steps", type=int, default=steps, help="optimizer steps for each network")
    return parser.parse_args()
