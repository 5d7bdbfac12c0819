from pathlib import Path

import numpy as np
import pytest
import torch

from core.dataset import Annotation, Dataset, Sample
from tests.support.stage import ground, with_walker
from training.anchors import fit_anchors, suit
from training.loss import complete_iou, nearness
from training.network import Network
from training.priming import prime
from training.recipe import Architecture
from training.scaling import working_scale


def sizes_between(shortest, longest):
    return np.exp(np.random.default_rng(0).uniform(np.log(shortest), np.log(longest), (500, 1))) * [0.6, 1]


@pytest.mark.parametrize("architecture", list(Architecture))
@pytest.mark.parametrize("lengths", [(6, 20), (10, 130), (60, 500), (30, 30)])
def test_fitted_anchors_suit_the_objects_and_the_heads(architecture, lengths):
    sizes = sizes_between(*lengths)
    anchors = fit_anchors(sizes, architecture.strides)
    assert suit(anchors, sizes)
    lengths = np.sqrt(np.prod(anchors, axis=1)).reshape(-1, 3)
    assert (lengths[1:].min(axis=1) > 1.5 * np.array(architecture.strides[1:])).all()


@pytest.mark.parametrize(
    ("lengths", "scale"),
    [([20] * 10, 1), ([40] * 10, 0.7), ([200] * 10, 0.5), ([10] * 2 + [200] * 8, 0.7), ([6] * 2 + [200] * 8, 1)],
)
def test_pictures_shrink_only_as_far_as_the_small_objects_allow(lengths, scale):
    labels = tuple(Annotation("cone", (0, 0, length / 2, length)) for length in lengths)
    unseen = Sample(Path("b.png"), (640, 480), (Annotation("cone", (0, 0, 2, 2)),) * 50, "val")
    assert working_scale(Dataset(Path(), ("cone",), (Sample(Path("a.png"), (640, 480), labels), unseen))) == scale


def test_a_primed_first_layer_sees_more_than_brightness():
    torch.manual_seed(0)
    network = Network(Architecture.BASELINE, ("cone",), ((8.0, 8.0),) * 9)
    picture = torch.from_numpy(with_walker(ground(160, 96), 60, 20)[0]).permute(2, 0, 1) / 255

    def independent_responses():
        responses = network.body.stem[0].conv(picture).detach()[:, 1:-1, 1:-1].flatten(1)
        return 32**2 / torch.corrcoef(responses).nan_to_num().square().sum()

    at_random = independent_responses()
    prime(network)
    assert independent_responses() > 2 * at_random


def test_two_pixels_off_is_a_miss_by_overlap_but_near_by_distance():
    found, truth = torch.tensor([[12.0, 10, 4, 10]]), torch.tensor([[10.0, 10, 4, 10]])
    assert complete_iou(found, truth)[1] < 0.5 and nearness(found, truth) > 0.8
    assert nearness(found * 20, truth * 20) == pytest.approx(nearness(found * 10, truth * 10).item())
