import json

import pytest

from recipes import RecipeError
from recipes.__main__ import main
from recipes.boostapr_demonstrations import DemonstrationSettings, read_demonstrations, verified_rows
from recipes.chat import Chat
from recipes.files import read_rows, write_rows
from recipes.models import load_tokenizer
from recipes.preferences import read_export
from recipes.sft import IGNORED, labelled

PAIR = {"prompt": "Fix gain.\n", "chosen": "+return a - b\n", "rejected": "+return 17\n"}
IN_CHAT = {key: [{"role": "user" if key == "prompt" else "assistant", "content": PAIR[key]}] for key in PAIR}
LABELLED = [
    {"prompt": PAIR["prompt"], "completion": PAIR[key], "label": key == "chosen"}
    for key in ("chosen", "rejected")
]


@pytest.fixture
def train(tiny_model, tmp_path):
    def run(recipe, tables, *settings):
        quick = [f"{table}.{key}" for table in tables for key in ("max_steps=1", "save_strategy=no")]
        model = [f"model.name={tiny_model}", "publish.onnx=none"]
        return main([recipe, "--out", str(tmp_path / "out"), "--set", *model, *quick, *settings])

    return run


def test_only_the_models_turns_have_labels(tiny_model):
    chat = Chat(load_tokenizer(tiny_model))
    call = {"id": "1", "type": "function", "function": {"name": "view", "arguments": {"path": "a.py"}}}
    messages = [
        {"role": "user", "content": "Grade."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "name": "view", "content": "x = 1"},
        {"role": "assistant", "content": "Good."},
    ]
    row = labelled(chat, {"messages": messages})
    assert "x = 1" in chat.decode(row["input_ids"])
    assert chat.decode([token for token in row["labels"] if token != IGNORED]) == (
        '<tool_call>\n{"name":"view","arguments":{"path":"a.py"}}\n</tool_call><|im_end|>Good.<|im_end|>'
    )


def test_grader_learns_from_stored_traces(train, tiny_model, example_data, largest_change, tmp_path):
    assert train("grader", ["sft"], f"traces={example_data / 'traces'}", "limit=1") == 0
    assert largest_change(tiny_model, tmp_path / "out/model") > 1e-5


@pytest.mark.parametrize(("method", "rows"), [("dpo", [PAIR]), ("dpo", [IN_CHAT]), ("kto", LABELLED)])
def test_preferences_change_the_weights(train, tiny_model, largest_change, tmp_path, method, rows):
    write_rows(tmp_path / "export.jsonl", rows)
    assert train("preferences", [method], f"data={tmp_path / 'export.jsonl'}", f"method={method}") == 0
    assert largest_change(tiny_model, tmp_path / "out/model") > 1e-6


def test_a_row_is_left_out_and_not_cut(train, example_data, capsys):
    assert (
        train("preferences", ["dpo"], f"data={example_data / 'preferences.jsonl'}", "dpo.max_length=50") == 1
    )
    assert "no row fits max_length = 50" in capsys.readouterr().err


def test_held_out_rows_of_the_editors_export_are_not_trained_on(example_data):
    path = example_data / "preferences.jsonl"
    rows = read_rows(path)
    assert 0 < len(read_export(path, "dpo")) == sum(row["split"] == "train" for row in rows) < len(rows)


@pytest.mark.parametrize(
    ("method", "rows", "message"),
    [
        ("dpo", [], "no row to train on"),
        ("dpo", LABELLED, "line 1: no chosen"),
        ("dpo", [PAIR, IN_CHAT], "line 2: rows with and without --chat"),
        ("dpo", [PAIR | {"chosen": None}], "should all be text"),
        ("kto", [LABELLED[0] | {"label": "yes"}], "label should be true or false"),
    ],
)
def test_a_wrong_export_is_refused(tmp_path, method, rows, message):
    write_rows(tmp_path / "export.jsonl", rows)
    with pytest.raises(RecipeError, match=message):
        read_export(tmp_path / "export.jsonl", method)


def test_only_demonstrations_with_a_diagnosis_and_a_passing_patch_are_kept(bridge, example_data, tmp_path):
    task, other = read_rows(example_data / "tasks.jsonl")[:2]
    stored = DemonstrationSettings(file=example_data / "demonstrations.jsonl", traces=example_data / "traces")
    [right] = [one["completion"] for one in read_demonstrations(stored, bridge, [task])]
    wrong = right.replace("=======\n", "=======\n    return None\n")
    rows = [{"task": task["id"], "completion": text} for text in (wrong, right)]
    rows += [{"task": task["id"], "completion": right.partition("\n\n")[2], "resolved": True}]
    write_rows(tmp_path / "rows.jsonl", [*rows, {"task": other["id"], "completion": right}])
    demonstrations = read_demonstrations(DemonstrationSettings(file=tmp_path / "rows.jsonl"), bridge, [task])
    [kept] = verified_rows(bridge, demonstrations, {})
    assert [one["resolved"] for one in demonstrations] == [False, True, True]
    assert kept["messages"][-1]["content"] == right and task["issue"] in kept["messages"][-2]["content"]


def test_boostapr_trains_in_each_stage(train, tiny_model, example_data, largest_change, tmp_path):
    places = {
        "bridge.repos": "repos",
        "bridge.commands": "commands.json",
        "tasks.file": "tasks.jsonl",
        "demonstrations.file": "demonstrations.jsonl",
        "demonstrations.traces": "traces",
        "credit.data": ".",
    }
    small = ["tasks.limit=1", "credit.steps=2", "ppo.max_completion_length=4", "ppo.num_iterations=1"]
    paths = [f"{key}={example_data / name}" for key, name in places.items()]
    assert train("boostapr", ["sft", "ppo"], *paths, *small, "ppo.save_strategy=steps") == 0
    out = tmp_path / "out"
    assert largest_change(tiny_model, out / "sft/model") > 1e-6
    assert largest_change(out / "sft/model", out / "model") > 1e-7
    assert (out / "credit/r-seq.onnx").exists() and (out / "credit/r-line.onnx").exists()
    [step] = json.loads((out / "ppo/checkpoint-1/trainer_state.json").read_text())["log_history"]
    assert step["penalty"] == -1.5 and step["value_loss"] > 0 and "kl" in step
