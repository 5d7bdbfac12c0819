"""A model file, loaded and ready to run."""

from pathlib import Path

import numpy as np
import onnxruntime

from core.boxes import Floats
from core.errors import FileError, require_file
from core.picture import Pixels
from inference.card import INPUT_NAME, OUTPUT_NAME, PADDING_GREY, SIZE_STEP, Card

LARGEST_FILE = 2**31  # ONNX's own limit.
FATAL_ERRORS_ONLY = 4


class Model:
    """Safe to share between threads. `threads` is how many cores one pass may use; all of them by default."""

    def __init__(self, path: Path, threads: int | None = None) -> None:
        require_file(path)
        if path.stat().st_size >= LARGEST_FILE:
            raise FileError(path, "this is not an ONNX model: it is larger than 2 GB")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or 0
        options.log_severity_level = FATAL_ERRORS_ONLY
        options.enable_mem_pattern = False  # A plan for each canvas size would grow without end.
        # Long enough to bridge two layers. Any longer takes the cores from the decoder and the window.
        options.add_session_config_entry("session.intra_op.spin_duration_us", "80")
        content = path.read_bytes()
        try:
            self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"], enable_fallback=0)
            metadata = self._session.get_modelmeta().custom_metadata_map
            outputs = {output.name: output.shape[1:2] for output in self._session.get_outputs()}
        except Exception as error:  # onnxruntime's errors share no other base.
            raise FileError(path, "this is not an ONNX model, or it is damaged") from error
        self.path = path
        self.name = path.parent.name if path.stem == "model" and path.parent.name else path.stem
        self.card = Card.from_metadata(metadata, path)
        self.classes = self.card.classes
        if outputs.get(OUTPUT_NAME) != [4 + len(self.classes)]:
            raise FileError(path, "the model's outputs do not match its description")

    def blank_canvas(self, width: int, height: int) -> Pixels:
        """The smallest input with room for this much."""
        width, height = self.card.input_size or (width + -width % SIZE_STEP, height + -height % SIZE_STEP)
        return np.full((height, width, 3), PADDING_GREY, np.uint8)

    def run(self, canvas: Pixels) -> Floats:
        """The (4 + classes, candidates) output for one canvas."""
        predictions: Floats = self._session.run([OUTPUT_NAME], {INPUT_NAME: canvas[None]})[0][0]
        return predictions
