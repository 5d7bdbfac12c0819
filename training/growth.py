"""Starting one network from another's weights, across architectures and class lists."""

from training.network import FIRST_CLASS, OBJECTNESS, Network

SILENT = -10.0  # An objectness logit that no threshold lets through.


def inherit(network: Network, parent: Network) -> None:
    """Copy whatever fits. A grown network finds at first exactly what its parent found."""
    inherited = parent.body.state_dict()
    for name, tensor in network.body.state_dict().items():
        if name in inherited and inherited[name].shape == tensor.shape:
            tensor.copy_(inherited[name])

    known = {name.casefold(): field for field, name in enumerate(parent.classes, FIRST_CLASS)}
    shared = {field: known.get(name.casefold()) for field, name in enumerate(network.classes, FIRST_CLASS)}
    fields = [*range(FIRST_CLASS), *(field for field, source in shared.items() if source)]
    parent_fields = [*range(FIRST_CLASS), *filter(None, shared.values())]
    for level, stride in enumerate(network.strides):
        weight, bias = network.head_fields(level)
        is_new = stride not in parent.strides
        parent_weight, parent_bias = parent.head_fields(0 if is_new else parent.strides.index(stride))
        weight[:, fields] = parent_weight[:, parent_fields, : weight.shape[2]]
        bias[:, fields] = parent_bias[:, parent_fields]
        if is_new:
            weight[:, OBJECTNESS] = 0
            bias[:, OBJECTNESS] = SILENT


def inherited_anchors(parent: Network, strides: tuple[int, ...]) -> tuple[tuple[float, float], ...]:
    """The parent's own for the heads it has, and its finest, halved, for a new stride-4 head."""
    finest = tuple((width / 2, height / 2) for width, height in parent.head_anchors(0))
    heads = (parent.head_anchors(parent.strides.index(s)) if s in parent.strides else finest for s in strides)
    return tuple(anchor for head in heads for anchor in head)
