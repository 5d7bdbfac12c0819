"""A model that gives the same answers for every picture, and datasets to try it on: every figure can be worked out."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from core.images import save_image
from inference.card import INPUT_NAME, OUTPUT_NAME, Card

A, B, C, D = (10, 10, 30, 50), (60, 10, 70, 22), (100, 40, 140, 70), (10, 70, 40, 100)


def guesser(path, guesses, classes=("person", "car"), **card):
    """`guesses` are a class name, a box and a score each."""
    table = np.zeros((1, 4 + len(classes), len(guesses) + 1), np.float32)
    for at, (name, (x1, y1, x2, y2), score) in enumerate(guesses):
        table[0, :4, at] = (x1 + x2) / 2, (y1 + y2) / 2, x2 - x1, y2 - y1
        table[0, 4 + classes.index(name), at] = score
    graph = helper.make_graph(
        [helper.make_node("Constant", [], [OUTPUT_NAME], value=numpy_helper.from_array(table))],
        "guesser",
        [helper.make_tensor_value_info(INPUT_NAME, TensorProto.UINT8, [1, "height", "width", 3])],
        [helper.make_tensor_value_info(OUTPUT_NAME, TensorProto.FLOAT, table.shape)],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    helper.set_model_props(model, Card(tuple(classes), "guesser", **card).metadata())
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)
    return path


def labelled(folder, objects, count=1, seed=0):
    """Images that differ, with the same VOC labels: a class name, a box and any more XML for each object."""
    folder.mkdir(parents=True, exist_ok=True)
    xml = "".join(
        f"<object><name>{name}</name>{''.join(more)}<bndbox><xmin>{x1}</xmin><ymin>{y1}</ymin>"
        f"<xmax>{x2}</xmax><ymax>{y2}</ymax></bndbox></object>"
        for name, (x1, y1, x2, y2), *more in objects
    )
    for number in range(count):
        blocks = np.random.default_rng([seed, number]).integers(0, 255, (8, 10, 3), np.uint8)
        save_image(folder / f"{seed}-{number}.png", blocks.repeat(16, axis=0).repeat(16, axis=1))
        (folder / f"{seed}-{number}.xml").write_text(f"<annotation>{xml}</annotation>", encoding="utf-8")
    return folder
