"""The three recipes that play episodes, from their command. `scripted` says what is not real here."""

import json
import os
import socket
import subprocess
import sys

import pytest
import scripted

from recipes import codescout
from recipes.__main__ import main
from recipes.episode_trainer import EpisodeTrainer
from recipes.files import TRAINING, read_rows

END = "<|im_end|>"


@pytest.fixture
def command(tiny_model, example_data, tmp_path):
    def words(recipe, *more, out="out"):
        stage = "gspo" if recipe == "codescout" else "grpo"
        settings = {
            "model.name": tiny_model,
            "model.lora_rank": 2,
            "bridge.repos": example_data / "repos",
            "bridge.commands": example_data / "commands.json",
            "tasks.file": example_data / "tasks.jsonl",
            "tasks.limit": 1,
            "episodes.turns": 2,
            "warm_start.traces": "",
            "publish.onnx": "none",
            f"{stage}.max_steps": 1,
            f"{stage}.learning_rate": 1e-3,
        }
        assignments = [f"{key}={value}" for key, value in settings.items()]
        return [recipe, "--out", str(tmp_path / out), "--set", *assignments, *more]

    return words


@pytest.fixture
def play(monkeypatch):
    """Scripts the trainer's sampler, and gives the list of what reaches the loss."""

    def script(scripts):
        monkeypatch.setattr(EpisodeTrainer, "sample", scripted.trainer_sampler(scripts))
        return seen

    seen = []
    monkeypatch.setattr(EpisodeTrainer, "_compute_loss", scripted.advantages_in_loss(seen))
    return script


def said(script):
    return "".join(text + ("" if text == scripted.MALFORMED else END) for text in script)


def test_codescout_tunes_on_perfect_samples_then_takes_gspo_steps_and_resumes(
    command, play, monkeypatch, tmp_path, example_data, largest_change, capsys
):
    out, seen = tmp_path / "out", play(scripted.LOCATOR)
    monkeypatch.setattr(
        codescout, "sampler_of", lambda _, chat, __: scripted.sampler_of(chat, scripted.LOCATOR)
    )
    words = command(
        "codescout",
        f"warm_start.traces={example_data / 'traces'}",
        "warm_start.sft={max_steps=1, warmup_steps=0}",
        "rft.sft.max_steps=1",
        "gspo={max_steps=2, save_steps=1, num_iterations=1}",
    )
    sample = EpisodeTrainer.sample

    def interrupted(trainer, prompts):
        if trainer.state.global_step == 1:
            raise KeyboardInterrupt
        return sample(trainer, prompts)

    monkeypatch.setattr(EpisodeTrainer, "sample", interrupted)
    assert main([*words, "--seed", "7"]) == 130
    assert "rft: 1 of 4 trajectories are perfect" in capsys.readouterr().err
    # The rewards are 3, 1, 0 and 0. The last never submits: it lowers the mean, and is out of the loss.
    expected = [
        (2, said(scripted.LOCATOR[0])),
        (0, said(scripted.LOCATOR[1])),
        (-1, said(scripted.LOCATOR[2])),
    ]
    assert sorted(seen) == sorted([*expected, (-1, "")])

    assert main(words) == 1
    assert "Add --resume" in capsys.readouterr().err
    monkeypatch.setattr(EpisodeTrainer, "sample", sample)
    assert main([*words, "--resume"]) == 0
    progress = capsys.readouterr().err
    assert "rft: finished earlier" in progress and "gspo: going on from checkpoint-1" in progress
    assert len(seen) == 8
    assert read_rows(out / "run.json")[0]["seed"] == 7
    history = json.loads((out / "gspo/checkpoint-2/trainer_state.json").read_text())["log_history"]
    assert [step["grad_norm"] > 0 for step in history] == [True, True]
    assert largest_change(out / "warm-start/model", out / "rft/model") > 0
    assert largest_change(out / "rft/model", out / "model") > 0
    assert list((out / "tensorboard/gspo").glob("events.*"))


def test_mini_se_learns_from_the_embedded_verifier(command, play, tmp_path, tiny_model, largest_change):
    seen = play([scripted.GENERATOR[0], scripted.GENERATOR[3]])
    shape = "grpo={num_generations=2, gradient_accumulation_steps=1}"
    assert main(command("mini-se", "bridge.commands=", shape)) == 0
    [group] = read_rows(tmp_path / "out/grpo/groups/step-1.jsonl")
    [verdict], [malformed] = group["rewards"]
    assert malformed == 0 < verdict < 1
    assert {text: advantage for advantage, text in seen}[said(scripted.GENERATOR[3])] < 0
    assert largest_change(tiny_model, tmp_path / "out/model") > 0


def test_the_prober_learns_from_what_its_inputs_tell_apart(
    command, play, tmp_path, example_data, tiny_model, largest_change
):
    seen = play(scripted.PROBER)
    shape = "grpo={num_generations=2, gradient_accumulation_steps=1}"
    table = f"groups={{size=2, candidates='{example_data / 'candidates.jsonl'}'}}"
    assert main(command("prober", table, shape)) == 0
    [group] = read_rows(tmp_path / "out/grpo/groups/step-1.jsonl")
    assert group["rewards"] == [[1], [0]]
    assert [advantage > 0 for advantage, text in seen if "gain(40, 7)" in text] == [True]
    assert largest_change(tiny_model, tmp_path / "out/model") > 0


def test_the_bridge_and_trl_agree_on_gdpo(command, play, tmp_path, bridge, tiny_model, largest_change):
    # Mends the issue, and breaks the test that passed.
    breaks = [scripted.edit("return a - b if a > 9 else None"), scripted.SUBMIT]
    play([scripted.GENERATOR[0], breaks, scripted.GENERATOR[2]])
    shape = "grpo={num_generations=3, per_device_train_batch_size=6, gradient_accumulation_steps=1}"
    assert main(command("mini-se", "reward=tests", "tasks.limit=2", shape)) == 0
    groups = read_rows(tmp_path / "out/grpo/groups/step-1.jsonl")
    rewards = [group["rewards"] for group in groups]
    assert len({tuple(parts) for group in rewards for parts in group}) >= 3
    ours = bridge.call("gdpo", groups=rewards, weights=[0.5, 0.3, 0.2])
    assert [group["advantages"] for group in groups] == [pytest.approx(one, abs=1e-5) for one in ours]
    assert largest_change(tiny_model, tmp_path / "out/model") > 0


def test_gagar_gives_two_processes_the_advantages_of_one(command, play, tmp_path, tiny_model, largest_change):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # Without GPUs, --multi_gpu starts processes that talk by gloo. Each has half of the one group.
    launch = f"--multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port}".split()
    words = command("gagar", "grpo.gradient_accumulation_steps=1", out="two")
    with subprocess.Popen(
        [
            sys.executable,
            "-m",
            "accelerate.commands.launch",
            *launch,
            "tests/scripted.py",
            tmp_path / "seen",
            *words,
        ],
        cwd=TRAINING,
        env={
            **os.environ,
            "PYTHONPATH": str(TRAINING),
            "GLOO_SOCKET_IFNAME": "lo",
            "CUDA_VISIBLE_DEVICES": "",
        },
    ) as two:
        seen = play(scripted.GENERATOR)
        assert main(command("gagar", out="one")) == 0
    assert two.returncode == 0
    halves = [json.loads((tmp_path / f"seen-{rank}.json").read_text()) for rank in (0, 1)]
    # One process has only passes, and the other only failures.
    assert [[advantage > 0 for advantage, _ in half] for half in halves] == [[True, True], [False, False]]
    assert sorted(map(tuple, halves[0] + halves[1])) == sorted(seen)
    by_reply = {text: advantage for advantage, text in seen}
    clean, noisy, *failures = (by_reply[said(script)] for script in scripted.GENERATOR)
    assert clean > 0.5 > noisy > 0 and clean + noisy == pytest.approx(1) and failures == [-0.5, -0.5]
    assert largest_change(tiny_model, tmp_path / "two/model") > 0


def test_gagar_replaces_a_group_that_teaches_nothing_or_drops_it(command, play, tmp_path):
    failures = [scripted.GENERATOR[3]] * 4
    seen = play(failures + scripted.GENERATOR + failures * 2)
    assert main(command("gagar", "rescale=false", "resamples=1", "grpo.max_steps=2")) == 0
    [group] = read_rows(tmp_path / "out/grpo/groups/step-1.jsonl")
    # Without the rescaling they no longer sum to 0, and nothing centres them on the way to the loss.
    expected = [-0.5, -0.5, 0.5 * group["factors"][1], 0.5]
    assert sorted(advantage for advantage, _ in seen[:4]) == pytest.approx(expected) and sum(expected) < 0
    assert seen[4:] == [(0, "")] * 4
    history = json.loads((tmp_path / "out/grpo/checkpoint-2/trainer_state.json").read_text())["log_history"]
    assert [step["episodes/groups_played"] for step in history] == [2, 2]
    assert history[0]["grad_norm"] > 0 and history[1]["grad_norm"] == 0


def test_a_killed_bridge_stops_the_trainer(command, monkeypatch, capsys):
    sample = EpisodeTrainer.sample

    def kill_then_sample(trainer, prompts):
        trainer.environment.bridge.process.kill()
        return sample(trainer, prompts)

    monkeypatch.setattr(EpisodeTrainer, "sample", kill_then_sample)
    assert main(command("mini-se", "episodes.turn_tokens=2", "grpo.num_generations=2")) == 1
    assert "error: patchjury rewards was killed by signal 9" in capsys.readouterr().err


def test_a_wrong_setting_is_named_before_anything_is_written(command, tmp_path, capsys):
    assert (
        main(command("gagar", "grpo.learning_rat=1", "episodes.turn=3", "tasks.file=missing", "cap=high"))
        == 1
    )
    errors = capsys.readouterr().err
    assert "GRPOConfig has no key learning_rat; did you mean learning_rate?" in errors
    assert "episodes.turn is not a known key; did you mean turns?" in errors
    assert "missing does not exist" in errors and "cap should be a valid number, not 'high'" in errors
    for wrong, message in [("max_steps=many", "a whole number"), ("num_generations=3", "divisible")]:
        assert main(command("gagar", f"grpo.{wrong}")) == 1
        assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
