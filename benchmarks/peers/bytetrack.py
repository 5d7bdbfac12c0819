"""Runs in the peer's environment for benchmarks/tracking.py, which sends labels and detections on stdin."""

import json
import sys

import motmetrics
import numpy as np
import supervision


def boxes(frame):
    return np.array(frame["boxes"]).reshape(-1, 4)


def bytetrack(detections, **settings):
    tracker = supervision.ByteTrack(**settings)
    for frame in detections:
        scores = np.array(frame["scores"])
        found = supervision.Detections(boxes(frame), confidence=scores, class_id=np.zeros(len(scores), int))
        tracked = tracker.update_with_detections(found)
        yield {"boxes": tracked.xyxy, "ids": tracked.tracker_id}


def report(name, truth, tracked):
    events = motmetrics.MOTAccumulator(auto_id=True)
    for people, found in zip(truth, tracked, strict=True):
        overlap = supervision.box_iou_batch(boxes(people), boxes(found))
        events.update(people["ids"], found["ids"], np.where(overlap >= 0.5, 1 - overlap, np.nan))
    idf1, mota, switches = motmetrics.metrics.create().compute(events, metrics=["idf1", "mota", "num_switches"]).iloc[0]
    print(f"{name}: IDF1 {100 * idf1:.1f}, MOTA {100 * mota:.1f}, {switches:.0f} switches")


given = json.load(sys.stdin)
report("Farwatch", given["truth"], given["farwatch"])
report("ByteTrack, its defaults", given["truth"], bytetrack(given["detections"]))
matched = {"track_activation_threshold": given["confidence"], "lost_track_buffer": 90, "frame_rate": given["fps"]}
report("ByteTrack, our confidence and patience", given["truth"], bytetrack(given["detections"], **matched))
