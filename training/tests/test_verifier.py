import json
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from verifier.data import Columns, load
from verifier.export import export
from verifier.fit import Settings, calibrate, fit, ranking_loss
from verifier.linear import fit_linear
from verifier.model import Member
from verifier.sampling import Sampler

SETTINGS = Settings(members=2, steps=60)
SIZE = 5


def write_features(folder, issue_count=12):
    """Issues in which a candidate is right exactly when its first feature is positive."""
    random = np.random.default_rng(0)
    tensors, issues = [], []
    for number in range(issue_count):
        candidates = random.normal(size=(SIZE, 2)).astype(np.float32)
        pairs = (
            np.stack([np.ones((SIZE, SIZE)), np.full((SIZE, SIZE), 0.5)], -1) * (1 - np.eye(SIZE))[..., None]
        )
        tensors += [candidates.ravel(), pairs.astype(np.float32).ravel()]
        issues.append(
            {
                "id": str(number),
                "fold": number % 2,
                "languages": ["python"],
                "resolved": (candidates[:, 0] > 0).tolist(),
                "systems": [""] * SIZE,
                "goldSimilarity": None if number % 2 else [0.5] * SIZE,
                "groups": [{"pool": "all", "members": list(range(SIZE))}],
            }
        )
    np.concatenate(tensors).tofile(folder / "features.f32")
    manifest = {
        "featureVersion": 7,
        "candidateFeatures": [{"name": "signal", "family": "size"}, {"name": "noise", "family": "issue"}],
        "pairFeatures": [{"name": "isRival"}, {"name": "edit similarity"}],
        "issues": issues,
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    return load(write_features(tmp_path_factory.mktemp("features")))


@pytest.fixture(scope="module")
def verifier(dataset):
    return fit(dataset.issues[:10], dataset.columns, SETTINGS)


def random_group(size):
    generator = torch.Generator().manual_seed(size)
    pairs = torch.rand(1, size, size, 2, generator=generator)
    pairs[..., 0] = 1
    return torch.randn(1, size, 2, generator=generator), pairs * (1 - torch.eye(size))[..., None]


def test_it_learns_a_signal_that_holds_on_unseen_issues(verifier, dataset):
    for issue in dataset.issues[10:]:
        logits = verifier(torch.from_numpy(issue.candidates)[None], torch.from_numpy(issue.pairs)[None])[0]
        assert issue.resolved[logits.argmax()] > issue.resolved[logits.argmin()]


def test_the_order_of_candidates_does_not_matter(verifier):
    candidates, pairs = random_group(6)
    order = torch.tensor([3, 0, 5, 1, 4, 2])
    shuffled = verifier(candidates[:, order], pairs[:, order][:, :, order])
    torch.testing.assert_close(shuffled, verifier(candidates, pairs)[:, order])


def test_a_flaw_only_hurts_and_a_language_only_shifts():
    torch.manual_seed(0)
    rows = torch.tensor([[0.0, 0, 1, 0], [1, 1, 1, 0], [2, 0, 0, 1]])
    member = Member(rows, 2, Columns(np.array([0]), np.array([1]), np.array([2, 3]), 1)).eval()
    member.direct_weights.data.fill_(-1)

    def logits(flaw, language):
        candidates = torch.tensor([[[0.5, flaw, *language], [1.5, 0, *language]]])
        return member(candidates, random_group(2)[1])[0, :, 0]

    reference = logits(0, [1, 0])
    assert (logits(1, [1, 0]) - reference).sign().tolist() == [-1, 0]
    torch.testing.assert_close(logits(0, [0, 1]), reference - 1)
    torch.testing.assert_close(logits(0, [0, 0]), reference)


def test_the_seed_decides_the_weights(verifier, dataset):
    group = random_group(4)
    again, other = (fit(dataset.issues[:10], dataset.columns, Settings(seed, 2, 60)) for seed in (0, 1))
    assert torch.equal(again(*group), verifier(*group))
    assert not torch.equal(other(*group), verifier(*group))


def test_the_export_matches_at_any_size_and_names_its_features(verifier, dataset, tmp_path):
    path = tmp_path / "verifier.onnx"
    export(verifier, dataset.issues, dataset.feature_version, path)
    assert {entry.key: entry.value for entry in onnx.load(path).metadata_props}["feature_version"] == "7"
    assert b"model.py" not in path.read_bytes()
    session = onnxruntime.InferenceSession(path)
    for size in (1, 2, 3, 50):
        candidates, pairs = random_group(size)
        (logits,) = session.run(None, {"candidates": candidates.numpy(), "pairs": pairs.numpy()})
        np.testing.assert_allclose(logits, verifier(candidates, pairs).detach(), atol=1e-4)


def test_some_groups_are_drawn_without_their_issue(dataset):
    batch, _ = Sampler(dataset.issues, dataset.columns.from_issue, np.random.default_rng(0)).draw()
    blinded = (batch.candidates[..., 1] == 0).all(1)
    assert 0 < blinded.sum() < len(blinded) / 2
    assert all((issue.candidates != 0).all() for issue in dataset.issues)


def test_ranking_loss_ignores_groups_that_are_all_right_or_all_wrong():
    logits = torch.tensor([[0.0, 0.0], [5.0, -5.0], [5.0, -5.0]])
    resolved = torch.tensor([[1.0, 0.0], [1.0, 1.0], [0.0, 0.0]])
    assert ranking_loss(logits, resolved).item() == pytest.approx(np.log(2))


def test_calibration_recovers_a_known_distortion():
    torch.manual_seed(0)
    level, lead = torch.randn(2, 50_000) * 2
    resolved = torch.bernoulli(torch.sigmoid(0.5 * level + 0.2 * lead - 1))
    assert calibrate(level, lead, resolved) == pytest.approx((0.5, 0.2, -1), abs=0.05)


def test_the_linear_ranker_finds_the_signal_but_never_rewards_a_flaw(dataset):
    weights = fit_linear(dataset.issues, dataset.columns)
    assert weights[0] > 3 * weights[1:].abs().max()
    assert fit_linear(dataset.issues, replace(dataset.columns, flaws=np.array([0])))[0] == 0


def test_the_repository_is_masked_in_some_groups(tmp_path):
    manifest = json.loads((write_features(tmp_path, 1) / "manifest.json").read_text())
    manifest["issues"][0]["hasRepository"] = True
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    on_text = np.fromfile(tmp_path / "features.f32", dtype=np.float32)
    np.concatenate([on_text, on_text + 100]).tofile(tmp_path / "features.f32")
    dataset = load(tmp_path)
    batch, _ = Sampler(dataset.issues, dataset.columns.from_issue, np.random.default_rng(0)).draw()
    assert 0.5 < (batch.candidates[..., 0] > 50).all(1).float().mean() < 0.9


def test_a_cut_feature_file_is_refused(tmp_path):
    path = write_features(tmp_path) / "features.f32"
    path.write_bytes(path.read_bytes()[:-8])
    with pytest.raises(ValueError, match="does not match"):
        load(tmp_path)
