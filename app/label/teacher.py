"""Proposals from the teacher, which runs in a child process."""

import json
import subprocess
import tempfile
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

from app.children import last_words, start_child
from core.annotations import Proposal
from core.dataset import Annotation
from core.errors import UserError
from core.picture import Pixels
from training.teaching.hub import DOWNLOAD_MEGABYTES, TEACHER_NAME


class TeacherProposer:
    """Choosing it is the user's request to download the teacher, if it is not there."""

    def __init__(self, every_class: bool) -> None:
        self._arguments = ["propose", *(["--every-class"] if every_class else [])]
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  (it lasts as long as the child)
        self._child: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()
        self._closed = False

    def propose(self, image: Path, rgb: Pixels) -> list[Proposal]:
        with self._starting:
            if self._closed:
                return []
            if self._child is None:
                self._child = start_child(self._arguments, subprocess.PIPE, self._errors, feed=subprocess.PIPE)
        child = self._child
        assert child.stdin and child.stdout
        with suppress(OSError):  # A child that has ended says why below.
            child.stdin.write(json.dumps(str(image)).encode() + b"\n")
            child.stdin.flush()
        answer = child.stdout.readline()
        if not answer.endswith(b"\n"):
            status = child.wait()
            if self._closed:
                return []
            self._errors.seek(0)
            raise UserError(f"The teacher stopped: {last_words(self._errors.read().decode(errors='replace'), status)}")
        rows = json.loads(answer)
        return [Proposal(Annotation(label, tuple(box), model=TEACHER_NAME), score) for label, score, box in rows]

    def close(self) -> None:
        with self._starting:
            self._closed = True
            if self._child:
                self._child.kill()  # It has nothing to save, and a download cut short is never taken for the file.


TEACHERS = {
    f"Teacher ({DOWNLOAD_MEGABYTES} MB download)": partial(TeacherProposer, every_class=False),
    f"Teacher, all 80 classes ({DOWNLOAD_MEGABYTES} MB download)": partial(TeacherProposer, every_class=True),
}
