"""Runs in the peers' environment for benchmarks/from_nothing.py: trains an Ultralytics network, then detects.

    python scratch_training.py NETWORK DATA_YAML MINUTES FLOOR IMAGE...

Prints a line of JSON for each image.
"""

import json
import os
import sys
from pathlib import Path
from types import SimpleNamespace

network, description, minutes, floor, *images = sys.argv[1:]
scratch = Path(description).parent / network
scratch.mkdir()
os.environ.update(YOLO_OFFLINE="true", YOLO_CONFIG_DIR=str(scratch))

from ultralytics import YOLO  # noqa: E402
from ultralytics.data import utils  # noqa: E402
from ultralytics.utils.nms import TorchNMS  # noqa: E402

utils.check_font = lambda font: None  # It would download one, for plots that are not drawn.
# PyPI's torchvision loads only beside a CUDA build of torch, and is wanted for nothing but this.
sys.modules["torchvision"] = SimpleNamespace(ops=SimpleNamespace(nms=TorchNMS.nms))

model = YOLO(f"{network}.yaml")
# With no validation between epochs, all the time goes to training.
model.train(data=description, time=float(minutes) / 60, device="cpu", project=scratch, val=False, plots=False)
trained = YOLO(model.trainer.last)
for image in images:
    [result] = trained.predict(image, conf=float(floor), verbose=False)
    print(json.dumps({"objects": result.boxes.data.tolist()}))
