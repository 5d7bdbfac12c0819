import numpy as np
import pytest
import torch

from inference.model import Model
from resources import STARTER_MODELS
from tests.support.stage import ground, with_walker
from training.growth import inherit, inherited_anchors
from training.model_file import card_of, load_network, save_model
from training.network import Network
from training.recipe import Activation, Architecture, NetworkOptions

PICTURE = with_walker(ground(160, 96), 60, 20)[0]


def network(architecture, classes=("person", "car"), options=None):
    anchors = tuple((8.0 + 5 * n, 16.0 + 7 * n) for n in range(3 * len(architecture.strides)))
    return Network(architecture, classes, anchors, options)


def predict(net):
    with torch.no_grad():
        return net.eval().predict(torch.from_numpy(PICTURE[None]))[0].numpy()


@pytest.mark.parametrize(("architecture", "count"), [("baseline", 6_227_101), ("v4-tiny", 6_056_606)])
def test_the_released_networks_parameters(architecture, count):
    net = network(Architecture(architecture), [str(n) for n in range(80)])
    assert sum(parameter.numel() for parameter in net.parameters()) == count


@pytest.mark.parametrize(
    ("architecture", "options"),
    [
        (Architecture.IMPROVED, NetworkOptions()),
        (Architecture.CBAM, NetworkOptions(Activation.SILU, cbam_reduction=4, cbam_kernel=3, drop_block=0.1)),
        (Architecture.V4_TINY, NetworkOptions(Activation.MISH)),
    ],
)
def test_the_model_file_computes_what_torch_does_and_loads_again(tmp_path, architecture, options):
    torch.manual_seed(0)
    net = network(architecture, options=options)
    # As made, gates are shut and activations fade to nothing, so that any graph would agree.
    for module in net.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1
            torch.nn.init.uniform_(module.weight, 0.3, 0.6)
            torch.nn.init.uniform_(module.bias, 0, 0.5)
    for parameter in net.parameters():
        if not parameter.any():
            torch.nn.init.normal_(parameter, std=0.1)
        parameter.data = parameter.data.half().float()  # A random network would magnify the file's rounding.
    net.train()(torch.from_numpy(np.stack([PICTURE, PICTURE[::-1], 255 - PICTURE, PICTURE // 2])))
    save_model(net, card_of(net), tmp_path / "m.onnx")

    from_file, expected = Model(tmp_path / "m.onnx").run(PICTURE), predict(net)
    np.testing.assert_allclose(from_file[:4], expected[:4], rtol=1e-3, atol=0.01)
    np.testing.assert_allclose(from_file[4:], expected[4:], rtol=1e-3, atol=1e-6)
    np.testing.assert_allclose(predict(load_network(tmp_path / "m.onnx")[0]), from_file, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("architecture", [Architecture.CBAM, Architecture.P2, Architecture.IMPROVED])
def test_a_grown_baseline_begins_with_the_same_outputs(architecture):
    parent, _ = load_network(STARTER_MODELS["baseline"])
    grown = Network(architecture, parent.classes, inherited_anchors(parent, architecture.strides))
    inherit(grown, parent)
    before, after = predict(parent), predict(grown)
    added = after.shape[1] - before.shape[1]
    assert before[4].max() > 0.5
    np.testing.assert_allclose(after[:, added:], before, rtol=1e-4, atol=1e-4)
    assert after[4:, :added].max(initial=0) < 1e-3


def test_classes_are_inherited_by_name_whatever_their_order_and_case():
    parent, _ = load_network(STARTER_MODELS["baseline"])
    child = Network(parent.architecture, ("dog", "Person"), parent.anchors)
    inherit(child, parent)
    np.testing.assert_allclose(predict(child)[5], predict(parent)[4], atol=1e-5)
