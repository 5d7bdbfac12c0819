"""The kernel ends the process if anything in it, Python or native, so much as makes a network socket."""

import platform
import signal
import socket
import subprocess
import sys

import pytest
from safetensors.torch import save_file

from footage.encode import write_video
from tests.converters.making import picture
from tests.support.guessing import A, guesser, labelled
from tests.training.teaching.conftest import detr, hub  # noqa: F401

SOCKET_CALL = {"x86_64": 41, "aarch64": 198}.get(platform.machine())
pytestmark = pytest.mark.skipif(not SOCKET_CALL, reason="the number of the socket call is not known here")

# A seccomp filter, which threads and children inherit. The audit hook adds name look-ups through a local daemon.
WATCH = f"""
import ctypes, os, resource, socket, struct, sys
LOAD, IF_EQUAL, RETURN, ALLOW, TRAP = 0x20, 0x15, 0x06, 0x7FFF0000, 0x00030000
rules = [
    (LOAD, 0, 0, 0), (IF_EQUAL, 0, 3, {SOCKET_CALL}),
    (LOAD, 0, 0, 16), (IF_EQUAL, 2, 0, socket.AF_INET), (IF_EQUAL, 1, 0, socket.AF_INET6),
    (RETURN, 0, 0, ALLOW), (RETURN, 0, 0, TRAP),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *rule) for rule in rules))
NO_NEW_PRIVILEGES, SET_SECCOMP, FILTER, libc = 38, 22, 2, ctypes.CDLL(None)
assert libc.prctl(NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0))) == 0
assert libc.prctl(SET_SECCOMP, FILTER, struct.pack("HP", len(rules), ctypes.addressof(code))) == 0
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
sys.addaudithook(lambda event, _: event.startswith(("socket.getaddr", "socket.gethostby")) and os._exit(99))
"""

A_DAYS_WORK = """
from pathlib import Path
from app.cli import main

os.chdir(sys.argv[1])
for line in '''
    frames clip.mp4 yard --at 0
    check yard
    convert yard coco --to coco
    split yard split
    detect clip.mp4 --out found.jsonl --model tiny.onnx
    scan clip.mp4 playlist.mp4 --out scan --model tiny.onnx
    events scan
    export scan --out bundle
    verify bundle
    train split --out run --arch v4-tiny --from none --steps 1 --crop 64 --batch 2 --optimiser sgd
    teach clip.mp4 --out lesson --from run/model.onnx --classes dog --minutes 0.01
    evaluate yard --model tiny.onnx
'''.strip().splitlines():
    try:
        main(line.split())
    except SystemExit as end:
        assert end.code == 0, line

from PySide6.QtTest import QTest
from app.launch import run_window
from app.workers import Worker
from app.workspace import Request

def look_round(window):
    for name, path in (("review", "clip.mp4"), ("label", "yard"), ("dataset", "yard"), ("train", "yard")):
        window.open_in(name, Request(Path(path).absolute()))
        while any(worker.busy for worker in window.findChildren(Worker)):
            QTest.qWait(20)
    print("visited", *window.workspaces, file=sys.stderr)
    window.close()

run_window(look_round)
"""


def watched(program, *arguments):
    command = [sys.executable, "-c", WATCH + program, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


@pytest.fixture
def address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"127.0.0.1:{server.getsockname()[1]}"


@pytest.fixture
def teacher(detr, hub, address, monkeypatch):  # noqa: F811
    """On disk, and sure of its dogs. Nothing but its being there keeps the hub's client from connecting."""
    detr.class_labels_classifier.bias[18] = 14
    save_file(detr.state_dict(), next(hub.rglob("*.safetensors")))
    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setenv("HF_ENDPOINT", f"http://{address}")


def test_a_days_work_opens_no_connection_even_with_files_that_name_an_address(tmp_path, address, teacher):
    yard = labelled(tmp_path / "yard", [("person", A)], count=5)
    label = yard / "0-0.xml"
    label.write_text(f'<!DOCTYPE annotation SYSTEM "http://{address}/voc.dtd">{label.read_text()}')
    (tmp_path / "playlist.mp4").write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nhttp://{address}/a.ts\n")
    write_video(tmp_path / "clip.mp4", [picture(0)] * 5, 5)
    guesser(tmp_path / "tiny.onnx", [("person", A, 0.9)])
    done = watched(A_DAYS_WORK, tmp_path)
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "lesson" / "model.onnx").exists()
    assert "visited review label dataset train" in done.stderr


@pytest.mark.parametrize(
    ("program", "status"),
    [
        ("import av; av.open(f'tcp://{sys.argv[1]}?timeout=1000000')", -signal.SIGSYS),
        ("socket.create_connection(sys.argv[1].split(':'))", 99),
    ],
)
def test_the_watch_catches_ffmpeg_and_python(address, program, status):
    assert watched(program, address).returncode == status
