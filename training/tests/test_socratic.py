import pytest
import torch

from recipes import RecipeError
from recipes.__main__ import main
from recipes.alignment import alignments
from recipes.chat import Chat
from recipes.files import read_rows, write_rows
from recipes.models import ModelSettings, load_model
from recipes.recorded import read_recorded
from recipes.rollouts import mean_log_prob

TOTAL = ("The total ignores the voucher.", "return price - voucher", "return price")
DATES = ("Dates are printed in the wrong zone.", "time.astimezone(zone)", "raise NotImplementedError")


def group(role, task, case, sign=1):
    issue, *replies = case
    return [
        {
            "version": 1,
            "role": role,
            "task": task,
            "advantage": sign * advantage,
            "messages": [{"role": "user", "content": issue}, {"role": "assistant", "content": reply}],
        }
        for reply, advantage in zip(replies, (1, -1), strict=True)
    ]


def loaded(folder, path, rows, max_length=200):
    model, tokenizer = load_model(ModelSettings(name=str(folder), lora_rank=8))
    write_rows(path, rows)
    return model, *read_recorded(path, Chat(tokenizer), max_length)


def test_a_copy_aligns_better_than_an_unrelated_task_and_a_flipped_one_negatively(tiny_model, tmp_path):
    trusted = group("validation", "a", TOTAL) + group("validation", "b", ("No name.", "name.strip()", "pass"))
    tasks = (
        group("solver", "copy", TOTAL)
        + group("solver", "other", DATES)
        + group("solver", "flipped", TOTAL, -1)
    )
    model, recorded, _ = loaded(tiny_model, tmp_path / "rows.jsonl", trusted + tasks)
    cosines = alignments(model, recorded)
    assert 1 > cosines["copy"] > abs(cosines["other"]) + 0.1
    assert cosines["flipped"] == pytest.approx(-cosines["copy"], abs=1e-4)
    assert {"lora" in name for name, weight in model.named_parameters() if weight.grad is not None} == {True}


def test_an_update_favours_the_better_reply_in_both_roles_and_never_learns_validation(tiny_model, tmp_path):
    rows = group("solver", "a", TOTAL) + group("generator", "b", DATES) + group("validation", "c", TOTAL, -9)
    before, recorded, _ = loaded(tiny_model, tmp_path / "rows.jsonl", rows)
    settings = [f"model.name={tiny_model}", f"rollouts={tmp_path / 'rows.jsonl'}", "publish.onnx=none"]
    assert (
        main(["socratic", "--out", str(tmp_path / "out"), "--set", *settings, "update.learning_rate=1e-3"])
        == 0
    )
    after, _ = load_model(ModelSettings(name=str(tmp_path / "out" / "model")))
    with torch.no_grad():
        gains = [
            float(mean_log_prob(after, one.rollout) - mean_log_prob(before, one.rollout)) for one in recorded
        ]
    assert gains[0] > gains[1]
    assert gains[2] > gains[3]
    assert read_rows(tmp_path / "out" / "update.jsonl")[0]["steps"] == 1


def test_a_long_rollout_is_left_out_and_a_broken_one_is_named(tiny_model, tmp_path):
    long = group("solver", "a", ("word " * 300, "x", "y"))
    assert loaded(tiny_model, tmp_path / "rows.jsonl", long)[1:] == ([], 2)
    with pytest.raises(RecipeError, match="advantage of row 1"):
        loaded(tiny_model, tmp_path / "rows.jsonl", [{**long[0], "advantage": "high"}])
