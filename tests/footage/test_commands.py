"""The command line, from a recorder's export to verified evidence."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from footage.store import Store

ROOT = Path(__file__).parents[2]


def test_a_guards_morning(yard, farwatch, tmp_path):
    yard.film(8, ("person", (1, 20, 60), (3, 140, 60)), ("car", (4, 60, 200), (7, 290, 200)))
    (yard.footage / "broken.mp4").write_bytes(b"")
    out, bundle = tmp_path / "night", tmp_path / "bundle"

    def listed(*options):
        return json.loads(farwatch("events", out, "--json", *options).out)

    scanned = farwatch("scan", yard.footage, "--out", out, "--model", yard.model, "--json")
    assert (scanned.status, json.loads(scanned.out.splitlines()[-1])["done"]) == (0, 8)
    assert "broken.mp4: the file is empty" in scanned.err
    person, car = listed()
    assert (person["label"], person["start"]) == ("person", pytest.approx(1, abs=0.4))
    assert person["box"][3] == pytest.approx(60, abs=2)

    assert "choose a --camera" in farwatch("cameras", out, "--zone", "road=0,150,320,240").err
    shown = farwatch("cameras", out, "--camera", "gate", "--zone", "road=0,150,320,240", "--clock-offset", 3600).out
    assert "2024-06-01 23:00:00" in shown
    assert [event["id"] for event in listed("--zone", "road", "--from", "22:30", "--to", "6:00")] == [car["id"]]
    assert farwatch("mark", out, car["id"], "--dismiss", "--note", "the post").status == 0
    assert [event["id"] for event in listed()] == [person["id"]]
    assert "dismissed the post" in farwatch("events", out, "--all").out

    assert farwatch("export", out, person["id"], "--out", bundle, "--roll", 0).status == 0
    assert farwatch("verify", bundle).status == 0
    (bundle / "events.csv").write_text("edited")
    checked = farwatch("verify", bundle)
    assert (checked.status, checked.err) == (1, f"farwatch: {bundle}: events.csv: changed\n")

    farwatch("scan", yard.footage, "--out", tmp_path / "next", "--model", yard.model, "--like", out)
    with Store(tmp_path / "next") as store:
        assert store.cameras()["gate"].zones[0].name == "road"


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("scan nowhere --out scan", 1, "nowhere: no such file"),
        ("scan . --out scan", 1, "no video"),
        ("events .", 1, "no scan here"),
        ("events . --from teatime", 2, "not a time"),
        ("export . 1 --out bundle", 1, "no scan here"),
        ("mark . 1", 2, "--confirm"),
        ("verify .", 1, "manifest.json: missing"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(farwatch, tmp_path, monkeypatch, arguments, status, words):
    monkeypatch.chdir(tmp_path)
    outcome = farwatch(*arguments.split())
    assert (outcome.status, words in outcome.err, list(tmp_path.iterdir())) == (status, True, [])


def test_a_killed_scan_resumes_with_nothing_lost_or_doubled(yard, farwatch, tmp_path):
    for minute in range(6):
        yard.film(3, ("fox", (0.5, 20, 60), (2.5, 140, 60)), name=f"gate_20240601_22{minute}000.mp4")
    arguments = ["scan", yard.footage, "--out", tmp_path / "night", "--json"]
    with subprocess.Popen([sys.executable, ROOT / "main.py", *arguments], stdout=subprocess.PIPE) as child:
        assert [json.loads(child.stdout.readline())["done"] for _ in range(2)] == [0, 3]
        child.kill()
    assert json.loads(farwatch(*arguments).out.splitlines()[0])["done"] >= 3
    events = json.loads(farwatch("events", tmp_path / "night", "--json").out)
    assert [Path(event["source"]) for event in events] == sorted(yard.footage.iterdir())
