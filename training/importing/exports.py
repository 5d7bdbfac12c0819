"""ONNX exports of the YOLO family are wrapped: nodes before and after give them Farwatch's input and output."""

import ast
import shutil
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper

from converters.classfiles import names_in
from core.boxes import Size
from inference.card import INPUT_NAME, METADATA_KEY, OUTPUT_NAME, PADDING_GREY, SIZE_STEP, Card
from inference.model import FATAL_ERRORS_ONLY
from training.coco_classes import COCO_CLASSES
from training.importing.configs import Anchors, read_yaml_anchors
from training.importing.job import USUAL_CONFIDENCE, ImportJob
from training.importing.layouts import FinishedRows, Layout, RawHeads, Shapes, recognise
from training.nodes import Graph

NETWORK = "onnx"
OLDEST_OPSET = 11
USUAL_SIDE, LARGEST_SIDE = 640, 4096
LARGEST_BATCH = 64
FLOATS = (TensorProto.FLOAT, TensorProto.FLOAT16)
LEAST_SIDE = 128  # Gives the 300 candidates from which an export without NMS picks.
GREY_WEIGHTS = (0.299, 0.587, 0.114)
V7_ANCHORS = ((12, 16), (19, 36), (40, 28), (36, 75), (76, 55), (72, 146), (142, 110), (192, 243), (459, 401))
LAYOUTS_KNOWN = "YOLOv5, v7, v8, v10, 11 and 26"


@dataclass(frozen=True)
class _Input:
    name: str
    element: int
    batch: int
    channels: int
    size: Size | None  # None if any size will do.
    step: int  # Then the sides must be multiples of this.


def convert(job: ImportJob, target: Path) -> None:
    model = _load(job)
    metadata = {entry.key: entry.value for entry in model.metadata_props}
    if METADATA_KEY in metadata:
        shutil.copyfile(job.source, target)
        return
    _require_plain_detector(job, model, metadata)
    if {INPUT_NAME, OUTPUT_NAME} & {name for node in model.graph.node for name in (*node.input, *node.output)}:
        onnx.compose.add_prefix(model, "export/", rename_functions=False, inplace=True)

    picture, probed, shapes = _probe(job, model, _input(job, model, metadata), _usual_size(metadata))
    # Masks or keypoints follow the scores. YOLOv5 names no task, but gives its masks' prototypes as a second output.
    extras = metadata.get("task") in ("segment", "pose") or [len(shape) for shape in shapes.values()] == [3, 4]
    layout = _layout(job, model, shapes, probed, extras)
    classes = _classes(job, None if extras else layout.classes, metadata)
    if picture.batch > 1:
        job.note(f"it was exported for {picture.batch} pictures at once; with batch=1 it would be that much faster")
    provenance = job.provenance(f"ONNX, {layout.description}")
    provenance |= {key: metadata[key][:300] for key in ("description", "author", "license") if key in metadata}
    card = Card(classes, NETWORK, input_size=picture.size, confidence=USUAL_CONFIDENCE, provenance=provenance)
    _wrap(model, picture, layout, len(classes))
    helper.set_model_props(model, card.metadata())
    target.write_bytes(model.SerializeToString())


def _load(job: ImportJob) -> onnx.ModelProto:
    try:
        model = onnx.load(job.source, "protobuf", load_external_data=False)
    except Exception as error:  # protobuf's errors differ with its build.
        raise job.refusal("this is not an ONNX model, or it is damaged") from error
    if not model.graph.node:
        raise job.refusal("this is not an ONNX model, or it is damaged")
    try:
        onnx.load_external_data_for_model(model, str(job.source.parent))  # It refuses paths that leave the folder.
    except (onnx.checker.ValidationError, OSError, ValueError) as error:
        raise job.refusal("its weights are in a second file, which must lie beside it") from error
    return model


def _require_plain_detector(job: ImportJob, model: onnx.ModelProto, metadata: dict[str, str]) -> None:
    kinds = {node.op_type for node in model.graph.node}
    if (task := metadata.get("task", "detect")) not in ("detect", "segment", "pose"):
        raise job.refusal(f"this model does not give upright boxes: its task is {task[:40]!r}")
    if any(kind.endswith("_TRT") for kind in kinds):
        raise job.refusal("this export is for TensorRT; export it again with --max-wh 640, or without --end2end")
    if "GridSample" in kinds:  # Its outputs have YOLO26's shape, and another meaning.
        raise job.refusal(f"this is a transformer such as RT-DETR; only {LAYOUTS_KNOWN} can be imported")
    if not any(each.domain in ("", "ai.onnx") and each.version >= OLDEST_OPSET for each in model.opset_import):
        raise job.refusal(f"its opset is too old; export it again with opset {OLDEST_OPSET} or later")


def _input(job: ImportJob, model: onnx.ModelProto, metadata: dict[str, str]) -> _Input:
    stored = {tensor.name for tensor in model.graph.initializer}
    inputs = [each for each in model.graph.input if each.name not in stored]
    if len(inputs) == 1:
        tensor = inputs[0].type.tensor_type
        match [max(0, axis.dim_value) for axis in tensor.shape.dim]:
            case [batch, 1 | 3 as channels, height, width] if tensor.elem_type in FLOATS:
                if max(width, height) > LARGEST_SIDE or batch > LARGEST_BATCH:
                    raise job.refusal(f"its input is over the limit: {LARGEST_SIDE} px a side, batch {LARGEST_BATCH}")
                size = (width or height, height or width) if width or height else None
                step = 64 if metadata.get("stride") == "64" else SIZE_STEP
                return _Input(inputs[0].name, tensor.elem_type, batch or 1, channels, size, step)
    raise job.refusal(f"it does not take one picture as floats, channels first, as {LAYOUTS_KNOWN} do")


def _probe(job: ImportJob, model: onnx.ModelProto, picture: _Input, usual: Size) -> tuple[_Input, Size, Shapes]:
    """Run it, since exports often declare no shapes, and some that claim to take any size take only one."""
    import onnxruntime  # Not before the inference package, which turns its telemetry off.

    options = onnxruntime.SessionOptions()
    options.log_severity_level = FATAL_ERRORS_ONLY
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    except Exception as error:  # onnxruntime's errors share no other base.
        raise job.refusal(f"onnxruntime cannot load it ({' '.join(str(error).split()):.200})") from error
    names = [output.name for output in session.get_outputs()]
    element = helper.tensor_dtype_to_np_dtype(picture.element)
    for size in [picture.size] if picture.size else [None, usual]:
        width, height = size or (7 * picture.step, 5 * picture.step)
        with suppress(Exception):
            outputs = session.run(
                names, {picture.name: np.zeros((picture.batch, picture.channels, height, width), element)}
            )
            return replace(picture, size=size), (width, height), dict(zip(names, map(np.shape, outputs), strict=True))
    raise job.refusal(f"it fails on a blank picture of {width}×{height}; export it again, with a fixed size")


def _layout(job: ImportJob, model: onnx.ModelProto, shapes: Shapes, size: Size, extras: bool) -> Layout:
    layout = recognise(shapes, size, extras)
    suppresses = any(node.op_type == "NonMaxSuppression" for node in model.graph.node)
    if layout is None or (isinstance(layout, FinishedRows) and not suppresses):
        shown = ", ".join("×".join(map(str, shape)) for shape in list(shapes.values())[:4])
        raise job.refusal(f"its outputs ({shown}) are not laid out as those of {LAYOUTS_KNOWN} are")
    if isinstance(layout, FinishedRows):
        layout.classes = _classes_of_last_head(model)
    elif isinstance(layout, RawHeads):
        layout.anchors = _anchors(job, layout)
    return layout


def _classes(job: ImportJob, count: int | None, metadata: dict[str, str]) -> tuple[str, ...]:
    names = _literal(metadata, "names")
    names = list(names.values()) if isinstance(names, dict) else names
    own = [str(name) for name in names] if isinstance(names, list) else []
    count = count or len(own) or (len(names_in(job.names)) if job.names else 0)
    if not count:
        raise job.refusal("it does not say what its classes are; give their names with --names")
    return job.classes(count, own)


def _classes_of_last_head(model: onnx.ModelProto) -> int | None:
    shapes = {tensor.name: tensor.dims for tensor in model.graph.initializer}
    kernels = [shapes.get(node.input[1]) for node in model.graph.node if node.op_type == "Conv"]
    fields, left_over = divmod(kernels[-1][0], 3) if kernels and kernels[-1] else (0, 0)
    return fields - 5 if fields > 5 and not left_over else None


def _anchors(job: ImportJob, layout: RawHeads) -> Anchors:
    if job.config:
        anchors = read_yaml_anchors(job.config)
        if len(anchors) != 3 * len(layout.strides):
            raise job.refusal(f"it needs {3 * len(layout.strides)} anchors, but {job.config.name} has {len(anchors)}")
        return anchors
    if layout.classes == len(COCO_CLASSES) and list(layout.strides.values()) == [8, 16, 32]:
        job.note("it holds no anchors, so those of the released YOLOv7 weights are used; --config gives others")
        return V7_ANCHORS
    raise job.refusal("it holds no anchors: export it again with --grid, or give them in a YAML file with --config")


def _literal(metadata: dict[str, str], key: str) -> Any:
    """Ultralytics writes its metadata as Python literals."""
    try:
        return ast.literal_eval(metadata.get(key, "None"))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


def _usual_size(metadata: dict[str, str]) -> Size:
    match _literal(metadata, "imgsz"):
        case [int(height), int(width)] if min(width, height) > 0 and max(width, height) <= LARGEST_SIDE:
            return width, height
    return USUAL_SIDE, USUAL_SIDE


def _wrap(model: onnx.ModelProto, picture: _Input, layout: Layout, classes: int) -> None:
    before, after = Graph("farwatch/before/"), Graph("farwatch/after/")
    planes = before.add("Cast", before.add("Transpose", INPUT_NAME, perm=[0, 3, 1, 2]), to=TensorProto.FLOAT)
    if picture.size is None:
        planes = _padded(before, planes, picture.step)
    planes = before.scaled(planes, 1 / 255)
    if picture.channels == 1:
        planes = before.add("Conv", planes, before.constant(np.reshape(GREY_WEIGHTS, (1, 3, 1, 1))))
    if picture.batch > 1:
        planes = before.add("Tile", planes, before.integers(picture.batch, 1, 1, 1))
    before.add("Cast", planes, to=picture.element, output=picture.name)
    after.add("Reshape", layout.rewrite(after, classes), after.integers(1, 4 + classes, -1), output=OUTPUT_NAME)

    graph = model.graph
    nodes = [*before.nodes, *graph.node, *after.nodes]
    for part in ("node", "input", "output", "value_info"):
        graph.ClearField(part)
    graph.node.extend(nodes)
    graph.initializer.extend([*before.tensors.values(), *after.tensors.values()])
    sides: list[int | str] = list(picture.size[::-1]) if picture.size else ["height", "width"]
    graph.input.append(helper.make_tensor_value_info(INPUT_NAME, TensorProto.UINT8, [1, *sides, 3]))
    graph.output.append(helper.make_tensor_value_info(OUTPUT_NAME, TensorProto.FLOAT, [1, 4 + classes, "candidates"]))
    model.ir_version = max(model.ir_version, 4)  # Before that, every stored tensor had to be an input too.


def _padded(graph: Graph, planes: str, step: int) -> str:
    """Grey below and to the right, up to a size that the export takes."""
    shape = graph.add("Cast", graph.add("Shape", planes), to=TensorProto.FLOAT)
    steps = np.array([1, 1, step, step])
    rounded = graph.scaled(graph.add("Ceil", graph.scaled(shape, 1 / steps)), steps)
    wanted = graph.add("Max", rounded, graph.constant([1, 1, LEAST_SIDE, LEAST_SIDE]))
    ends = graph.add("Cast", graph.add("Sub", wanted, shape), to=TensorProto.INT64)
    return graph.add(
        "Pad", planes, graph.add("Concat", graph.integers(0, 0, 0, 0), ends, axis=0), graph.constant(PADDING_GREY)
    )
