"""The reference here is built by index from the published table, and shares no code with Farwatch's network."""

import struct

import numpy as np
import pytest
import torch
from torch.nn import functional

from core.errors import FileError
from training.importing import import_model
from training.model_file import load_network

ANCHORS = [(10, 14), (23, 27), (37, 58), (81, 82), (135, 169), (344, 319)]


def darknet(pixels, classes, masks, anchors=ANCHORS, version=(0, 2, 5)):
    """Makes up each layer's weights as it runs. Returns the file's bytes and the predictions."""
    torch.manual_seed(0)
    stored, out = [], {-1: torch.tensor(pixels).permute(2, 0, 1)[None] / 255}

    def conv(index, width, kernel, stride=1, on=None, linear=False):
        x = out[index - 1 if on is None else on]
        weight = (torch.randn(width, x.shape[1], kernel, kernel) / kernel / x.shape[1] ** 0.5).half().float()
        x = functional.conv2d(x, weight, None, stride, kernel // 2)
        shift, scale = torch.randn(width) * 0.3, torch.rand(width) * 0.4 + 0.4
        if linear:
            stored.extend([shift, weight])
            out[index] = x + shift[:, None, None]
        else:
            mean, variance = x.mean((0, 2, 3)), x.var((0, 2, 3))
            stored.extend([shift, scale, mean, variance, weight])
            out[index] = functional.leaky_relu(functional.batch_norm(x, mean, variance, scale, shift, eps=1e-5), 0.1)

    conv(0, 32, 3, 2), conv(1, 64, 3, 2)
    for n, width in ((2, 64), (10, 128), (18, 256)):
        conv(n, width, 3)
        out[n + 1] = out[n][:, width // 2 :]
        conv(n + 2, width // 2, 3), conv(n + 3, width // 2, 3)
        out[n + 4] = torch.cat([out[n + 3], out[n + 2]], 1)
        conv(n + 5, width, 1)
        out[n + 7] = functional.max_pool2d(torch.cat([out[n], out[n + 5]], 1), 2)
    conv(26, 512, 3), conv(27, 256, 1), conv(28, 512, 3), conv(29, 3 * (5 + classes), 1, linear=True)
    conv(32, 128, 1, on=27)
    out[34] = torch.cat([functional.interpolate(out[32], scale_factor=2), out[23]], 1)
    conv(35, 256, 3), conv(36, 3 * (5 + classes), 1, linear=True)

    rows = []
    for index, stride, mask in ((29, 32, masks[0]), (36, 16, masks[1])):
        logits = out[index][0].unflatten(0, (3, -1)).numpy()
        for anchor, row, column in np.ndindex(3, *logits.shape[2:]):
            raw = logits[anchor, :, row, column]
            sigmoid = 1 / (1 + np.exp(-raw))
            centre = (1.05 * sigmoid[:2] - 0.025 + (column, row)) * stride
            rows.append([*centre, *np.exp(raw[2:4]) * anchors[mask[anchor]], *sigmoid[4] * sigmoid[5:]])
    header = struct.pack("<3iq" if version[1] >= 2 else "<3ii", *version, 32_012_800)
    return header + b"".join(each.numpy().tobytes() for each in stored), rows


def config_text(classes=2, anchors="8,9, 12,30, 20,44,  50,50, 90,120, 200,210", scale=1.05, layers=19):
    head = "[convolutional]\nactivation=linear\n\n[yolo]\nmask = {}\n"
    head += f"anchors = {anchors}\nclasses={classes}\n#classes=80\nscale_x_y = {scale}\n"
    body = "[convolutional]\nbatch_normalize=1\nactivation=leaky\n" * layers
    return "[net]\n# Training\nbatch=64\n" + body + head.format("3,4,5") + head.format("1,2,3")


def test_the_released_file_becomes_a_trainable_v4_tiny(tmp_path, pixels, predicts):
    content, expected = darknet(pixels, 80, [(3, 4, 5), (1, 2, 3)])
    assert len(content) == 24_251_276
    (tmp_path / "yolov4-tiny.weights").write_bytes(content)

    imported = import_model(tmp_path / "yolov4-tiny.weights", tmp_path / "model.onnx")

    assert imported.card.classes[:3] == ("person", "bicycle", "car")
    predicts(tmp_path / "model.onnx", expected, tolerance=0.002)
    assert load_network(tmp_path / "model.onnx")[0].architecture == "v4-tiny"


def test_a_custom_model_with_an_old_header_says_what_it_assumes(tmp_path, pixels, predicts):
    content, expected = darknet(pixels, 1, [(3, 4, 5), (0, 1, 2)], version=(0, 1, 0))
    (tmp_path / "a.weights").write_bytes(content)

    notes = " ".join(import_model(tmp_path / "a.weights", tmp_path / "model.onnx").notes)

    assert "--config" in notes and "--names" in notes
    predicts(tmp_path / "model.onnx", expected, tolerance=0.002)


def test_anchors_and_names_are_found_beside_the_weights(tmp_path, pixels, predicts):
    anchors = [(8, 9), (12, 30), (20, 44), (50, 50), (90, 120), (200, 210)]
    content, expected = darknet(pixels, 2, [(3, 4, 5), (1, 2, 3)], anchors)
    (tmp_path / "yard_best.weights").write_bytes(content)
    (tmp_path / "yard.cfg").write_text(config_text(), "utf-8-sig", newline="\r\n")
    (tmp_path / "coco.names").write_text("a\nb\nc\n")
    (tmp_path / "obj.names").write_text("fox\nfox\n")

    assert import_model(tmp_path / "yard_best.weights", tmp_path / "model.onnx").card.classes == ("fox", "fox 1")
    predicts(tmp_path / "model.onnx", expected, tolerance=0.002)


def test_what_does_not_fit_is_refused(tmp_path, pixels):
    content, _ = darknet(pixels, 2, [(3, 4, 5), (1, 2, 3)])
    source, other, target = tmp_path / "a.weights", tmp_path / "other.txt", tmp_path / "model.onnx"
    for length in (7, 1000, len(content) - 4, len(content) - 1):
        source.write_bytes(content[:length])
        with pytest.raises(FileError, match="cut short"):
            import_model(source, target)
    source.write_bytes(content)
    for text, cause in [
        (config_text(classes=3), "it has 3 classes, but a.weights has 2"),
        (config_text(scale=1.2), "scale_x_y"),
        (config_text(anchors="1,2,3"), "as numbers"),
        (config_text(layers=11), "does not describe YOLOv4-tiny"),
    ]:
        other.write_text(text)
        with pytest.raises(FileError, match=cause):
            import_model(source, target, config=other)
    other.write_text("one name")
    with pytest.raises(FileError, match="has 1 names, but"):
        import_model(source, target, names=other)
    assert not target.exists()
