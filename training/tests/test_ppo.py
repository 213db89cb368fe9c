import shutil

import pytest
import torch
from datasets import Dataset
from transformers import AutoModelForCausalLM, LlamaConfig
from trl import GRPOConfig, GRPOTrainer

from recipes.boostapr import span_credit
from recipes.models import ModelSettings, load_model, load_tokenizer
from recipes.ppo import CriticSettings, TokenPpoTrainer, decode_sampled
from recipes.ppo_value import gae, value_errors
from recipes.run import Run, Stage

TWO_SPANS = """Both functions use the wrong operator, é → 🐛.

--- a/board.py
+++ b/board.py
@@ -1,4 +1,4 @@
 def gain(a, b):
-    return a + b
+    return a - b
 def loss(a, b):
-    return a * b
+    return a / b
"""


@pytest.fixture(scope="module")
def tokenizer(tiny_model):
    return load_tokenizer(tiny_model)


@pytest.fixture(scope="module")
def narrow_model(tokenizer, tmp_path_factory):
    """The real tokenizer on a model so narrow that a step takes no time."""
    folder = tmp_path_factory.mktemp("narrow")
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    torch.manual_seed(0)
    AutoModelForCausalLM.from_config(LlamaConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def trainer_for(stage, model, completions, rewards, critic, lora_rank=0, **table):
    """A trainer whose policy always samples `completions`."""
    policy, tokenizer = load_model(ModelSettings(name=str(model), lora_rank=lora_rank))
    sampled = [[*tokenizer.encode(text), tokenizer.eos_token_id] for text in completions]
    usual = {"num_generations": 2, "per_device_train_batch_size": 1, "gradient_accumulation_steps": 2}
    quiet = {"max_steps": 1, "beta": 0.05, "learning_rate": 1e-2, "save_steps": 1, "report_to": "none"}
    return TokenPpoTrainer(
        rewards,
        critic,
        model=policy,
        args=stage.arguments(GRPOConfig, usual, quiet, table),
        train_dataset=Dataset.from_dict({"prompt": ["Fix it."] * 4}),
        processing_class=tokenizer,
        rollout_func=lambda *_: {"prompt_ids": [[5, 6], [7]], "completion_ids": sampled, "logprobs": None},
    )


def test_gae_gives_the_numbers_worked_by_hand():
    rewards = torch.tensor([[0.0, 1.0, 2.0], [1.0, -1.0, 0.0]])
    # The last value of the second row is padding.
    values = torch.tensor([[0.5, 1.0, 1.5], [0.2, 0.4, 9.0]])
    mask = torch.tensor([[1, 1, 1], [1, 1, 0]])
    advantages, returns = gae(rewards, values, mask, gamma=0.9, lam=0.5)
    # The deltas are 0.4, 1.35, 0.5 and 1.16, -1.4. Each advantage adds 0.45 of the next.
    torch.testing.assert_close(advantages, torch.tensor([[1.10875, 1.575, 0.5], [0.53, -1.4, 0.0]]))
    torch.testing.assert_close(returns, torch.tensor([[1.60875, 2.575, 2.0], [0.73, -1.0, 0.0]]))


def test_a_value_gains_nothing_beyond_the_clip():
    errors = value_errors(torch.tensor([0.1, 0.9, -1.0]), torch.zeros(3), torch.ones(3), clip=0.2)
    torch.testing.assert_close(errors, torch.tensor([0.405, 0.32, 2.0]))


def test_offsets_follow_the_sampled_tokens_and_not_the_tokenizer(tokenizer):
    letters = [token for letter in "return" for token in tokenizer.encode(letter)]
    bug = tokenizer.encode("🐛")
    assert len(bug) > 1 and len(tokenizer.encode("return")) == 1
    tokens = [*letters, *bug, *tokenizer.encode(" x"), bug[0], tokenizer.eos_token_id]
    sampled = decode_sampled(tokenizer.backend_tokenizer, tokens)
    assert sampled.text == "return🐛 x"
    assert sampled.offsets == [(at, at + 1) for at in range(6)] + [(6, 7)] * len(bug) + [
        (7, 9),
        (9, 9),
        (9, 9),
    ]


def test_span_credit_reaches_the_advantages_of_the_loss(
    narrow_model, tokenizer, bridge, tmp_path, monkeypatch
):
    used = []
    loss = GRPOTrainer._compute_loss
    monkeypatch.setattr(
        GRPOTrainer, "_compute_loss", lambda *given: used.append(given[2]["advantages"][0]) or loss(*given)
    )
    offsets = decode_sampled(tokenizer.backend_tokenizer, tokenizer.encode(TWO_SPANS)).offsets
    first, second = (
        [
            at
            for at, (start, end) in enumerate(offsets)
            if any(a < end and start < b for a, b in span["ranges"])
        ]
        for span in bridge.call("boostapr.spans", completion=TWO_SPANS)["spans"]
    )

    def advantages_with(span_scores):
        class Scored:
            def map(self, method, asked):
                given = {"r_seq": 1, "span_scores": span_scores}
                return bridge.map(
                    method, [one | given if one["completion"] == TWO_SPANS else one for one in asked]
                )

        stage = Stage(Run("boostapr", {}, tmp_path / str(span_scores)), "ppo")
        completions = [TWO_SPANS, "No patch."]
        used.clear()
        stage.train(
            trainer_for(stage, narrow_model, completions, span_credit(Scored(), 0.5), CriticSettings())
        )
        no_patch, patch = sorted(used, key=len)
        assert len(patch) == len(offsets) + 1 and no_patch.max() < patch.min()
        return patch[first].mean(), patch[second].mean()

    better, worse = advantages_with([2, -2])
    assert better > worse + 0.3
    worse, better = advantages_with([-2, 2])
    assert better > worse + 0.1


@pytest.mark.parametrize("lora_rank", [0, 2])
def test_a_resumed_run_ends_with_the_same_policy_and_value_head(narrow_model, tmp_path, lora_rank):
    stage = Stage(Run("boostapr", {}, tmp_path), "ppo")

    def rewards(sampled):
        return [[0.1 * (end - start) for start, end in one.offsets] for one in sampled], {}

    def train():
        critic = CriticSettings(learning_rate=1e-2)
        table = {"max_steps": 3, "save_total_limit": 3}
        trainer = trainer_for(
            stage, narrow_model, ["one two three", "four"], rewards, critic, lora_rank, **table
        )
        stage.train(trainer)
        losses = [entry["value_loss"] for entry in trainer.state.log_history if "value_loss" in entry]
        return trainer.model.state_dict(), trainer.value_head.layer.state_dict(), losses

    policy, head, losses = train()
    assert head["weight"].abs().max() > 0 and losses[-1] < losses[0]
    shutil.rmtree(stage.folder / "checkpoint-3")
    resumed_policy, resumed_head, _ = train()
    torch.testing.assert_close(resumed_head, head)
    trained = [name for name in policy if ".ref." not in name]
    torch.testing.assert_close([resumed_policy[name] for name in trained], [policy[name] for name in trained])
