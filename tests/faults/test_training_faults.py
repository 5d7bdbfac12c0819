"""One run meets a kill, a full disk, a read-only folder and a lost drive, and still ends."""

import json
import signal
import subprocess
import sys

from inference.model import Model
from tests.support.guessing import A, labelled

# Saves after every step, and dies outright when the second checkpoint is half written.
KILLED_WHILE_SAVING = """
import os, pathlib, signal, sys
import training.run
from app.cli import main

def write_or_die(path, content, write=pathlib.Path.write_bytes):
    if path.suffix == ".pt" and path.with_name("checkpoint.pt").exists():
        write(path, content[: len(content) // 2])
        os.kill(os.getpid(), signal.SIGKILL)
    write(path, content)

training.run.CHECKPOINT_SECONDS = 0
pathlib.Path.write_bytes = write_or_die
main(sys.argv[1:])
"""
QUICK = "--arch v4-tiny --from none --steps 2 --crop 64 --batch 2 --optimiser sgd"


def test_a_run_outlives_every_fault(farwatch, tmp_path, full_disk, read_only, unplugged):
    dataset, run = labelled(tmp_path / "drive", [("person", A)], count=10), tmp_path / "run"
    arguments = ["train", dataset, "--out", run, *QUICK.split()]
    assert subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, *arguments]).returncode == -signal.SIGKILL
    saved = (run / "checkpoint.pt").read_bytes()

    for fault, words in (
        (full_disk(), f"{run / 'events.jsonl'}: cannot be written (File too large)"),
        (full_disk(20_000_000), f"{run / 'checkpoint.pt'}: cannot be written (File too large)"),
        (read_only(run), f"{run / 'events.jsonl'}: cannot be written (Permission denied)"),
        (unplugged(dataset), str(dataset)),
    ):
        with fault:
            outcome = farwatch(*arguments, "--resume")
        assert outcome.status == 1 and outcome.err.splitlines()[-1].startswith(f"farwatch: {words}")
        assert (run / "checkpoint.pt").read_bytes() == saved

    events = [json.loads(line) for line in farwatch(*arguments, "--resume", "--json").out.splitlines()]
    assert events[-1]["event"] == "finished"
    assert Model(run / "model.onnx").card.provenance["steps"] == 2
