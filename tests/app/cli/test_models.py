import json

import pytest

from app import catalogue, library
from core.folders import cache_folder
from tests.support.guessing import A, B, guesser, labelled


@pytest.fixture
def models(farwatch):
    def run(*arguments):
        outcome = farwatch("models", *arguments)
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out) if "--json" in arguments else outcome.out.strip()

    return run


@pytest.fixture
def gate(models, tmp_path):
    file = guesser(tmp_path / "gate.onnx", [("person", A, 0.9)], provenance={"data": "the gate"})
    models("import", file)
    return file


def test_an_import_is_listed_and_usable_by_name_but_is_not_the_default(farwatch, models, gate, tmp_path):
    listed = {entry["name"]: entry["default"] for entry in models("--json")}
    assert listed == {"improved": True, "baseline": False, "gate": False}
    gate.unlink()
    data = labelled(tmp_path / "data", [("person", A), ("person", B)])
    assert farwatch("evaluate", data, "--model", "Gate").status == 0
    assert models().splitlines()[-1].split()[-2:] == ["data", "50.5"]
    assert "Data: the gate" in models("show", "gate")


def test_a_model_is_loaded_for_its_card_once_and_again_only_if_it_or_the_cache_changes(models, gate, monkeypatch):
    loaded, load = [], catalogue.Model
    monkeypatch.setattr(catalogue, "Model", lambda file, **options: loaded.append(file) or load(file, **options))
    assert models("show", "gate", "--json")["provenance"] == {"data": "the gate"} and not loaded
    guesser(library.resolve_model("gate"), [("car", A, 0.9)], provenance={"data": "the yard"})
    assert models("show", "gate", "--json")["provenance"] == {"data": "the yard"} and len(loaded) == 1
    for card in (cache_folder() / "cards").iterdir():
        card.write_text('{"farwatch": 7}')
    assert models("show", "gate", "--json")["provenance"] == {"data": "the yard"} and len(loaded) == 2


def test_the_default_changes_when_asked_and_changes_back(farwatch, models, gate):
    assert (models("default", "baseline"), models("default", "gate")) == ("baseline", "gate")
    assert library.resolve_model().read_bytes() == gate.read_bytes()
    assert farwatch("models", "remove", "gate").status == 1
    assert [models("default", "--back") for _ in range(2)] == ["baseline", "improved"]
    assert farwatch("models", "default", "--back").status == 1
    models("remove", "gate")
    assert library.model_names() == ["improved", "baseline"]


def test_a_renamed_model_keeps_its_scores_and_stays_the_default(farwatch, models, gate, tmp_path):
    data = labelled(tmp_path / "data", [("person", A)])
    for _ in range(2):
        farwatch("evaluate", data, "--model", "gate")
    models("default", "gate")
    assert models("rename", "gate", "North gate") == "North gate"
    entry = models("show", "north GATE", "--json")
    assert (entry["default"], [score["map50"] for score in entry["scores"]]) == (True, [100])
    models("export", "North gate", tmp_path / "copy.onnx")
    assert (tmp_path / "copy.onnx").read_bytes() == gate.read_bytes()


@pytest.mark.parametrize(
    ("wish", "name"),
    [("gate", "gate-2"), ("Improved", "Improved-2"), ("../a/b", "a-b"), ("NUL", "model-NUL"), ("..", "model")],
)
def test_a_name_never_replaces_a_model_or_leaves_the_library(models, gate, wish, name):
    assert models("import", gate, "--name", wish, "--json")["file"] == str(
        library.library_folder() / name / "model.onnx"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ("remove", "baseline"),
        ("rename", "baseline", "x"),
        ("rename", "gate", "BASELINE"),
        ("remove", ".."),
        ("default", "x"),
    ],
)
def test_refusals_change_nothing(farwatch, gate, arguments):
    outcome = farwatch("models", *arguments)
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert (library.model_names(), library.default_model()) == (["improved", "baseline", "gate"], "improved")


def test_a_file_that_is_no_model_leaves_no_trace(farwatch, tmp_path):
    (tmp_path / "notes.onnx").write_text("not a model")
    outcome = farwatch("models", "import", tmp_path / "notes.onnx")
    assert (outcome.status, "notes.onnx" in outcome.err) == (1, True)
    assert not library.library_folder().exists()


def test_damage_to_the_library_is_shown_and_blocks_nothing(farwatch, models, gate):
    models("default", "gate")
    for name in ("gate/model.onnx", "gate/entry.json", library.CHOICES_NAME):
        (library.library_folder() / name).write_text("[")
    assert "unreadable" in models()
    assert library.default_model() == "improved"
    assert farwatch("models", "default", "gate").status == 1


def test_a_run_that_goes_further_replaces_its_entry_unless_that_is_the_default(tmp_path):
    def trained(score):
        guesser(tmp_path / "run" / "model.onnx", [("person", A, score)])
        return catalogue.add_run(tmp_path / "run")

    (tmp_path / "run").mkdir()
    (tmp_path / "run" / "run.json").write_text("{}")
    assert [trained(0.5), trained(0.5), trained(0.6)] == ["run"] * 3
    library.set_default("run")
    chosen = library.resolve_model().read_bytes()
    assert (trained(0.6), trained(0.7)) == ("run", "run-2")
    assert library.resolve_model().read_bytes() == chosen
