"""Builds ONNX graphs node by node. Free of torch."""

from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import TensorProto, helper, numpy_helper


class Graph:
    """Collects nodes; values are passed around by name."""

    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix
        self.nodes: list[onnx.NodeProto] = []
        self.tensors: dict[str, TensorProto] = {}

    def add(self, kind: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{self.prefix}{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: ArrayLike, dtype: DTypeLike = np.float32, name: str = "") -> str:
        name = name or f"{self.prefix}constant_{len(self.tensors)}"
        self.tensors[name] = numpy_helper.from_array(np.asarray(value, dtype), name)
        return name

    def integers(self, *values: int) -> str:
        return self.constant(values, np.int64)

    def channels(self, value: str, start: int, stop: int) -> str:
        return self.add("Slice", value, self.integers(start), self.integers(stop), self.integers(1))

    def scaled(self, value: str, factor: ArrayLike) -> str:
        return self.add("Mul", value, self.constant(factor))
