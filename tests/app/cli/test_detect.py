import json

import pytest

from core.boxes import as_boxes, iou
from core.images import save_image
from footage.encode import write_video
from tests.support.stage import ground, with_walker


@pytest.fixture
def detect(farwatch, tmp_path):
    def run(source, *options):
        outcome = farwatch("detect", source, "--out", tmp_path / "found.jsonl", *options)
        assert outcome.status == 0, outcome.err
        run.err = outcome.err
        return [json.loads(line) for line in (tmp_path / "found.jsonl").read_text().splitlines()]

    return run


@pytest.fixture
def clip(tmp_path):
    empty = ground(320, 240)
    write_video(tmp_path / "gate.mp4", [empty] * 2 + [with_walker(empty, 50 + 5 * n, 80)[0] for n in range(8)], 10)
    return tmp_path / "gate.mp4"


def test_a_video_gives_a_line_for_each_frame_taken(detect, clip):
    lines = detect(clip, "--every", 3)
    assert [(line["source"], line["frame"], line["time"]) for line in lines] == [
        ("gate.mp4", frame, frame / 10) for frame in (0, 3, 6, 9)
    ]
    assert [[(o["label"], o["track"]) for o in line["objects"]] for line in lines] == [[]] + [[("person", 1)]] * 3


def test_conf_only_filters(detect, clip):
    everything = detect(clip, "--conf", 0)
    kept = [[each for each in line["objects"] if each["score"] >= 0.6] for line in everything]
    assert any(kept) and [line["objects"] for line in detect(clip, "--conf", 0.6)] == kept


def test_a_folder_goes_on_past_a_bad_file(detect, tmp_path):
    folder = tmp_path / "stills é"
    (folder / "east").mkdir(parents=True)
    picture, box = with_walker(ground(320, 240), 100, 80)
    save_image(folder / "east" / "2.PNG", picture)
    (folder / "1.jpg").write_bytes(b"not a picture")
    (line,) = detect(folder, "--model", "baseline")
    (person,) = line["objects"]
    assert (line["source"], person["track"]) == ("east/2.PNG", None)
    assert iou(as_boxes(person["box"]), as_boxes(box)) > 0.6
    assert "1.jpg" in detect.err


@pytest.mark.parametrize("content", [None, b"", b"neither a picture nor a model" * 99])
@pytest.mark.parametrize("name", ["bad.mp4", "bad.jpg", "bad.onnx"])
def test_bad_input_gets_one_line_and_keeps_the_old_output(farwatch, clip, tmp_path, name, content):
    bad, out = tmp_path / name, tmp_path / "found.jsonl"
    out.write_text("earlier")
    if content is not None:
        bad.write_bytes(content)
    outcome = farwatch("detect", *([clip, "--model", bad] if name.endswith("onnx") else [bad]), "--out", out)
    assert (outcome.status, outcome.err.count("\n"), out.read_text()) == (1, 1, "earlier")
    assert name in outcome.err


def test_footage_is_never_overwritten(farwatch, clip):
    before = clip.read_bytes()
    assert farwatch("detect", clip, "--out", clip).status == 1
    assert clip.read_bytes() == before
