import json

import numpy as np
import onnxruntime
import pytest

from locator.cli import train
from locator.data import load
from locator.fit import Settings, fit

COLUMNS = ["match", "noise", "churn.share"]


def write_features(folder, issues=40):
    """The right answer is the rival with the highest `match`."""
    random = np.random.default_rng(0)
    lists, rows = [], []
    for number in range(issues):
        for level in ("files", "functions"):
            features = random.random((3 + number % 5, len(COLUMNS)), dtype=np.float32)
            labels = (features[:, 0] == features[:, 0].max()).tolist()
            entry = {"id": str(number), "repo": f"r{number % 2}", "fold": number % 2}
            lists.append({**entry, "level": level, "labels": labels, "goldCount": 1})
            rows.append(features)
    columns = {"files": COLUMNS, "functions": COLUMNS}
    manifest = {"featureVersion": 1, "columns": columns, "fromHistory": ["churn"], "lists": lists}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    np.concatenate(rows).tofile(folder / "features.f32")
    return load(folder)


def test_the_exported_model_ranks_a_fold_that_it_never_saw_and_a_list_of_one(tmp_path):
    dataset = write_features(tmp_path)
    assert dataset.history_columns["files"] == [2]
    train(dataset, Settings(steps=150, members=2, dropout=0), 1, tmp_path / "model")
    session = onnxruntime.InferenceSession(tmp_path / "model" / "locator-files.onnx")
    assert session.get_modelmeta().custom_metadata_map["feature_version"] == "1"

    unseen = [rivals for rivals in dataset.lists["files"] if rivals.fold == 1]
    picks = [one.labels[session.run(None, {"features": one.features})[0].argmax()] for one in unseen]
    assert np.mean(picks) >= 0.8
    assert np.isfinite(session.run(None, {"features": unseen[0].features[:1]})[0]).all()


def test_data_with_no_right_answer_is_refused(tmp_path):
    lists = write_features(tmp_path, issues=2).lists["files"]
    for rivals in lists:
        rivals.labels[:] = False
    with pytest.raises(ValueError, match="no issue has a right answer"):
        fit(lists, [], Settings(steps=1))


def test_features_that_were_cut_short_are_refused(tmp_path):
    write_features(tmp_path)
    (tmp_path / "features.f32").write_bytes(b"")
    with pytest.raises(ValueError, match="fewer features"):
        load(tmp_path)
