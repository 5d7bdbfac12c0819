"""Running a model on pictures: tiling, motion regions, tracking and evaluation."""

import os

# onnxruntime reads this once, as it loads, and otherwise reports home.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
