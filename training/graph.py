"""Writes a network as an ONNX graph.

Torch's exporter takes seconds, needs another package and folds BatchNorm away. This takes a fraction of a second,
and keeps every tensor under its own name so that training can start from the file.
"""

import operator
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import DTypeLike
from onnx import TensorProto, helper
from torch import fx, nn

from inference.card import INPUT_NAME, OUTPUT_NAME
from training.blocks import Cbam, DropBlock
from training.network import ANCHORS_PER_HEAD, Network
from training.nodes import Graph

OPSET = 18
IR_VERSION = 9
PLAIN_LAYERS = {nn.ReLU: "Relu", nn.Mish: "Mish"}


def network_graph(network: Network) -> onnx.ModelProto:
    graph = Graph()
    planes = graph.add("Transpose", INPUT_NAME, perm=[0, 3, 1, 2])
    picture = graph.scaled(graph.add("Cast", planes, to=TensorProto.FLOAT), 1 / 255)
    levels = [
        _decoded(graph, network, level, _layer(graph, f"heads.{level}", network.heads[level], features))
        for level, features in enumerate(_body(graph, network.body, picture))
    ]
    graph.add("Concat", *levels, output=OUTPUT_NAME, axis=2)
    image = helper.make_tensor_value_info(INPUT_NAME, TensorProto.UINT8, ["batch", "height", "width", 3])
    output = helper.make_tensor_value_info(OUTPUT_NAME, TensorProto.FLOAT, ["batch", network.fields - 1, "candidates"])
    whole = helper.make_graph(graph.nodes, network.architecture, [image], [output], list(graph.tensors.values()))
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_model(whole, opset_imports=opsets, ir_version=IR_VERSION, producer_name="Farwatch")


class _Tracer(fx.Tracer):
    def is_leaf_module(self, m: nn.Module, module_qualified_name: str) -> bool:
        return isinstance(m, Cbam | DropBlock) or super().is_leaf_module(m, module_qualified_name)


def _body(graph: Graph, body: nn.Module, picture: str) -> list[str]:
    first, *steps, last = _Tracer().trace(body).nodes
    names = {first: picture}
    for step in steps:
        arguments: Any = fx.map_arg(step.args, names.__getitem__)
        if step.op == "call_module":
            names[step] = _layer(graph, f"body.{step.target}", body.get_submodule(step.target), *arguments)
        else:
            names[step] = _function(graph, step.target, arguments)
    return [names[level] for level in last.args[0]]


def _layer(graph: Graph, name: str, layer: nn.Module, value: str) -> str:
    def stored(field: str, dtype: DTypeLike = np.float32) -> str:
        return graph.constant(getattr(layer, field).detach().cpu().numpy(), dtype, f"{name}.{field}")

    match layer:
        case nn.Conv2d():
            kernel = graph.add("Cast", stored("weight", np.float16), to=TensorProto.FLOAT)
            bias = [] if layer.bias is None else [stored("bias")]
            return graph.add("Conv", value, kernel, *bias, strides=layer.stride, pads=layer.padding * 2)
        case nn.BatchNorm2d():  # Kept in float32: variances leave the range of float16, and they are few.
            statistics = map(stored, ["weight", "bias", "running_mean", "running_var"])
            return graph.add("BatchNormalization", value, *statistics, epsilon=layer.eps)
        case nn.LeakyReLU():
            return graph.add("LeakyRelu", value, alpha=layer.negative_slope)
        case nn.SiLU():
            return graph.add("Mul", value, graph.add("Sigmoid", value))
        case nn.MaxPool2d():
            kernel_shape, strides, pads = [layer.kernel_size] * 2, [layer.stride] * 2, [layer.padding] * 4
            return graph.add("MaxPool", value, kernel_shape=kernel_shape, strides=strides, pads=pads)
        case nn.Upsample():
            rounding = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            return graph.add("Resize", value, "", graph.constant([1, 1, 2, 2]), mode="nearest", **rounding)
        case Cbam():
            return _attention(graph, name, layer, value)
        case nn.Identity() | DropBlock():
            return value
    return graph.add(PLAIN_LAYERS[type(layer)], value)


def _attention(graph: Graph, name: str, cbam: Cbam, value: str) -> str:
    def through(source: str, *parts: str) -> str:
        for part in parts:
            source = _layer(graph, f"{name}.{part}", cbam.get_submodule(part), source)
        return source

    def gated(source: str, logits: str) -> str:
        return graph.add("Mul", source, graph.scaled(graph.add("Sigmoid", logits), 2))

    perceptron = [f"perceptron.{index}" for index in range(len(cbam.perceptron))]
    pooled = (through(graph.add(pool, value), *perceptron) for pool in ("GlobalAveragePool", "GlobalMaxPool"))
    value = gated(value, graph.add("Add", *pooled))
    summaries = (graph.add(reduction, value, graph.integers(1)) for reduction in ("ReduceMax", "ReduceMean"))
    return gated(value, through(graph.add("Concat", *summaries, axis=1), "spatial", "norm"))


def _function(graph: Graph, function: Any, arguments: Any) -> str:
    if function is torch.cat:
        return graph.add("Concat", *arguments[0], axis=arguments[1])
    if function is torch.narrow:
        value, _, start, length = arguments
        return graph.channels(value, start, start + length)
    return graph.add({operator.add: "Add"}[function], *arguments)


def _decoded(graph: Graph, network: Network, level: int, head: str) -> str:
    """Network.predict for one head, on tensors laid out as (batch, field, anchor, row, column)."""
    grid = graph.add("Shape", head, start=2)
    shape = graph.add("Concat", graph.integers(-1, ANCHORS_PER_HEAD, network.fields), grid, axis=0)
    logits = graph.add("Transpose", graph.add("Reshape", head, shape), perm=[0, 2, 1, 3, 4])
    outputs = graph.add("Sigmoid", logits)
    stride, reach = network.strides[level], network.centre_reach
    fields = []
    for field, spread in enumerate([(-1,), (-1, 1)]):
        count = graph.add("Cast", graph.add("Gather", grid, graph.constant(1 - field, np.int64)), to=TensorProto.FLOAT)
        counted = graph.add("Range", graph.constant(0), count, graph.constant(1))
        cells = graph.scaled(graph.add("Sub", counted, graph.constant((reach - 1) / 2)), stride)
        offsets = graph.scaled(graph.channels(outputs, field, field + 1), reach * stride)
        fields.append(graph.add("Add", offsets, graph.add("Reshape", cells, graph.integers(*spread))))
    anchors = np.array(network.head_anchors(level)).T[:, :, None, None]
    if network.darknet_boxes:
        limited = graph.add("Min", graph.channels(logits, 2, 4), graph.constant(8))
        fields.append(graph.scaled(graph.add("Exp", limited), anchors))
    else:
        sizes = graph.channels(outputs, 2, 4)
        fields.append(graph.scaled(graph.add("Mul", sizes, sizes), 4 * anchors))
    fields.append(graph.add("Mul", graph.channels(outputs, 4, 5), graph.channels(outputs, 5, network.fields)))
    return graph.add("Reshape", graph.add("Concat", *fields, axis=1), graph.integers(0, 0, -1))
