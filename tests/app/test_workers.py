import threading
from itertools import count
from pathlib import Path

import pytest

from app.workers import Worker
from core.errors import FileError


@pytest.fixture
def worker(qapp):
    made = Worker()
    yield made
    made.shut_down()


def test_work_runs_off_the_gui_thread_and_answers_on_it(qtbot, worker):
    threads = []
    worker.run(lambda _: threading.current_thread(), lambda there: threads.extend([there, threading.current_thread()]))
    qtbot.waitUntil(lambda: bool(threads))
    assert [thread is threading.main_thread() for thread in threads] == [False, True] and not worker.busy


def test_a_result_that_was_overtaken_is_dropped(qtbot, worker):
    results, release = [], threading.Event()
    worker.run(lambda _: release.wait(5) and "old", results.append)
    worker.run(lambda _: "new", results.append)
    release.set()
    qtbot.waitUntil(lambda: not worker.busy)
    worker.shut_down()
    qtbot.wait(1)
    assert results == ["new"]


def test_cancelling_ends_a_generator_and_lets_it_clean_up(qtbot, worker):
    items, cleaned = [], threading.Event()

    def endless(job):
        try:
            for number in count():
                yield number
                job.stop.wait(0.001)
        finally:
            cleaned.set()

    worker.stream(endless, lambda item: (items.append(item), worker.cancel()))
    qtbot.waitUntil(cleaned.is_set)
    assert items == [0]


def test_bad_input_becomes_a_message(qtbot, worker):
    def refuse(_):
        raise FileError(Path("a.mp4"), "the file is empty")

    with qtbot.waitSignal(worker.failed) as failure:
        worker.run(refuse)
    assert failure.args == ["a.mp4: the file is empty"]
