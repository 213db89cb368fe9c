"""Checks that gradient alignment tells tasks apart, on the rollouts of a round of `patchjury evolve`."""

import argparse
import dataclasses

from transformers import set_seed

from recipes.alignment import alignments, by_task
from recipes.chat import Chat
from recipes.files import user_path
from recipes.models import ModelSettings, load_model
from recipes.recorded import read_recorded


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rollouts", type=user_path, help="a round's align.rollouts.jsonl")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    arguments = parser.parse_args()
    set_seed(0)
    model, tokenizer = load_model(ModelSettings(name=arguments.model, lora_rank=8))
    recorded, _ = read_recorded(arguments.rollouts, Chat(tokenizer), 4096)
    made = [
        dataclasses.replace(one, role="solver", task=f"{kind} of {task}", advantage=sign * one.advantage)
        for kind, sign in (("copy", 1), ("flipped copy", -1))
        for task, group in by_task(recorded, "validation").items()
        for one in group
    ]
    for task, cosine in alignments(model, recorded + made).items():
        print(f"{cosine:+.3f}  {task}")


if __name__ == "__main__":
    main()
