"""The settings under Advanced, and the options of the command line that they stand for."""

from collections.abc import Iterable, Mapping, Sequence

from converters.reports import count_of
from inference.card import LEAST_SCALE
from inference.settings import Mode, Settings, Suppression
from training.recipe import PRESETS, Activation, Architecture, NetworkOptions, Optimiser, Preset, Recipe
from widgets.train.forms import Choice, Field, Number

Values = Mapping[str, str]  # By option, without its dashes. What is left to the trainer is absent.
SPELLINGS = {
    "leaky-relu": "LeakyReLU",
    "silu": "SiLU",
    "adamw": "AdamW",
    "sgd": "SGD",
    "iou": "IoU",
    "diou": "DIoU",
}
SCORING = ("suppression",)  # These concern detection, so they go to the comparison instead of the trainer.
INHERITED = "As the starting model"


def training_fields(models: Sequence[str]) -> dict[str, list[Field]]:
    """By the title of their group."""
    usual = Recipe()
    presets = {"": "Default", Preset.PAPER: "Paper"}
    starts = {"": "The starter model", **{name: name for name in models}, "none": "Nothing: random weights"}
    kernels = {"": INHERITED, **{str(side): f"{side} × {side}" for side in (1, 3, 5, 7, 9, 11)}}
    return {
        "Network": [
            Choice(
                "arch",
                "Network",
                "improved is baseline with both cbam and p2",
                {"": INHERITED, **{each: each for each in Architecture}},
            ),
            Choice("from", "Starting weights", "v4-tiny has no starter, and begins from nothing", starts),
            Choice(
                "activation", "Activation", "A change takes long training to pay off", _named(Activation, INHERITED)
            ),
            Number("cbam-reduction", "CBAM reduction", f"Usually {NetworkOptions.cbam_reduction}", INHERITED, 1, 64),
            Choice("cbam-kernel", "CBAM kernel", "Of the spatial attention", kernels),
            Number("drop-block", "DropBlock", "The share of features that it drops", "Off", 0, 0.5, 0.01),
            _suppression(),
        ],
        "Recipe": [
            Choice("preset", "Preset", "Paper is whole 640 px images, SGD, 300 epochs, batch 16", presets),
            Number("epochs", "Epochs", "Takes the place of “How long”", "As the preset", 1, 100_000),
            Number("batch", "Batch", f"Crops in a step: {usual.batch} by default", "As the preset", 2, 4096),
            Number("crop", "Crop size", f"In pixels: {usual.crop} by default", "As the preset", 64, 2048, 32),
            Number(
                "scale", "Picture scale", "Below 1 is faster, but loses tiny objects", "Automatic", LEAST_SCALE, 1, 0.01
            ),
            Choice(
                "optimiser", "Optimiser", f"{usual.optimiser.title()} by default", _named(Optimiser, "As the preset")
            ),
            Choice(
                "augmentation",
                "Augmentation",
                "How much crops are varied",
                {"": "Usual", "0": "None", "0.5": "Light", "1.5": "Strong"},
            ),
            Number("seed", "Seed", "For the weights and the crops", "0", 0, 10**9),
        ],
    }


def evaluation_fields() -> list[Field]:
    sides = {"": "Those no model has learnt from", "test": "Test", "val": "Val", "train": "Train", "all": "All"}
    modes = {"": "Tiled: finds small objects", Mode.WHOLE: "Whole: quicker"}
    return [
        Choice("split", "Images", "By default: test, else val, else all that no model was trained on", sides),
        Number("limit", "At most", "Images, evenly spread", "No limit", 1, 10**9),
        Choice("mode", "Detection", "", modes),
        Number("tile", "Tile size", "In pixels", str(Settings.tile), 128, 4096, 32),
        Number("overlap", "Tile overlap", "The share that a neighbour repeats", str(Settings.overlap), 0, 0.75, 0.01),
        _suppression(),
    ]


def as_options(values: Values, keys: Iterable[str] | None = None) -> list[str]:
    return [f"--{key}={values[key]}" for key in (values if keys is None else keys) if key in values]


def fixed_length(values: Values) -> str:
    """What takes the place of "How long", if anything does."""
    if "epochs" in values:
        return count_of(int(values["epochs"]), "epoch")
    return f"{PRESETS[Preset.PAPER].epochs} epochs" if values.get("preset") == Preset.PAPER else ""


def _suppression() -> Choice:
    choices = {"": SPELLINGS[Suppression.IOU], Suppression.DIOU: SPELLINGS[Suppression.DIOU]}
    return Choice("suppression", "Suppression", "How duplicate boxes are told apart when models are scored", choices)


def _named(choices: Iterable[str], usual: str) -> dict[str, str]:
    return {"": usual, **{each: SPELLINGS.get(each, each.title()) for each in choices}}
