"""Between a torch network and the one ONNX file that users keep."""

from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from google.protobuf.message import DecodeError
from onnx import numpy_helper

from core.atomic import write_bytes
from core.errors import FileError, require_file
from inference.card import Card
from training.graph import network_graph
from training.network import Network
from training.recipe import Architecture, NetworkOptions


def card_of(network: Network) -> Card:
    return Card(network.classes, network.architecture, network.anchors, asdict(network.options))


def network_of(card: Card) -> Network:
    return Network(Architecture(card.network), card.classes, card.anchors, NetworkOptions.from_record(card.options))


def save_model(network: Network, card: Card, path: Path) -> None:
    _write(network_graph(network), card, path)


def rewrite_card(path: Path, card: Card) -> None:
    _write(onnx.load_model_from_string(path.read_bytes()), card, path)


def _write(model: onnx.ModelProto, card: Card, path: Path) -> None:
    onnx.helper.set_model_props(model, card.metadata())
    write_bytes(path, model.SerializeToString())


def load_network(path: Path) -> tuple[Network, Card]:
    require_file(path)
    try:
        model = onnx.load_model_from_string(path.read_bytes())
    except DecodeError as error:
        raise FileError(path, "this is not an ONNX model, or it is damaged") from error
    card = Card.from_metadata({entry.key: entry.value for entry in model.metadata_props}, path)
    if card.network not in list(Architecture):
        raise FileError(path, f"a {card.network} model can detect, but training cannot start from it")
    stored = {tensor.name: tensor for tensor in model.graph.initializer if not tensor.external_data}
    try:
        network = network_of(card)
        for name, tensor in network.state_dict().items():
            if tensor.is_floating_point():
                tensor.copy_(torch.tensor(numpy_helper.to_array(stored[name])))
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise FileError(path, "the model's weights do not match its description") from error
    return network.eval(), card
