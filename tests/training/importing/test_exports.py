"""Each export here is a graph of a few nodes with the inputs, outputs and metadata of a real one."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from core.errors import FileError
from core.picture import Still
from inference.model import Model
from inference.settings import Settings
from inference.stills import detect_still
from resources import STARTER_MODELS
from training.importing import import_model

CELLS = 20 * 12 + 10 * 6 + 5 * 3  # Of a 160x96 input.
NAMES = {"names": "{0: 'person', 1: \"worker's van\"}"}


def export(path, *outputs, shape=(1, 3, 96, 160), metadata=None, opset=12, element=np.float32, more=(), name="images"):
    """A model that gives `outputs`, whatever it is shown."""
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(element))
    stored = [numpy_helper.from_array(np.asarray(each, element), f"stored{n}") for n, each in enumerate(outputs)]
    nodes = [helper.make_node("Identity", [f"stored{n}"], [f"output{n}"]) for n in range(len(outputs))]
    return write(path, [*more, helper.make_node("Identity", [name], ["unused"]), *nodes], stored, shape, kind,
                 len(outputs), metadata, opset, name)  # fmt: skip


def write(path, nodes, stored, shape, kind=TensorProto.FLOAT, outputs=1, metadata=None, opset=12, name="images"):
    results = [helper.make_tensor_value_info(f"output{n}", kind, None) for n in range(outputs)]
    graph = helper.make_graph(nodes, "export", [helper.make_tensor_value_info(name, kind, shape)], results, stored)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=8)
    helper.set_model_props(model, metadata or {})
    onnx.save(model, path)
    return path


def constant(name, values, element=np.float32):
    return helper.make_node("Constant", [], [name], value=numpy_helper.from_array(np.asarray(values, element)))


def random(*shape):
    return np.random.default_rng(1).random(shape, np.float32)


@pytest.fixture
def source(tmp_path):
    return tmp_path / "export.onnx"


@pytest.fixture
def target(tmp_path):
    return tmp_path / "library" / "imported.onnx"


@pytest.mark.parametrize(("opset", "element", "batch"), [(11, np.float32, 1), (17, np.float16, 1), (22, np.float32, 2)])
def test_yolov8(source, target, predicts, opset, element, batch):
    output = random(batch, 6, CELLS)
    export(source, output, shape=(batch, 3, 96, 160), metadata=NAMES, opset=opset, element=element, name="image")
    card = import_model(source, target).card
    assert (card.classes, card.input_size) == (("person", "worker's van"), (160, 96))
    predicts(target, output[0].T)


def test_masks_are_left_out(source, target, predicts):
    output = random(1, 6 + 32, CELLS)
    import_model(export(source, output, random(1, 32, 24, 40), metadata=NAMES | {"task": "segment"}), target)
    predicts(target, output[0, :6].T)


def test_yolov5_multiplies_its_scores_and_ignores_raw_heads(source, target, predicts):
    rows = random(3 * CELLS, 7)
    import_model(export(source, random(1, 3, 12, 20, 7), rows[None], metadata={"names": "['a', 'b']"}), target)
    predicts(target, np.hstack([rows[:, :4], rows[:, 4:5] * rows[:, 5:]]))


def test_six_columns_of_one_class_are_not_finished_boxes(source, target, predicts):
    rows = random(3 * CELLS, 6)
    assert import_model(export(source, rows[None]), target).card.classes == ("class0",)
    predicts(target, rows[:, :5])


def test_yolo26_gives_its_boxes_through_the_whole_pipeline(source, target, pixels):
    rows = np.zeros((1, 300, 6))
    rows[0, :2] = [[10, 20, 30, 60, 0.9, 1], [50, 10, 70, 40, 0.8, 0]]
    import_model(export(source, rows, shape=(1, 3, 96, 96), metadata=NAMES), target)
    found = detect_still(Model(target), Still(pixels[:, :96]), Settings())
    assert np.allclose(np.column_stack([found.boxes, found.scores, found.classes]), rows[0, :2])


@pytest.mark.parametrize("count", [0, 1])
def test_yolov7_with_nms_puts_class_before_score(source, target, predicts, count):
    more = [
        constant("boxes", np.zeros((1, 1, 4))),
        constant("scores", np.zeros((1, 1, 1))),
        helper.make_node("NonMaxSuppression", ["boxes", "scores"], ["kept"]),
        helper.make_node("Conv", ["images", "stored1"], ["head"]),
    ]
    rows = np.array([[0, 10, 20, 30, 60, 2, 0.75]])[:count]
    import_model(export(source, rows, np.zeros((3 * (5 + 3), 3, 1, 1)), more=more), target)
    predicts(target, [[20, 40, 20, 40, 0, 0, 0.75], [0] * 7][1 - count :])


def test_yolov7_without_its_grid_needs_anchors(source, target, tmp_path):
    heads = [np.full((1, 3, 96 // stride, 160 // stride, 7), -20.0) for stride in (8, 16, 32)]
    heads[1][0, 2, 3, 7] = [0, np.log(3), 0, np.log(3), 0, -20, 20]
    export(source, *heads)
    with pytest.raises(FileError, match="--grid"):
        import_model(source, target)
    (tmp_path / "net.yaml").write_text("anchors:\n - [1,1, 2,2, 3,3]  # P3\n - [4,4, 5,5, 30,40]\n - [7,7, 8,8, 9,9]")

    import_model(source, target, config=tmp_path / "net.yaml")

    predictions = Model(target).run(np.zeros((96, 160, 3), np.uint8))
    assert predictions[:, predictions[5].argmax()] == pytest.approx([120, 64, 30, 90, 0, 0.5], abs=1e-3)


@pytest.mark.parametrize("channels", [1, 3])
def test_an_export_of_any_size_is_shown_rgb_from_0_to_1(source, target, channels):
    """Its fields are each cell's mean colours, twice over."""
    nodes = [constant("flat", [0, 0, -1], np.int64)]
    for stride in (8, 16, 32):
        nodes += [
            helper.make_node(
                "AveragePool", ["images"], [f"p{stride}"], kernel_shape=[stride] * 2, strides=[stride] * 2
            ),
            helper.make_node("Reshape", [f"p{stride}", "flat"], [f"r{stride}"]),
        ]
    nodes.append(helper.make_node("Concat", ["r8", "r16", "r32"], ["cells"], axis=2))
    nodes.append(helper.make_node("Concat", ["cells"] * (6 // channels), ["output0"], axis=1))

    card = import_model(write(source, nodes, [], ["batch", channels, "height", "width"]), target).card

    assert card.input_size is None
    predictions = Model(target).run(np.full((32, 160, 3), (255, 51, 0), np.uint8))
    assert predictions[:3, 0] == pytest.approx([1, 0.2, 0] if channels == 3 else [0.4164] * 3, abs=1e-3)
    assert predictions[:, -1] == pytest.approx(114 / 255, abs=1e-3)


@pytest.mark.parametrize(
    ("outputs", "options", "cause"),
    [
        ([(1, CELLS, 85)], {}, r"outputs \(1×315×85\) are not laid out"),
        ([(1, 7)], {}, "not laid out"),
        ([(1, 300, 6)], {}, "--names"),
        ([(1, 300, 6)], {"metadata": {"names": "__import__('os')"}}, "--names"),
        ([(1, 7, CELLS)], {"metadata": {"task": "obb"}}, "upright boxes"),
        ([(1, 6, CELLS)], {"shape": (1, 96, 160, 3)}, "channels first"),
        ([(1, 6, CELLS)], {"shape": (1, 3, 9000, 9000)}, "over the limit"),
        ([(1, 6, CELLS)], {"opset": 9}, "opset"),
        ([(1, 6, CELLS)], {"more": [helper.make_node("EfficientNMS_TRT", ["images"], ["a"])]}, "TensorRT"),
        ([(1, 300, 6)], {"more": [helper.make_node("GridSample", ["images"], ["a"])]}, "RT-DETR"),
        ([(1, 6, CELLS)], {"more": [helper.make_node("Unheard", ["images"], ["a"])]}, "cannot load it"),
    ],
)
def test_other_models_are_refused(source, target, outputs, options, cause):
    with pytest.raises(FileError, match=cause):
        import_model(export(source, *map(np.zeros, outputs), **options), target)
    assert not list(target.parent.iterdir())


@pytest.mark.parametrize(("name", "cause"), [("a.onnx", "not an ONNX model"), ("a.engine", "cannot be imported")])
def test_other_files_are_refused(tmp_path, target, name, cause):
    (tmp_path / name).write_text("version https://git-lfs.github.com/spec/v1\n")
    with pytest.raises(FileError, match=cause):
        import_model(tmp_path / name, target)


def test_weights_in_a_second_file_are_taken_in(source, target, predicts):
    output = random(1, 6, CELLS)
    onnx.save(onnx.load(export(source, output)), source, save_as_external_data=True, location="export.data")
    import_model(source, target)
    source.with_suffix(".data").unlink()
    predicts(target, output[0].T)
    with pytest.raises(FileError, match="second file"):
        import_model(source, target)


def test_a_farwatch_model_is_copied(target):
    import_model(STARTER_MODELS["baseline"], target)
    assert target.read_bytes() == STARTER_MODELS["baseline"].read_bytes()


def test_onnx_needs_no_torch(source, target):
    script = """if True:
        import sys, pathlib, training.importing
        training.importing.import_model(*map(pathlib.Path, sys.argv[1:]))
        sys.exit("torch" in sys.modules)"""
    subprocess.run([sys.executable, "-c", script, export(source, random(1, 6, CELLS)), target], check=True)
