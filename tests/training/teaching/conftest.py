import cv2
import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from torch import nn

from inference.card import Card


def named(**parts):
    return nn.ModuleDict(parts)


def small_detr():
    """Torch's own layers under the names of the released file, narrower and shallower."""
    width = 32

    def block(inputs, inner, stride):
        layers = named(conv1=nn.Conv2d(inputs, inner, 1, bias=False), bn1=nn.BatchNorm2d(inner))
        layers.update({"conv2": nn.Conv2d(inner, inner, 3, stride, 1, bias=False), "bn2": nn.BatchNorm2d(inner)})
        layers.update({"conv3": nn.Conv2d(inner, 2 * inner, 1, bias=False), "bn3": nn.BatchNorm2d(2 * inner)})
        if inputs != 2 * inner:
            shortcut = nn.Conv2d(inputs, 2 * inner, 1, stride, bias=False)
            layers["downsample"] = nn.Sequential(shortcut, nn.BatchNorm2d(2 * inner))
        return layers

    def layer(*attentions):
        layers = named(fc1=nn.Linear(width, 48), fc2=nn.Linear(48, width), final_layer_norm=nn.LayerNorm(width))
        for name in attentions:
            layers[name] = named(**{f"{role}_proj": nn.Linear(width, width) for role in ("q", "k", "v", "out")})
            layers[f"{name}_layer_norm"] = nn.LayerNorm(width)
        return layers

    resnet = named(conv1=nn.Conv2d(3, 4, 7, 2, 3, bias=False), bn1=nn.BatchNorm2d(4))
    for stage in range(1, 5):
        inner = 2 << stage
        resnet[f"layer{stage}"] = nn.ModuleList([block(inner, inner, min(stage, 2)), block(2 * inner, inner, 1)])
    body = named(
        backbone=named(conv_encoder=named(model=resnet)),
        input_projection=nn.Conv2d(64, width, 1),
        query_position_embeddings=nn.Embedding(10, width),
        encoder=named(layers=nn.ModuleList(layer("self_attn") for _ in range(2))),
        decoder=named(
            layers=nn.ModuleList(layer("self_attn", "encoder_attn") for _ in range(2)), layernorm=nn.LayerNorm(width)
        ),
    )
    boxes = named(layers=nn.ModuleList([nn.Linear(width, width), nn.Linear(width, width), nn.Linear(width, 4)]))
    network = named(model=body, class_labels_classifier=nn.Linear(width, 92), bbox_predictor=boxes)
    for each in network.modules():
        if isinstance(each, nn.BatchNorm2d | nn.LayerNorm):
            for tensor in each.state_dict().values():
                if tensor.is_floating_point():
                    tensor.uniform_(0.3, 1.2)
    return network.eval().requires_grad_(False)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """An empty cache of the model hub, and no way to reach the hub. It holds for child processes too."""
    from huggingface_hub import constants

    folder = tmp_path / "hub"
    monkeypatch.setenv("HF_HUB_CACHE", str(folder))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(folder))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    return folder


@pytest.fixture
def detr(hub):
    """A small random DETR, lying in the cache where the teacher would. It calls most things dogs."""
    torch.manual_seed(0)
    network = small_detr()
    network.class_labels_classifier.bias[18] = 7
    repository = hub / "models--facebook--detr-resnet-50"
    for name in ("refs", f"snapshots/{'0' * 40}"):
        (repository / name).mkdir(parents=True)
    (repository / "refs" / "main").write_text("0" * 40)
    save_file(network.state_dict(), repository / "snapshots" / ("0" * 40) / "model.safetensors")
    return network


class RedSpotter:
    """Calls each red patch a person, if it is shown at least 40 px tall."""

    card = Card(("person",), "spotter", largest_object=480, confidence=0.5)

    def blank_canvas(self, width, height):
        return np.zeros((height, width, 3), np.uint8)

    def run(self, canvas):
        red = cv2.inRange(canvas, (140, 0, 0), (255, 90, 90))
        patches = [
            cv2.boundingRect(each) for each in cv2.findContours(red, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        ]
        rows = [(x + w / 2, y + h / 2, w, h, 0.9) for x, y, w, h in patches if h >= 40 and w >= 10]
        return np.array(rows, np.float32).reshape(-1, 5).T


@pytest.fixture
def spotter():
    from training.teaching.teacher import Teacher

    return Teacher(RedSpotter(), "spotter", {"person": ["person"]})
