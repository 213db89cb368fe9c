import json

import numpy as np
import onnxruntime
import pytest

from credit.cli import train
from credit.data import load
from credit.fit import Settings

COLUMNS = ["signal", "noise", "flaw.any"]


def write_features(folder, issues=60, all_pass=False):
    """A patch passes if its `signal` is high. A failing one's worse span has the lower `signal`."""
    random = np.random.default_rng(0)
    patches = random.random((issues, 4, len(COLUMNS)), dtype=np.float32)
    spans = random.random((issues, 4, 2, len(COLUMNS)), dtype=np.float32)
    passes = (patches[..., 0] > 0.5) | all_pass
    # The flaw goes with passing here, which the model must not follow.
    patches[..., 2] = passes & (random.random(passes.shape) < 0.2)
    is_better = spans[..., 0] == spans[..., 0].max(axis=-1, keepdims=True)
    labels = np.where(is_better | passes[..., None], 1, -1)
    entries = [
        {
            "fold": issue % 10,
            "patches": [
                {"resolved": bool(passes[issue, at]), "labels": labels[issue, at].tolist()} for at in range(4)
            ],
        }
        for issue in range(issues)
    ]
    manifest = {"featureVersion": 1, "columns": {"r-seq": COLUMNS, "r-line": COLUMNS}, "issues": entries}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    patches.tofile(folder / "r-seq.f32")
    spans.tofile(folder / "r-line.f32")
    return load(folder)


def test_both_exported_models_learn_the_signal_and_never_reward_a_flaw(tmp_path):
    train(write_features(tmp_path, issues=80), Settings(steps=75, members=1), 0, tmp_path / "models")
    rows = np.array([[0.9, 0.5, 0], [0.1, 0.5, 0], [0.9, 0.5, 1]], dtype=np.float32)
    for name in ("r-seq", "r-line"):
        session = onnxruntime.InferenceSession(tmp_path / "models" / f"{name}.onnx")
        assert session.get_modelmeta().custom_metadata_map["feature_version"] == "1"
        good, bad, flawed = session.run(None, {"features": rows})[0]
        assert good > bad + 1
        assert good > flawed


def test_data_with_nothing_to_compare_is_refused(tmp_path):
    with pytest.raises(ValueError, match="both a passing and a failing"):
        train(write_features(tmp_path, all_pass=True), Settings(steps=1), None, tmp_path / "models")


def test_features_that_were_cut_short_are_refused(tmp_path):
    write_features(tmp_path)
    (tmp_path / "r-line.f32").write_bytes(b"")
    with pytest.raises(ValueError, match="does not hold the features"):
        load(tmp_path)
