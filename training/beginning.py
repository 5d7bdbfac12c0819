"""The network with which a run begins, and its card."""

import json
from dataclasses import asdict, replace

import numpy as np
import torch

from core.boxes import Floats
from inference.card import Card
from training.anchors import fit_anchors, suit
from training.exposure import exposure_record
from training.growth import inherit, inherited_anchors
from training.model_file import card_of, load_network
from training.network import Network
from training.plan import Plan
from training.priming import prime

LEAST_LARGEST_OBJECT = 128


def first_network(plan: Plan, sizes: Floats) -> tuple[Network, Card]:
    """`sizes` are the widths and heights of objects as the network will see them."""
    recipe, classes = plan.recipe, plan.dataset.classes
    torch.manual_seed(recipe.seed)
    parent = None
    anchors: tuple[tuple[float, float], ...] = ()
    largest = round(max(LEAST_LARGEST_OBJECT, float(np.percentile(sizes.max(axis=1), 99))))
    card = Card(classes, recipe.architecture)
    if plan.start:
        parent, card = load_network(plan.start)
        anchors = inherited_anchors(parent, recipe.architecture.strides)
        labelled = {name.casefold() for name in classes}
        classes += tuple(name for name in parent.classes if name.casefold() not in labelled)
    # Classes that are kept without labels could not learn to use new anchors.
    if not anchors or (classes == plan.dataset.classes and not suit(anchors, sizes)):
        anchors = fit_anchors(sizes, recipe.architecture.strides)
    network = Network(recipe.architecture, classes, anchors, recipe.options)
    if parent:
        inherit(network, parent)
    else:
        prime(network)

    splits = [sample.split for sample in plan.dataset.samples]
    provenance = {
        "data": plan.credit or plan.dataset.root.absolute().name,
        "train_images": splits.count("train"),
        "val_images": splits.count("val"),
        "started_from": plan.start and plan.start.name,
        "recipe": json.loads(json.dumps(asdict(recipe))),
        **exposure_record(plan.dataset, card),
    }
    described = replace(card_of(network), largest_object=largest, scale=recipe.scale)
    return network, replace(described, confidence=card.confidence, provenance=provenance)
