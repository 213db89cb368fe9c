"""Checks that gradient alignment tells real tasks apart. Each file is a tasks.jsonl of `patchjury tasks`."""

import argparse
from pathlib import Path

from transformers import set_seed

from recipes.alignment import alignments
from recipes.chat import Chat
from recipes.files import Row, read_rows, user_path
from recipes.models import ModelSettings, load_model
from recipes.recorded import Recorded, rollout_of

COUNT = 3


def edited(task: Row, sign: str) -> str:
    """The hunks of the task's fix, as they are after it (+) or before (-)."""
    lines = task["gold_patch"].partition("\n@@")[2].splitlines()[1:]
    return "\n".join(line[1:] for line in lines if line.startswith((" ", sign)))


def shortest(path: Path) -> list[Row]:
    """One for each piece of code, so that no two are about the same lines."""
    tasks = sorted(read_rows(path), key=lambda task: len(task["issue"] + task["gold_patch"]), reverse=True)
    return list({edited(task, "+")[:60]: task for task in tasks}.values())[::-1]


def group(chat: Chat, role: str, name: str, task: Row, reward: float = 1) -> list[Recorded]:
    """Two answers: the repaired code, and the code left as it was."""
    question = {"role": "user", "content": task["issue"]}
    answers = [({"role": "assistant", "content": edited(task, sign)}, sign) for sign in "+-"]
    return [
        Recorded(role, name, reward if sign == "+" else -reward, rollout_of(chat, [question, answer], []))
        for answer, sign in answers
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trusted", type=user_path)
    parser.add_argument("unrelated", type=user_path)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    arguments = parser.parse_args()
    set_seed(0)
    model, tokenizer = load_model(ModelSettings(name=arguments.model, lora_rank=8))
    chat = Chat(tokenizer)
    recorded: list[Recorded] = []
    for task in shortest(arguments.trusted)[:COUNT]:
        recorded += group(chat, "validation", task["id"], task)
        recorded += group(chat, "solver", f"copy of {task['id']}", task)
        recorded += group(chat, "solver", f"flipped copy of {task['id']}", task, -1)
    for task in shortest(arguments.unrelated)[:COUNT]:
        recorded += group(chat, "solver", f"unrelated {task['id']}", task)
    for name, cosine in alignments(model, recorded).items():
        print(f"{cosine:+.3f}  {name}")


if __name__ == "__main__":
    main()
