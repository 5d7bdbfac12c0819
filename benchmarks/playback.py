"""Plays a clip in the real window, and reports whether it kept time and stayed responsive.

python -m benchmarks.playback                       the demo, with both models
python -m benchmarks.playback CLIP --speed 4 --model improved

The window opens on the current display; QT_QPA_PLATFORM=offscreen measures without one.
"""

import argparse
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

BEGAN = time.perf_counter()
HEARTBEAT_MS = 5
PATIENCE_MS = 15_000


def abandon(*fault) -> None:
    traceback.print_exception(*fault)
    os._exit(1)


def watch(window, options) -> None:
    import numpy as np
    from PySide6.QtCore import Qt, QTimer

    from app.help import DEMO_CLIP
    from app.review.player import SPEEDS
    from app.workspace import Request
    from inference.settings import Mode

    sys.excepthook = abandon
    window.repaint()
    print(f"window ready        {time.perf_counter() - BEGAN:.2f} s")
    window.open_in(
        "review", Request(options.clip or DEMO_CLIP, models=tuple(options.model or ("baseline", "improved")))
    )
    review, shots, beats = window.workspace("review"), [], []
    review.transport.speed.setCurrentIndex(SPEEDS.index(options.speed))
    for side in range(2 * (options.mode != "auto")):
        review.navigator.recording_changed.connect(
            lambda side=side: review.viewing.choose(side, mode=Mode(options.mode))
        )

    if options.scan:
        review.navigator.recording_changed.connect(review.scanning.start)

    def shown(shot) -> None:
        if None in shot.marks or (shots and shots[-1][1] == shot.frame.index):
            return
        shots.append((time.perf_counter(), shot.frame.index, shot.frame.time))
        if len(shots) == 1:
            print(f"first overlays      {shots[0][0] - BEGAN:.2f} s")
            heartbeat.start()
            QTimer.singleShot(round(options.seconds * 1000), window, report)

    def report() -> None:
        if not heartbeat.isActive():
            return
        heartbeat.stop()
        walls, indices, times = np.array(shots).T
        passed, stalls = int(indices[-1] - indices[0]) + 1, np.diff(beats) * 1000
        analysed = int((review.viewing.live.activity[: int(indices[-1]) + 1] >= 0).sum())
        print(f"speed               {(times[-1] - times[0]) / (walls[-1] - walls[0]):.2f}x of {options.speed:g}x")
        print(f"frames              {len(shots)} shown, {passed - len(shots)} dropped, {analysed} analysed")
        print(f"longest frame wait  {np.diff(walls).max() * 1000:.0f} ms")
        print(f"GUI stall           {stalls.max():.0f} ms longest, {np.percentile(stalls, 99):.0f} ms at 99%")
        window.close()

    QTimer.singleShot(PATIENCE_MS, window, lambda: shots or sys.exit(f"nothing played: {window.messages.text}"))
    heartbeat = QTimer(window, interval=HEARTBEAT_MS, timerType=Qt.TimerType.PreciseTimer)
    heartbeat.timeout.connect(lambda: beats.append(time.perf_counter()))
    review.player.shown.connect(shown)
    review.player.ended.connect(report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clip", nargs="?", type=Path)
    parser.add_argument("--model", action="append", help="once for one pane, twice for two")
    parser.add_argument("--mode", default="auto")
    parser.add_argument("--speed", type=float, default=1)
    parser.add_argument("--seconds", type=float, default=25, help="stop after this long")
    parser.add_argument("--scan", action="store_true", help="scan the clip meanwhile, as opening a video does")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["FARWATCH_HOME"] = home
        from app.launch import run_window

        run_window(lambda window: watch(window, options))


if __name__ == "__main__":
    main()
