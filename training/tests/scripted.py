"""Replies written beforehand, in place of sampling.

A model cut to one layer needs a minute of warm start before its rewards differ, which is more than these
tests have. The episodes, rewards, advantages and optimizer steps are all real.

As a module, it is the recipes' command with this sampler, for `accelerate launch`.
"""

import json
import os
import sys
from collections import Counter

from recipes.__main__ import main
from recipes.chat import call_as_text
from recipes.episode_trainer import EpisodeTrainer
from recipes.rollouts import Sample


def edit(new):
    return call_as_text("edit", {"path": "board.py", "old_str": "return a + b", "new_str": new})


def finish(**location):
    return call_as_text("localization_finish", {"locations": [location]})


SUBMIT = call_as_text("submit", {"diagnosis": "It adds."})
SEARCH = call_as_text("terminal", {"command": "rg 'def gain'"})
MALFORMED = '<tool_call>\n{"name":"edit","arguments":{"path":\x00\ufffd<|im_start|>'

# For the example data's first task. In any other, these edits and answers are wrong.
LOCATOR = [
    [SEARCH, finish(file="board.py", function_name="gain")],
    [finish(file="board.py")],
    [finish(file="level.py")],
    [MALFORMED, ""],
]
GENERATOR = [
    [edit("return a - b"), SUBMIT],
    [edit('print("debug")\n    return a - b'), SUBMIT],
    [edit("return a * b"), SUBMIT],
    [MALFORMED, ""],
]
PROBER = [
    [call_as_text("run_probe", {"code": "from board import gain\ngain(40, 7)"}), call_as_text("finish", {})],
    [call_as_text("run_probe", {"code": "1 + 1"}), call_as_text("finish", {})],
]


def sampler_of(chat, scripts, first=0):
    """Gives new episodes the scripts in turn, and knows an old one by its tokens so far."""
    begun, going = Counter(), {}

    def sample(prompts):
        samples = []
        for prompt in map(tuple, prompts):
            known = max((said for said in going if prompt[: len(said)] == said), key=len, default=None)
            if known is None:
                text, *rest = scripts[(first + begun[prompt]) % len(scripts)]
                begun[prompt] += 1
            else:
                text, *rest = going[known] or [""]
            # A malformed reply runs into the token limit.
            ids = chat.encode(text) + ([] if text == MALFORMED else [chat.end_of_turn])
            going[(*prompt, *ids)] = rest
            samples.append(Sample(ids))
        return samples

    return sample


def trainer_sampler(scripts):
    """For `EpisodeTrainer.sample`. A process begins at the script of its first place in the group."""

    def sample(trainer, prompts):
        if not hasattr(trainer, "scripted"):
            processes = trainer.accelerator
            first = processes.process_index * trainer.num_generations // processes.num_processes
            trainer.scripted = sampler_of(trainer.chat, scripts, first)
        return trainer.scripted(prompts)

    return sample


def advantages_in_loss(seen):
    """For `EpisodeTrainer._compute_loss`: notes each rollout's advantage and the tokens that it weighs."""
    compute = EpisodeTrainer._compute_loss

    def spy(trainer, model, inputs):
        covered = (inputs["completion_mask"] * inputs["tool_mask"]).bool()
        for advantage, ids, mask in zip(inputs["advantages"], inputs["completion_ids"], covered, strict=True):
            seen.append((float(advantage), trainer.chat.decode(ids[mask].tolist())))
        return compute(trainer, model, inputs)

    return spy


if __name__ == "__main__":
    notes, *words = sys.argv[1:]
    seen = []
    EpisodeTrainer.sample = trainer_sampler(GENERATOR)
    EpisodeTrainer._compute_loss = advantages_in_loss(seen)
    status = main(words)
    with open(f"{notes}-{os.environ['RANK']}.json", "w") as file:
        json.dump(seen, file)
    sys.exit(status)
