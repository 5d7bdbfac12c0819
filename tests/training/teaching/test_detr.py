import math

import numpy as np
import pytest
import torch
from torch.nn import functional

from core.errors import FileError, UserError
from training.coco_classes import COCO_CLASSES
from training.teaching.detr import Detr
from training.teaching.hub import is_downloaded, teacher_weights


def attend(layer, name, tokens, query, key, value):
    parts = layer[name]
    attention = torch.nn.MultiheadAttention(32, 8).requires_grad_(False)
    attention.in_proj_weight.copy_(torch.cat([parts[f"{role}_proj"].weight for role in "qkv"]))
    attention.in_proj_bias.copy_(torch.cat([parts[f"{role}_proj"].bias for role in "qkv"]))
    attention.out_proj = parts.out_proj
    return layer[f"{name}_layer_norm"](tokens + attention(query, key, value)[0])


def reference(network, pixels):
    """The paper's forward pass through torch's own layers, with nothing folded."""
    body, resnet = network.model, network.model.backbone.conv_encoder.model
    x = torch.tensor((pixels / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)).float().permute(2, 0, 1)[None]
    x = functional.max_pool2d(resnet.bn1(resnet.conv1(x)).relu(), 3, 2, 1)
    for block in (*resnet.layer1, *resnet.layer2, *resnet.layer3, *resnet.layer4):
        y = block.bn3(block.conv3(block.bn2(block.conv2(block.bn1(block.conv1(x)).relu())).relu()))
        x = (y + (block.downsample(x) if "downsample" in block else x)).relu()
    rows, columns = x.shape[2:]
    memory = body.input_projection(x)[0].flatten(1).T
    places = torch.tensor(
        [
            [
                wave(math.tau * share / 10000 ** (k / 8))
                for share in shares
                for k in range(8)
                for wave in (math.sin, math.cos)
            ]
            for shares in (((row + 1) / rows, (column + 1) / columns) for row, column in np.ndindex(rows, columns))
        ]
    )
    for layer in body.encoder.layers:
        memory = attend(layer, "self_attn", memory, memory + places, memory + places, memory)
        memory = layer.final_layer_norm(memory + layer.fc2(layer.fc1(memory).relu()))
    queries = body.query_position_embeddings.weight
    x = torch.zeros_like(queries)
    for layer in body.decoder.layers:
        x = attend(layer, "self_attn", x, x + queries, x + queries, x)
        x = attend(layer, "encoder_attn", x, x + queries, memory + places, memory)
        x = layer.final_layer_norm(x + layer.fc2(layer.fc1(x).relu()))
    x = body.decoder.layernorm(x)
    first, second, third = network.bbox_predictor.layers
    return third(second(first(x).relu()).relu()).sigmoid().numpy(), network.class_labels_classifier(x).softmax(
        1
    ).numpy()


@pytest.mark.parametrize(("precision", "tolerance"), [(torch.float32, 1e-5), (torch.bfloat16, 0.02)])
def test_it_computes_what_torch_s_own_layers_do(detr, precision, tolerance):
    pixels = np.random.default_rng(0).integers(0, 256, (64, 96, 3), np.uint8)
    boxes, probabilities = reference(detr, pixels)

    predictions = Detr(teacher_weights(), precision).run(pixels)

    assert pytest.approx(boxes, abs=tolerance) == predictions[:4].T / (96, 64, 96, 64)
    for name, coco_id in {"person": 1, "stop sign": 13, "dog": 18, "toothbrush": 90}.items():
        assert predictions[4 + COCO_CLASSES.index(name)] == pytest.approx(probabilities[:, coco_id], rel=10 * tolerance)


def test_it_is_shown_no_padding_which_would_shift_its_boxes(detr):
    assert Detr(teacher_weights()).blank_canvas(801, 599).shape == (599, 801, 3)


def test_with_no_network_it_says_what_to_do_instead(hub):
    assert not is_downloaded()
    with pytest.raises(UserError, match=r"could not be downloaded.*--teacher"):
        teacher_weights()


def test_damaged_weights_are_named(detr):
    assert is_downloaded()
    teacher_weights().write_bytes(teacher_weights().read_bytes()[:-10])
    with pytest.raises(FileError, match=r"model\.safetensors: .* damaged"):
        Detr(teacher_weights())
