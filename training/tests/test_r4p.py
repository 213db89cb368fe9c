import pytest
import torch
from datasets import Dataset
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from trl import GRPOConfig, GRPOTrainer

from benchmarks.small_model import write_small_model
from recipes import RecipeError
from recipes.__main__ import main
from recipes.chat import Chat
from recipes.files import read_rows
from recipes.labelled_groups import GroupSettings, best_constant_reward, draw_groups
from recipes.models import load_tokenizer, load_weights
from recipes.r4p import reward_function
from recipes.shared_prompts import SharedPromptTrainer, check_sharing


@pytest.fixture(scope="module")
def tasks(example_data):
    return read_rows(example_data / "tasks.jsonl")


@pytest.fixture(scope="module")
def groups(bridge, example_data, tasks):
    return draw_groups(bridge, tasks, GroupSettings(candidates=example_data / "candidates.jsonl"), 4, 0)


@pytest.fixture(scope="module")
def small_model(tiny_model, groups, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small")
    write_small_model(str(tiny_model), 1, [group["prompt"] for group in groups], folder)
    return folder


def test_the_recipe_changes_weights_and_measures_held_out_groups(
    small_model, example_data, largest_change, tmp_path
):
    values = {
        "model.name": small_model,
        "tasks.file": example_data / "tasks.jsonl",
        "groups.candidates": example_data / "candidates.jsonl",
        "warm_start.random_answers": 12,
        "warm_start.none_or_all": 0,
        "grpo.max_steps": 2,
        "grpo.eval_steps": 2,
        "publish.onnx": "none",
    }
    assert (
        main(["r4p", "--out", str(tmp_path), "--set", *(f"{key}={value}" for key, value in values.items())])
        == 0
    )
    assert largest_change(small_model, tmp_path / "warm-start" / "model") > 0
    assert largest_change(tmp_path / "warm-start" / "model", tmp_path / "model") > 0
    curves = EventAccumulator(str(tmp_path / "tensorboard" / "grpo")).Reload()
    assert [point.step for point in curves.Scalars("eval/reward")] == [0, 2]
    assert max(point.value for point in curves.Scalars("train/reward")) > 0


def test_shared_prompts_give_trls_own_numbers(small_model, tmp_path):
    first = load_weights(small_model, 0, "float32")
    first.config.num_hidden_layers = 2
    # A second layer, so that what the prompt's tokens make of each other counts too.
    torch.manual_seed(0)
    model = type(first)(first.config)
    trainer = SharedPromptTrainer(
        model,
        lambda **_: [],
        args=GRPOConfig(tmp_path, use_cpu=True, bf16=False, activation_checkpointing=False, temperature=0.7),
        train_dataset=Dataset.from_list([{"prompt": "?"}]),
        processing_class=load_tokenizer(small_model),
    )
    ids = torch.tensor(
        [
            [40, 41, 42, 43, 50, 51, 52],
            [0, 40, 41, 44, 50, 51, 0],
            [40, 41, 42, 43, 50, 53, 52],
            [40, 41, 42, 43, 54, 0, 0],
        ]
    )
    weights = torch.randn(4, 3)

    def numbers(kind):
        model.zero_grad()
        log_probs, entropies, _ = kind._get_per_token_logps_and_entropies(
            trainer, model, ids, (ids != 0).long(), 3, compute_entropy=True
        )
        (log_probs * weights).sum().backward()
        return [log_probs, entropies, *(weight.grad.clone() for weight in model.parameters())]

    torch.testing.assert_close(numbers(SharedPromptTrainer), numbers(GRPOTrainer), atol=1e-4, rtol=1e-3)


def test_sharing_refuses_sampling_that_it_would_ignore(tmp_path):
    with pytest.raises(RecipeError, match=r"top_p = 0\.9"):
        check_sharing(
            GRPOConfig(tmp_path, use_cpu=True, bf16=False, activation_checkpointing=False, top_p=0.9)
        )


def test_the_small_model_reads_its_texts_as_the_whole_one_does(tiny_model, small_model, groups):
    def logits_of_the_prompt(folder):
        ids = torch.tensor([Chat(load_tokenizer(folder)).prompt(groups[0]["prompt"])])
        return load_weights(folder, 0, "float32")(ids, logits_to_keep=1).logits[0, 0, ids[0]]

    torch.testing.assert_close(
        logits_of_the_prompt(small_model), logits_of_the_prompt(tiny_model), atol=1e-3, rtol=1e-3
    )


def test_labels_follow_the_patches_of_the_prompt(groups, tasks):
    assert len(groups) == 2 * len(tasks)
    for group in groups:
        shown = group["prompt"][1]["content"].split("\nPatch ")[1:]
        for patch, label in zip(shown, group["labels"], strict=True):
            assert label if "debug" in patch else not label if "TODO" in patch else True


def test_rewards_and_their_controls(bridge, small_model):
    chat, metrics = Chat(load_tokenizer(small_model)), []
    rewards = reward_function(bridge, chat)(
        [[*chat.encode(text), chat.end_of_turn] for text in ("\\boxed{1}", "\\boxed{}", "\\boxed{9", "")],
        [[True, False, False, False]] * 4,
        lambda name, value: metrics.append((name, value)),
    )
    assert rewards == [1, 0.75, 0, 0]
    assert [value for name, value in metrics if name == "answered"] == [1, 1, 0, 0]
    assert [value for name, value in metrics if name == "reward_if_shuffled"] == [0.625, 0.75, 0, 0]
    assert best_constant_reward([{"labels": [True, False]}, {"labels": [True, True]}]) == 0.75


@pytest.mark.parametrize(
    ("candidates", "problem"),
    [
        (None, "has no list of candidates"),
        ([{"patch": "x", "resolved": "yes"}], "true or false in resolved"),
        ([{"resolved": True}], "text in patch"),
        ([{"patch": "x", "resolved": True}] * 3, "has 4 candidates"),
        ([{"patch": "x" * 100_000, "resolved": True}] * 4, "No group fits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_candidates_are_named(bridge, candidates, problem):
    with pytest.raises(RecipeError, match=problem):
        draw_groups(bridge, [{"id": "a", "issue": "b", "candidates": candidates}], GroupSettings(), 4, 0)
