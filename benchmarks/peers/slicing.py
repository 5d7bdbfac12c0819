"""Runs in the peers' environment for benchmarks/detection.py: SAHI's sliced prediction with a Farwatch model.

    python slicing.py MODEL FLOOR EVERY FILE...

Prints a line of JSON for every so-many-th picture of a video or of a list of images.
"""

import json
import os
import sys
import time
from itertools import islice

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import cv2
import numpy as np
import onnxruntime
from sahi.models.base import DetectionModel
from sahi.predict import get_sliced_prediction
from sahi.prediction import ObjectPrediction

SLICE = 512  # The default of `sahi predict`.


class FarwatchModel(DetectionModel):
    def load_model(self):
        self.model = onnxruntime.InferenceSession(self.model_path)

    def perform_inference(self, image):
        scale = min(1, SLICE / max(image.shape))
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA) if scale < 1 else image
        padded = np.pad(image, [(0, -side % 32) for side in image.shape[:2]] + [(0, 0)], constant_values=114)
        rows = self.model.run(None, {"image": padded[None]})[0][0]
        rows = rows[:, rows[4:].max(axis=0) >= self.confidence_threshold].T
        scores, classes = rows[:, 4:].max(axis=1), rows[:, 4:].argmax(axis=1)
        rectangles = np.hstack([rows[:, :2] - rows[:, 2:4] / 2, rows[:, 2:4]]).astype(float) / scale
        kept = cv2.dnn.NMSBoxesBatched(rectangles, scores, classes.astype(np.int32), 0, 0.55) if len(rows) else []
        self._original_predictions = [(rectangles[n], float(scores[n]), int(classes[n])) for n in kept]

    def _create_object_prediction_list_from_original_predictions(self, shift_amount_list=None, full_shape_list=None):
        shift, shape = (np.reshape(each, -1).tolist() for each in (shift_amount_list or [0, 0], full_shape_list))
        self._object_prediction_list_per_image = [
            [
                ObjectPrediction([max(x, 0), max(y, 0), x + w, y + h], label, str(label), None, score, shift, shape)
                for (x, y, w, h), score, label in self._original_predictions
                if x + w > 0 and y + h > 0
            ]
        ]


def pictures(files):
    for name in files:
        if not name.endswith(".mp4"):
            yield cv2.imread(name)
            continue
        video = cv2.VideoCapture(name)
        while (picture := video.read()[1]) is not None:
            yield picture


path, floor, every, *files = sys.argv[1:]
model = FarwatchModel(path, confidence_threshold=float(floor), device="cpu")
for picture in islice(pictures(files), 0, None, int(every)):
    began = time.perf_counter()
    result = get_sliced_prediction(cv2.cvtColor(picture, cv2.COLOR_BGR2RGB), model, SLICE, SLICE, verbose=0)
    objects = [[*map(float, o.bbox.to_xyxy()), o.score.value, o.category.id] for o in result.object_prediction_list]
    print(json.dumps({"seconds": time.perf_counter() - began, "objects": objects}))
