import json
import subprocess

import pytest
import scripted
import torch
from trl.trainer.utils import add_fused_lm_head

from recipes.chat import Chat, with_tools_as_text
from recipes.codescout import perfect_ones
from recipes.files import CLONE
from recipes.models import ModelSettings, load_model, load_weights
from recipes.rollouts import Environment, EpisodeSettings, Sample, mean_log_prob, sampler_of
from recipes.tasks import read_tasks

SETTINGS = EpisodeSettings(turns=2, context_tokens=2048, turn_tokens=3, batch=3)


@pytest.fixture(scope="module")
def policy(tiny_model):
    model, tokenizer = load_model(ModelSettings(name=str(tiny_model), lora_rank=2))
    return model, Chat(tokenizer)


@pytest.fixture(scope="module")
def task(example_data):
    return read_tasks(example_data / "tasks.jsonl")[0]


def test_an_episode_has_the_tokens_of_its_conversation(bridge, policy, task):
    _, chat = policy
    sample = scripted.sampler_of(chat, scripted.LOCATOR)
    perfect, *_, silent = Environment(bridge, "locator", SETTINGS).roll_out([task] * 4, sample, chat)
    messages = perfect.outcome["messages"]
    assert chat.decode(perfect.ids) + "\n" == chat.render(messages, perfect.tools, reply=False)
    assert chat.conversation(messages, perfect.tools) == (
        perfect.ids,
        [0] * len(perfect.prompt_ids) + perfect.mask,
    )
    assert "1:def gain" in chat.decode(
        [t for t, own in zip(perfect.completion_ids, perfect.mask, strict=True) if not own]
    )
    assert silent.completion_ids and not any(silent.mask)


def test_tools_are_written_as_the_local_provider_writes_them(bridge, example_data):
    row = bridge.call("traces", path=str(example_data / "traces"), agent="generator")[0]
    script = """
        import { withToolsAsText } from './core/llm/prompts';
        const trace = JSON.parse(require('node:fs').readFileSync(0, 'utf8')).data;
        trace.messages.pop();
        console.log(JSON.stringify(withToolsAsText(trace, 'system')));
    """
    with (example_data / f"traces/patchjury/traces/{row['id']}.json").open() as trace:
        served = subprocess.check_output(
            [CLONE / "node_modules/.bin/tsx", "-e", script], stdin=trace, cwd=CLONE
        )
    assert with_tools_as_text(row["messages"], row["tools"], "system") == json.loads(served)


def test_tokens_stay_as_they_were_sampled(bridge, policy, task):
    _, chat = policy
    spelled = [token for letter in scripted.finish(file="board.py") for token in chat.encode(letter)]
    said = [*spelled, chat.end_of_turn]
    [rollout] = Environment(bridge, "locator", SETTINGS).roll_out([task], lambda _: [Sample(said)], chat)
    assert rollout.completion_ids == said != chat.encode(chat.decode(said))
    assert rollout.outcome["reward"] == 1


def test_an_episode_ends_when_its_window_is_full(bridge, policy, task):
    _, chat = policy
    environment = Environment(bridge, "locator", SETTINGS.model_copy(update={"turn_tokens": 2000}))
    [rollout] = environment.roll_out([task], scripted.sampler_of(chat, scripted.LOCATOR), chat)
    assert rollout.replies == [scripted.SEARCH] and rollout.outcome["masked"]


def test_a_model_samples_and_gives_a_gradient_without_a_trainer(bridge, policy, task):
    model, chat = policy
    torch.manual_seed(0)
    environment = Environment(bridge, "one-shot", SETTINGS)
    rollout, _ = environment.roll_out([task] * 2, sampler_of(model, chat, SETTINGS), chat)
    assert rollout.outcome["patch"] is None and len(rollout.replies) == 2
    mean_log_prob(model, rollout).backward()
    assert any(weights.grad.any() for weights in model.parameters() if weights.requires_grad)


def test_only_perfect_trajectories_of_training_tasks_are_kept(bridge, task):
    right = [{"file": "board.py", "function_name": "gain"}]
    answers = [
        (task["id"], None),
        (task["id"], [{"file": "board.py"}]),
        (task["id"], right),
        ("held-out", right),
    ]
    rows = [{"task": name, "predicted": predicted} for name, predicted in answers]
    assert perfect_ones(bridge, rows, [task]) == [rows[2]]


def test_skipping_the_prompt_changes_nothing_that_trl_computes(tiny_model):
    ids = torch.arange(100, 124).view(2, 12)
    labels = ids.masked_fill(torch.arange(12) < torch.tensor([[5], [8]]), -100)
    outputs = []
    for model in (load_weights(tiny_model, 0, "float32"), load_model(ModelSettings(name=str(tiny_model)))[0]):
        add_fused_lm_head(model, outputs=("log_probs", "entropy", "is_top1"))
        with torch.no_grad():
            outputs.append(dict(model(input_ids=ids, labels=labels, fused_lm_head=True)))
    torch.testing.assert_close(*outputs)
