import sys

import pytest

from recipes.bridge import Bridge, BridgeError, BridgeSettings, BridgeStopped

HELLO = """
import subprocess, sys
input()
print('{"id": 0, "result": {"protocol": 1}}', flush=True)
"""


def test_more_requests_than_a_pipe_holds_come_back_in_order(bridge):
    requests = [{"completion": "x" * 500 + r"\boxed{1}", "labels": [n % 3 == 0]} for n in range(3000)]
    assert bridge.map("r4p", requests) == [int(n % 3 == 0) for n in range(3000)]


def test_a_refusal_leaves_the_bridge_in_step(bridge):
    with pytest.raises(BridgeError, match=r"patchjury refused gagar.keep: .*empty"):
        bridge.map("gagar.keep", [{"rewards": [0, 1]}, {"rewards": []}, {"rewards": [1, 1]}])
    with pytest.raises(BridgeError, match="NaN"):
        bridge.map("gagar.keep", [{"rewards": [0, 1]}, {"rewards": [float("nan")]}])
    assert bridge.call("gagar.keep", rewards=[1, 1]) is False


def test_a_bridge_that_cannot_start_says_why(tmp_path):
    (tmp_path / "commands.json").write_text("{")
    with pytest.raises(BridgeStopped, match=r"(?s)ended with status \d. It said:.*commands.json"):
        Bridge(BridgeSettings(commands=tmp_path / "commands.json").command())


def test_a_death_is_noticed_while_a_child_holds_the_pipes():
    # The child ends when its input does.
    dies = (
        "subprocess.Popen([sys.executable, '-c', 'import sys; sys.stdin.read()']); sys.exit('out of memory')"
    )
    with Bridge([sys.executable, "-c", HELLO + dies]) as bridge:
        for _ in range(2):
            with pytest.raises(BridgeStopped, match="It said:\nout of memory"):
                bridge.call("r4p", completion="x" * 1_000_000)


def test_a_bridge_that_will_not_end_is_ended(monkeypatch):
    monkeypatch.setattr("recipes.bridge.GRACE_SECONDS", 0.1)
    with Bridge([sys.executable, "-c", HELLO + "import time; time.sleep(60)"]) as bridge:
        pass
    assert bridge.process.returncode < 0
