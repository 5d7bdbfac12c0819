import json
import subprocess
import sys

import onnx
import pytest

from core.errors import FileError
from inference.model import Model
from resources import DEMO_CLIP, STARTER_MODELS


def with_metadata(path, change):
    model = onnx.load(STARTER_MODELS["baseline"])
    model.metadata_props[0].value = change(json.loads(model.metadata_props[0].value))
    onnx.save(model, path)
    return path


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda card: json.dumps(card | {"format": 99}), "newer version"),
        (lambda card: json.dumps(card | {"classes": ["person"]}), "do not match"),
        (lambda card: json.dumps(card | {"largest_object": 0}), "damaged"),
        (lambda card: json.dumps(card | {"scale": 0}), "damaged"),
        (lambda card: "[", "damaged"),
    ],
)
def test_a_wrong_description_is_refused(tmp_path, change, cause):
    with pytest.raises(FileError, match=rf"m\.onnx.*{cause}"):
        Model(with_metadata(tmp_path / "m.onnx", change))


def test_detecting_loads_neither_torch_nor_qt(tmp_path):
    arguments = ["detect", str(DEMO_CLIP), "--every", "100", "--out", str(tmp_path / "found.jsonl")]
    script = f"""
import atexit, sys
atexit.register(lambda: print(sorted({{"onnxruntime", "torch", "PySide6"}} & set(sys.modules))))
from app.cli import main
main({arguments!r})"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "['onnxruntime']"
