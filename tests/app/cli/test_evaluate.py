import json
import shutil
from dataclasses import replace

import pytest
from lxml import html

from converters.discover import read_dataset
from core.dataset import Dataset
from inference.model import Model
from tests.support.guessing import A, B, C, D, guesser, labelled
from training.exposure import exposure_record
from training.plan import Plan
from training.recipe import Recipe

OBJECTS = [("person", A), ("person", B)]


@pytest.fixture
def model(tmp_path):
    """Of OBJECTS it finds one surely and one faintly, and it sees a person and a car that are not there."""
    guesses = [("person", A, 0.9), ("person", C, 0.5), ("person", B, 0.2), ("car", D, 0.9)]
    return guesser(tmp_path / "guess.onnx", guesses)


@pytest.fixture
def evaluate(farwatch):
    def run(*arguments):
        outcome = farwatch("evaluate", *arguments, "--json")
        assert outcome.status == 0, outcome.err
        result = json.loads(outcome.out)
        assert all(warning in outcome.err for warning in result["warnings"])
        return result

    return run


def counts(result, model=0):
    return [result["models"][model][key] for key in ("tp", "fp", "fn")]


def trained_on(path, folder, sides, parent=None):
    dataset = read_dataset(folder)
    samples = tuple(replace(sample, split=side) for sample, side in zip(dataset.samples, sides, strict=True))
    record = exposure_record(Dataset(folder, dataset.classes, samples), parent and Model(parent).card)
    return guesser(path, [("person", A, 0.9)], provenance=record)


def test_models_are_scored_in_one_table(farwatch, evaluate, model, tmp_path):
    data = labelled(tmp_path / "data", OBJECTS, 3)
    perfect = guesser(tmp_path / "perfect.onnx", [(*each, 0.8) for each in OBJECTS])
    result = evaluate(data, "--model", model, "--model", perfect)
    assert (result["split"], result["images"], result["objects"], result["warnings"]) == ("all", 3, 6, [])
    assert (counts(result), counts(result, 1)) == ([3, 3, 3], [6, 0, 0])
    first = result["models"][0]
    assert first["map50"] == pytest.approx((51 + 50 * 2 / 3) / 1.01, abs=0.01)
    assert first["misses"][0] == {"image": str(data / "0-0.png"), "label": "person", "box": list(B)}
    assert (first["false_alarms"][0]["box"], first["false_alarms"][0]["score"]) == (list(C), 0.5)
    rows = [line.split() for line in farwatch("evaluate", data, "--model", model, "--model", perfect).out.splitlines()]
    assert rows[3][:6] == ["guess", "83.5", "83.5", "3", "3", "3"]
    assert rows[4][:6] == ["perfect", "100.0", "100.0", "6", "0", "0"]


def test_classes_match_by_name_whatever_their_case_or_order(evaluate, tmp_path):
    data = labelled(tmp_path / "data", [("Person", A), ("PERSON", B), ("CAR", D), ("dog", C)])
    model = guesser(tmp_path / "m.onnx", [("person", A, 0.9), ("person", B, 0.9), ("Car", D, 0.9)], ("Car", "person"))
    result = evaluate(data, "--model", model)
    assert (counts(result), result["models"][0]["map50"], len(result["classes"])) == ([3, 0, 0], 100, 2)
    assert "dog" in result["warnings"][0]


def test_a_class_that_only_one_model_knows_counts_against_the_other(evaluate, model, tmp_path):
    data = labelled(tmp_path / "data", [("dog", C)])
    wiser = guesser(tmp_path / "wiser.onnx", [("dog", C, 0.9)], ("dog",))
    result = evaluate(data, "--model", model, "--model", wiser)
    assert [each["map50"] for each in result["models"]] == [0, 100]
    assert result["warnings"] == ["guess does not know dog, and scores 0 there"]


def test_unmatched_names_are_refused_until_they_are_paired(farwatch, evaluate, model, tmp_path):
    data = labelled(tmp_path / "data", [("Pedestrian", A), ("people", C)])
    outcome = farwatch("evaluate", data, "--model", model)
    assert outcome.status == 1
    assert "Pedestrian" in outcome.err and "--rename" in outcome.err
    renames = "--rename", "pedestrian=person", "--rename", "people=person"
    assert counts(evaluate(data, "--model", model, *renames)) == [2, 0, 0]
    assert farwatch("evaluate", data, "--rename", "people").status == 2


def test_difficult_objects_and_ignored_regions_in_the_files_count_neither_way(evaluate, model, tmp_path):
    objects = [("person", A), ("person", B, "<difficult>1</difficult>"), ("ignore", (90, 30, 150, 90))]
    assert counts(evaluate(labelled(tmp_path / "data", objects), "--model", model)) == [1, 0, 0]


def test_the_confidence_is_chosen_on_val_and_applied_to_test(evaluate, model, tmp_path):
    labelled(tmp_path / "data" / "val", OBJECTS, 10)
    labelled(tmp_path / "data" / "test", [("person", A)], 2, seed=1)  # Here, a high confidence would be best.

    def outcome(*options):
        result = evaluate(tmp_path / "data", "--model", model, *options)
        return result["split"], result["models"][0]["confidence_from"], counts(result)

    assert outcome() == ("test", "val", [2, 4, 0])
    assert outcome("--own-conf") == ("test", "model", [2, 2, 0])
    assert outcome("--conf", 0.7) == ("test", "given", [2, 0, 0])
    assert outcome("--split", "val", "--limit", 4) == ("val", "model", [4, 4, 4])


def test_a_side_of_an_unsplit_dataset_is_the_one_that_split_writes(farwatch, evaluate, model, tmp_path):
    data = labelled(tmp_path / "data", OBJECTS, 20)
    missed = {each["image"] for each in evaluate(data, "--model", model, "--split", "test")["models"][0]["misses"]}
    farwatch("split", data, tmp_path / "split")
    assert missed == {str(data / path.name) for path in (tmp_path / "split" / "images" / "test").iterdir()} != set()


def test_images_that_a_model_trained_on_are_left_out_even_when_renamed(evaluate, model, tmp_path):
    data = labelled(tmp_path / "data", OBJECTS, 5)
    parent = trained_on(tmp_path / "parent.onnx", data, ["train", "train", None, None, None])
    child = trained_on(tmp_path / "child.onnx", data, [None, None, "train", "val", "test"], parent)
    moved = tmp_path / "moved"
    moved.mkdir()
    for path in data.iterdir():
        shutil.copy(path, moved / f"new{path.name}")
    result = evaluate(moved, "--model", model, "--model", child)
    assert (result["split"], result["images"], result["models"][1]["trained_on"]) == ("unseen", 1, 0)
    assert result["models"][0]["misses"][0]["image"].endswith("new0-4.png")
    assert "left out 4 images" in result["warnings"][0]


def test_frames_beside_those_it_trained_on_are_left_out_too(evaluate, tmp_path):
    data = labelled(tmp_path / "data", OBJECTS, 12)
    for path in list(data.iterdir()):
        path.rename(path.with_stem(f"clip_frame_{int(path.stem[2:]):04}"))
    result = evaluate(data, "--model", trained_on(tmp_path / "m.onnx", data, ["train"] * 8 + [None] * 4))
    scored = sorted(miss["image"][-8:-4] for miss in result["models"][0]["misses"])
    assert scored == ["0009", "0010", "0011"]


@pytest.mark.parametrize(("sides", "options"), [(["train"] * 3, []), (["train"] * 3 + ["test"], ["--split", "all"])])
def test_scoring_on_trained_images_is_never_silent(evaluate, tmp_path, sides, options):
    data = labelled(tmp_path / "data", OBJECTS, len(sides))
    result = evaluate(data, "--model", trained_on(tmp_path / "m.onnx", data, sides), *options)
    assert result["models"][0]["trained_on"] == 3
    assert "m was trained on 3 of" in result["warnings"][0]


def test_a_run_is_scored_on_its_own_snapshot(evaluate, model, tmp_path):
    dataset = read_dataset(labelled(tmp_path / "data", OBJECTS, 3))
    samples = tuple(
        replace(one, split=side) for one, side in zip(dataset.samples, ["train", "val", "test"], strict=True)
    )
    Plan(replace(dataset, samples=samples), Recipe()).save(tmp_path / "run")
    shutil.copy(model, tmp_path / "run" / "model.onnx")
    labelled(tmp_path / "data", [], 3)
    result = evaluate(tmp_path / "run")
    assert (result["models"][0]["name"], result["split"], counts(result)) == ("run", "test", [1, 1, 1])


def test_a_broken_image_is_named_and_left_out(evaluate, model, tmp_path):
    data = labelled(tmp_path / "data", OBJECTS, 2)
    whole = (data / "0-1.png").read_bytes()
    (data / "0-1.png").write_bytes(whole[:60] + bytes(200) + whole[260:])
    result = evaluate(data, "--model", model)
    assert result["images"] == 1
    assert "0-1.png" in result["warnings"][0]


def test_the_report_stands_alone_and_names_stay_text(evaluate, tmp_path):
    name = "<script>é&"
    data = labelled(tmp_path / "data", [("&lt;script&gt;é&amp;", A)])
    model = guesser(tmp_path / "m.onnx", [(name, C, 0.9)], (name,))
    result = evaluate(data, "--model", model, "--html", tmp_path / "new" / "r.html", "--out", tmp_path / "r.json")
    page = html.parse(tmp_path / "new" / "r.html")
    assert name in page.xpath("//td/text()")
    assert not page.xpath("//script | //link | //*[@href]")
    assert [source[:15] for source in page.xpath("//@src")] == ["data:image/jpeg"] * 2
    assert [len(points.split()) for points in page.xpath("//polyline/@points")] == [101, 101]
    assert "True negatives" in page.getroot().text_content()
    assert json.loads((tmp_path / "r.json").read_text()) == result


@pytest.mark.parametrize("option", ["--out", "--html"])
def test_outputs_never_replace_a_label_file(farwatch, model, tmp_path, option):
    labels = labelled(tmp_path / "data", OBJECTS) / "0-0.xml"
    before = labels.read_bytes()
    assert farwatch("evaluate", labels.parent, "--model", model, option, labels).status == 1
    assert labels.read_bytes() == before


def test_bad_input_is_one_line(farwatch, model, tmp_path):
    data = labelled(tmp_path / "data", OBJECTS)
    for arguments, culprit in [
        ((tmp_path / "absent",), "absent"),
        ((data, "--model", "nobody"), "nobody"),
        ((data, "--model", data / "0-0.xml"), "0-0.xml"),
        ((data, "--model", model, "--split", "test"), "test side"),
    ]:
        outcome = farwatch("evaluate", *arguments)
        assert (outcome.status, outcome.err.count("\n"), outcome.out) == (1, 1, "")
        assert culprit in outcome.err
