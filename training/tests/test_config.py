import gzip

import pytest

from recipes import RecipeError, codescout, gagar, mini_se
from recipes.config import checked, read_config
from recipes.files import TRAINING
from recipes.tasks import TaskSettings, load_tasks, read_tasks

TASKS = '{"id": "a", "issue": "caf\u00e9\u2028", "fold": 0}\n\n{"id": "b", "issue": "x"}\n'
SAVED = {
    "plain": str.encode,
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_file_reads_alike_however_it_was_saved(tmp_path, save):
    (tmp_path / "t\u00e2ches").write_bytes(save(TASKS))
    (tmp_path / "mine.toml").write_bytes(save('[tasks]\nfile = "t\u00e2ches"\n'))
    settings = checked(TaskSettings, read_config("gagar", tmp_path / "mine.toml", "tiny")["tasks"])
    assert [task["id"] for task in load_tasks(settings)] == ["b"]
    assert load_tasks(settings, held_out=True)[0]["issue"] == "caf\u00e9\u2028"


def test_each_layer_wins_over_those_below(tmp_path):
    (tmp_path / "mine.toml").write_text("cap = 2\nresamples = 5\n[full]\ncap = 3\n[tiny]\ncap = 4\n")
    config = read_config("gagar", tmp_path / "mine.toml", "full", ["resamples=6", "model.name=a/b=c"])
    assert (config["cap"], config["resamples"], config["rescale"]) == (3, 6, True)
    assert (config["model"]["name"], config["model"]["lora_rank"]) == ("a/b=c", 32)


def test_a_typed_path_starts_where_uv_was_called(tmp_path, monkeypatch):
    (tmp_path / "tasks.jsonl").touch()
    monkeypatch.chdir(TRAINING)
    monkeypatch.setenv("PWD", str(tmp_path))
    monkeypatch.setenv("UV", "uv")
    config = read_config("gagar", None, "tiny", ["tasks.file=tasks.jsonl"])
    assert checked(TaskSettings, config["tasks"]).file == tmp_path / "tasks.jsonl"


@pytest.mark.parametrize(
    ("name", "recipe"), [("codescout", codescout), ("mini-se", mini_se), ("gagar", gagar)]
)
def test_the_full_setting_needs_only_the_users_data(tmp_path, name, recipe):
    data = [f"{key}={tmp_path}" for key in ("tasks.file", "bridge.repos", "bridge.commands")]
    assert checked(recipe.Settings, read_config(name, None, "full", data)).episodes.context_tokens == 32768
    with pytest.raises(RecipeError, match=r"tasks\.file is missing"):
        checked(recipe.Settings, read_config(name, None, "full"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a = \n", r"not valid TOML.*line 1"),
        (b"a = '\xe9'", "neither UTF-8"),
        (b"tiny = 1", "should be a table"),
    ],
)
def test_a_broken_config_is_explained(tmp_path, content, message):
    (tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(RecipeError, match=rf"mine\.toml.*{message}"):
        read_config("gagar", tmp_path / "mine.toml", "tiny")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "not JSON"),
        ("[]", "not a JSON object"),
        ('{"id": "c"}', "issue"),
        ('{"id": "c", "issue": "y", "fold": "0"}', "fold should be a number"),
        ('{"id": "a", "issue": "y"}', "twice"),
    ],
)
def test_a_broken_task_is_explained(tmp_path, line, message):
    (tmp_path / "tasks.jsonl").write_bytes((TASKS + line).encode())
    with pytest.raises(RecipeError, match=f"line 4: .*{message}"):
        read_tasks(tmp_path / "tasks.jsonl")
