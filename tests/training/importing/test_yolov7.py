"""The reference here is built by index from the published table, and shares no code with Farwatch's network."""

import copy
import pickle
import sys
import types
import zipfile

import numpy as np
import pytest
import torch
from torch import nn

from core.errors import FileError
from training.growth import inherit, inherited_anchors
from training.importing import import_model
from training.model_file import load_network
from training.network import Network
from training.recipe import Architecture

ANCHORS = [[12, 16, 19, 36, 40, 28], [36, 75, 76, 55, 72, 146], [142, 110, 192, 243, 459, 401]]


class Conv(nn.Module):
    def __init__(self, inputs, outputs, kernel, stride):
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
        self.bn = nn.BatchNorm2d(outputs, eps=1e-3, momentum=1)
        self.act = nn.LeakyReLU(0.1)
        nn.init.uniform_(self.bn.weight, 0.3, 0.6)
        nn.init.normal_(self.bn.bias, 0.3, 0.3)

    def forward(self, x):
        return self.act(self.bn(self.conv(x)) if hasattr(self, "bn") else self.conv(x))


class Concat(nn.Module):
    def forward(self, *parts):
        return torch.cat(parts, 1)


class Implicit(nn.Module):
    def __init__(self, channels, mean):
        super().__init__()
        self.implicit = nn.Parameter(torch.randn(1, channels, 1, 1) * 0.3 + mean)


class Detect(nn.Module):
    def __init__(self, classes, implicit):
        super().__init__()
        outputs, widths = 3 * (5 + classes), (128, 256, 512)
        grid = torch.tensor(ANCHORS).float().view(3, 3, 2)
        self.register_buffer("anchors", grid / torch.tensor([8, 16, 32]).view(3, 1, 1))
        self.register_buffer("anchor_grid", grid.view(3, 1, 3, 1, 1, 2))
        self.m = nn.ModuleList(nn.Conv2d(width, outputs, 1) for width in widths)
        if implicit:
            self.ia = nn.ModuleList(Implicit(width, 0) for width in widths)
            self.im = nn.ModuleList(Implicit(outputs, 1) for _ in widths)

    def forward(self, *levels):
        rows = []
        for k, x in enumerate(levels):
            x = self.im[k].implicit * self.m[k](x + self.ia[k].implicit) if hasattr(self, "ia") else self.m[k](x)
            y = x[0].unflatten(0, (3, -1)).sigmoid().detach().numpy()
            for anchor, row, column in np.ndindex(3, *x.shape[2:]):
                tx, ty, tw, th, objectness, *classes = y[anchor, :, row, column]
                width, height = ANCHORS[k][2 * anchor : 2 * anchor + 2]
                centre = [(2 * tx - 0.5 + column) * (8 << k), (2 * ty - 0.5 + row) * (8 << k)]
                scores = [objectness] if len(classes) == 1 else [objectness * each for each in classes]
                rows.append([*centre, (2 * tw) ** 2 * width, (2 * th) ** 2 * height, *scores])
        return rows


class Model(nn.Module):
    def __init__(self, names, implicit=False):
        super().__init__()
        self.names, self.model, self.sources, widths = names, nn.Sequential(), [], {-1: 3}

        def add(layer, *sources, width=None):
            index = len(self.model)
            self.sources.append(sources or (index - 1,))
            widths[index] = width or sum(widths[each] for each in self.sources[-1])
            self.model.append(layer)
            return index

        def conv(width, kernel=1, stride=1, on=None):
            on = len(self.model) - 1 if on is None else on
            return add(Conv(widths[on], width, kernel, stride), on, width=width)

        def elan(width):
            n = conv(width)
            conv(width, on=n - 1), conv(width, 3), conv(width, 3)
            add(Concat(), n + 3, n + 2, n + 1, n), conv(2 * width)

        conv(32, 3, 2), conv(64, 3, 2), elan(32)
        for width in (64, 128, 256):
            add(nn.MaxPool2d(2)), elan(width)
        conv(256), conv(256, on=28)
        for side in (5, 9, 13):
            add(nn.MaxPool2d(side, 1, side // 2), 30)
        add(Concat(), 33, 32, 31, 30), conv(256), add(Concat(), 35, 29), conv(256)
        conv(128), add(nn.Upsample(scale_factor=2)), conv(128, on=21), add(Concat(), 40, 39), elan(64)
        conv(64), add(nn.Upsample(scale_factor=2)), conv(64, on=14), add(Concat(), 50, 49), elan(32)
        conv(128, 3, 2), add(Concat(), 58, 47), elan(64)
        conv(256, 3, 2), add(Concat(), 66, 37), elan(128)
        conv(128, 3, on=57), conv(256, 3, on=65), conv(512, 3, on=73)
        assert add(Detect(len(names), implicit), 74, 75, 76) == 77

    def forward(self, pixels):
        outputs = {-1: torch.tensor(pixels).permute(2, 0, 1)[None] / 255}
        for index, (layer, sources) in enumerate(zip(self.model, self.sources, strict=True)):
            outputs[index] = layer(*(outputs[each] for each in sources))
        return outputs[77]


@pytest.fixture(autouse=True)
def single_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    with torch.no_grad():
        yield
    torch.set_num_threads(threads)


def settled(model, pixels):
    """With the statistics of a real input, so that every layer matters, and in half precision as released."""
    model.train()(pixels)
    return model.eval().half().float()


def save(content, path):
    """Under YOLOv7's module names, which are gone again by the time the file is read."""
    module = types.ModuleType("models.yolo")
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "models", module)
        patch.setitem(sys.modules, "models.yolo", module)
        for each in (Conv, Concat, Implicit, Detect, Model):
            patch.setattr(each, "__module__", "models.yolo")
            setattr(module, each.__name__, each)
        torch.save(content, path)
    return path


def test_the_released_file_becomes_a_baseline_that_grows_into_improved(tmp_path, pixels, predicts):
    reference = settled(Model([f"thing {number}" for number in range(80)]), pixels)
    assert sum(each.numel() for each in reference.parameters()) == 6_227_101
    source = save({"model": copy.deepcopy(reference).half(), "optimizer": None, "epoch": -1}, tmp_path / "tiny.pt")

    imported = import_model(source, tmp_path / "model.onnx")

    assert (imported.card.network, imported.card.classes[79], imported.notes) == ("baseline", "thing 79", [])
    predicts(tmp_path / "model.onnx", reference(pixels))
    parent, card = load_network(tmp_path / "model.onnx")
    grown = Network(Architecture.IMPROVED, card.classes, inherited_anchors(parent, Architecture.IMPROVED.strides))
    inherit(grown, parent)
    before, after = (each.eval().predict(torch.tensor(pixels)[None]) for each in (parent, grown))
    assert torch.allclose(after[..., -before.shape[2] :], before, atol=1e-3)


def test_a_training_checkpoint_gives_its_averaged_weights(tmp_path, pixels, predicts):
    latest, averaged = (settled(Model({0: "person", 1: "货车"}, implicit=True), pixels) for _ in range(2))
    content = {"model": latest, "ema": averaged, "best_fitness": np.array([0.4]), "seen": {1, 2}, "at": tmp_path}

    imported = import_model(save(content, tmp_path / "BEST.PT"), tmp_path / "model.onnx")

    assert imported.card.classes == ("person", "货车")
    predicts(tmp_path / "model.onnx", averaged(pixels))


def test_one_class_scores_by_objectness_with_the_file_s_activation_and_eps(tmp_path, pixels, predicts):
    reference = Model(["person"])
    for layer in reference.model:
        if isinstance(layer, Conv):
            layer.act, layer.bn.eps = nn.SiLU(), 1e-5
    import_model(save({"model": settled(reference, pixels)}, tmp_path / "a.pt"), tmp_path / "model.onnx")
    predicts(tmp_path / "model.onnx", reference(pixels))


def test_a_fused_state_dict(tmp_path, pixels, predicts):
    reference = settled(Model(["a", "b"]), pixels)
    for layer in reference.model:
        if isinstance(layer, Conv):
            layer.conv = nn.utils.fuse_conv_bn_eval(layer.conv, layer.bn)
            del layer.bn
    (tmp_path / "classes.txt").write_text("van\r\n\r\nlorry\r\n")

    imported = import_model(save(reference.half().float().state_dict(), tmp_path / "a.pt"), tmp_path / "model.onnx")

    assert imported.card.classes == ("van", "lorry")
    predicts(tmp_path / "model.onnx", reference(pixels))


def test_no_code_in_the_pickle_runs(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    import_model(save({"model": Model(["a"]), "extra": Trap()}, tmp_path / "a.pt"), tmp_path / "model.onnx")
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda model: setattr(model.model[5], "attention", nn.Linear(2, 2)), "not YOLOv7-tiny"),
        (lambda model: setattr(model.model[0], "conv", nn.Conv2d(3, 16, 3, bias=False)), "not YOLOv7-tiny"),
        (lambda model: setattr(model.model[9], "act", nn.ReLU()), "not YOLOv7-tiny"),
        (lambda model: model.model.pop(77), "not YOLOv7-tiny"),
        (lambda model: model.model[3].bn.bias.fill_(torch.nan), "weights are damaged"),
    ],
)
def test_other_networks_are_refused(tmp_path, spoil, cause):
    model = Model(["a"])
    spoil(model)
    with pytest.raises(FileError, match=cause):
        import_model(save({"model": model}, tmp_path / "a.pt"), tmp_path / "out" / "model.onnx")
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize("content", [b"", b"\x80\x02", pickle.dumps([1, 2]), pickle.dumps({"model": {"a": 1}})])
def test_damaged_pickles_are_refused(tmp_path, content):
    with zipfile.ZipFile(tmp_path / "a.pt", "w") as archive:
        archive.writestr("archive/data.pkl", content)
    with pytest.raises(FileError, match=r"a\.pt: this"):
        import_model(tmp_path / "a.pt", tmp_path / "model.onnx")


def test_a_file_cut_short_is_refused(tmp_path):
    source = save({"model": nn.Linear(9, 9)}, tmp_path / "a.pt")
    source.write_bytes(source.read_bytes()[:600])
    with pytest.raises(FileError, match="cut short"):
        import_model(source, tmp_path / "model.onnx")
