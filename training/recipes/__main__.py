"""Trains a language model by one of Patchjury's recipes."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from recipes import RecipeError
from recipes.config import read_config
from recipes.files import CLONE, user_path

# Each is a module of this package with `run(run: Run)`, and a file in configs/.
RECIPES = {
    "r4p": "the reasoning verifier: GRPO on labelled groups of patches",
    "codescout": "the locator: rejection-sampling fine-tuning, then GSPO",
    "mini-se": "the generator, rewarded by a verifier or by tests",
    "gagar": "the generator, rewarded by tests, with credit moved to the better passes",
    "grader": "the agentic grader, from stored grading traces",
    "prober": "the prober, rewarded for inputs that tell wrong candidates from right ones",
    "boostapr": "the one-shot generator: fine-tuning, reward models, then PPO with span credit",
    "preferences": "DPO or KTO on the editor's export",
    "socratic": "gradient alignment and weight updates, for `patchjury evolve`",
    "publish": "no training: makes a model or a checkpoint ready to serve",
}


def parse(words: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m recipes",
        description=__doc__,
        epilog="recipes:\n" + "\n".join(f"  {name:12} {purpose}" for name, purpose in RECIPES.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("recipe", choices=RECIPES, metavar="RECIPE")
    parser.add_argument("--config", type=user_path, metavar="FILE", help="TOML, laid over the recipe's own")
    parser.add_argument("--setting", choices=["tiny", "full"], default="tiny", help="for a CPU, or for GPUs")
    parser.add_argument("--out", type=user_path, metavar="DIR", help="default: build/runs/RECIPE")
    parser.add_argument("--seed", type=int, metavar="N", help="default: 0, or that of the resumed run")
    parser.add_argument("--resume", action="store_true", help="go on from the last checkpoint in --out")
    parser.add_argument("--set", nargs="+", action="extend", default=[], metavar="KEY=VALUE")
    return parser.parse_args(words)


def train(arguments: argparse.Namespace) -> None:
    name = arguments.recipe
    config = read_config(name, arguments.config, arguments.setting, arguments.set)
    # PyTorch takes seconds to load, which --help and a broken file need not wait for.
    from recipes.run import Run

    out = arguments.out or CLONE / "build" / "runs" / name
    with Run(name, config, out, arguments.seed, arguments.resume) as run:
        importlib.import_module(f"recipes.{name.replace('-', '_')}").run(run)


def main(words: Sequence[str] | None = None) -> int:
    try:
        train(parse(words))
    except (RecipeError, OSError) as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        return 1
    except KeyboardInterrupt:
        print("Stopped. --resume goes on from the last checkpoint.", file=sys.stderr)
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
