"""Compares imported ONNX models with Ultralytics' own predictions from the same networks.

    python -m benchmarks.imports PEER_PYTHON [FOLDER]

PEER_PYTHON is the interpreter of another environment that has ultralytics, onnx and onnxslim. It builds each network
from its YAML file with random weights, predicts with PyTorch, and exports. Exports already in FOLDER are used again.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

WIDTH, HEIGHT = 320, 256
CONFIDENCE, IOU = 0.25, 0.45
CASES = {
    "yolov5nu": ("yolov5n.yaml", {}),
    "yolov8n": ("yolov8n.yaml", {}),
    "yolov8n-dynamic": ("yolov8n.yaml", {"dynamic": True}),
    "yolov8n-nms": ("yolov8n.yaml", {"nms": True}),
    "yolov8n-batch2-opset12": ("yolov8n.yaml", {"batch": 2, "opset": 12}),
    "yolov8n-p6-dynamic": ("yolov8n-p6.yaml", {"dynamic": True}),
    "yolov10n": ("yolov10n.yaml", {"nms": False}),
    "yolo11n": ("yolo11n.yaml", {}),
    "yolo11n-half": ("yolo11n.yaml", {"half": True}),
    "yolo11n-seg": ("yolo11n-seg.yaml", {}),
    "yolo11n-pose": ("yolo11n-pose.yaml", {}),
    "yolo26n": ("yolo26n.yaml", {}),
    "yolo26n-no-nms": ("yolo26n.yaml", {"nms": False}),
    "yolo26n-no-nms-dynamic": ("yolo26n.yaml", {"nms": False, "dynamic": True}),
    "yolo26n-seg-no-nms": ("yolo26n-seg.yaml", {"nms": False}),
}


def export_all(folder):
    """Runs in the peer's environment."""
    import torch
    from ultralytics import YOLO

    pixels = np.load(folder / "picture.npy")
    for name, (description, options) in CASES.items():
        if (folder / f"{name}.json").exists():
            continue
        torch.manual_seed(0)
        peer = YOLO(description)
        enliven(peer.model, torch.tensor(pixels).permute(2, 0, 1)[None] / 255)
        peer.save(folder / f"{name}.pt")
        shared = {"imgsz": (HEIGHT, WIDTH), "conf": CONFIDENCE, "iou": IOU, "verbose": False}
        head = {"nms": False} if options.get("nms") is False else {}
        found = YOLO(folder / f"{name}.pt").predict(np.ascontiguousarray(pixels[..., ::-1]), **shared, **head)[0]
        YOLO(folder / f"{name}.pt").export(format="onnx", **shared, **options)
        (folder / f"{name}.json").write_text(json.dumps(found.boxes.data.tolist()))


def enliven(network, picture):
    """A new network finds nothing. With real statistics and wider last layers, it finds some dozens of boxes."""
    import torch

    with torch.no_grad():
        for name, layer in network.named_modules():
            if isinstance(layer, torch.nn.BatchNorm2d):
                layer.momentum = 1
                layer.weight.fill_(0.4)
            elif isinstance(layer, torch.nn.Conv2d) and layer.bias is not None and "cv3" in name:
                layer.weight.normal_(0, 4.5 / layer.in_channels**0.5)
                layer.bias.fill_(-5 if layer.out_channels == 1 else -10)
        network.train()(picture.repeat(2, 1, 1, 1))
        network.eval()


def compare(folder, name, pixels):
    """The peer's boxes, how many of them are among the import's, and the worst differences."""
    from core.boxes import clipped
    from inference.model import Model
    from training.importing import import_model

    imported = import_model(folder / f"{name}.onnx", folder / "imported.onnx")
    ours = Model(folder / "imported.onnx").run(pixels).T
    corners = clipped(np.hstack([ours[:, :2] - ours[:, 2:4] / 2, ours[:, :2] + ours[:, 2:4] / 2]), (WIDTH, HEIGHT))
    box_errors, score_errors = [], []
    for *box, score, label in json.loads((folder / f"{name}.json").read_text()):
        apart, unlike = np.abs(corners - box).max(axis=1), np.abs(ours[:, 4 + int(label)] - score)
        nearest = (apart + 50 * unlike).argmin()
        box_errors.append(apart[nearest])
        score_errors.append(unlike[nearest])
    matched = sum(box < 1 and score < 0.02 for box, score in zip(box_errors, score_errors, strict=True))
    kind = imported.card.provenance["imported_as"].removeprefix("ONNX, ")
    worst = f"{max(box_errors, default=0):.3f} | {max(score_errors, default=0):.4f}"
    print(f"| {name} | {kind} | {matched} of {len(box_errors)} | {worst} |", flush=True)
    return 0 < matched == len(box_errors)


def main(peer_python, folder):
    from footage.video import Video
    from resources import DEMO_CLIP

    folder.mkdir(parents=True, exist_ok=True)
    with Video(DEMO_CLIP) as video:
        pixels = np.ascontiguousarray(video.frame(50).rgb[:HEIGHT, :WIDTH])
    np.save(folder / "picture.npy", pixels)
    offline = {
        "YOLO_OFFLINE": "1",
        "YOLO_AUTOINSTALL": "0",
        "YOLO_CONFIG_DIR": str(folder),
        "ORT_DISABLE_TELEMETRY": "1",
    }
    command = [peer_python, "-P", str(Path(__file__).resolve()), "--export", str(folder)]
    subprocess.run(command, check=True, cwd=folder, env=os.environ | offline, stdout=sys.stderr)
    print("| Export | Read as | Boxes matched | Worst corner, px | Worst score |\n|-|-|-|-|-|")
    agreeing = [compare(folder, name, pixels) for name in CASES]
    return 0 if all(agreeing) else 1


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if sys.argv[1] == "--export":
        export_all(Path(sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            sys.exit(main(Path(sys.argv[1]).absolute(), Path(sys.argv[2] if sys.argv[2:] else scratch).resolve()))
