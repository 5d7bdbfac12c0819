import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from app.cli import datasets
from app.cli.console import say
from app.cli.narration import Event, reporter
from app.cli.options import StartOption
from core.errors import UserError
from inference.card import LEAST_SCALE
from training.recipe import PRESETS, Activation, Architecture, Optimiser, Preset


def command(
    source: datasets.Source,
    out: Annotated[Path, typer.Option(metavar="RUN", help="The run's folder. Its best model is RUN/model.onnx.")],
    arch: Annotated[Architecture | None, typer.Option(help="The network: improved, or that of --from.")] = None,
    start: StartOption = None,
    minutes: Annotated[float | None, typer.Option(min=0.01, help="Wall time of the command: 5 by default.")] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="Train for so many epochs instead.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, help="Train for so many steps instead.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on with RUN, with its labels and settings.")] = False,
    preset: Annotated[Preset, typer.Option(help="paper: whole 640 px images, SGD, 300 epochs.")] = Preset.DEFAULT,
    batch: Annotated[int | None, typer.Option(min=2, max=4096, help="Crops in a step.")] = None,
    crop: Annotated[int | None, typer.Option(min=64, max=2048, help="Side of a crop: a multiple of 32.")] = None,
    scale: Annotated[
        float | None, typer.Option(min=LEAST_SCALE, max=1, help="Shrinks pictures; chosen for you.")
    ] = None,
    optimiser: Annotated[Optimiser | None, typer.Option(help="muon by default.")] = None,
    augmentation: Annotated[float | None, typer.Option(min=0, max=2, help="1 by default; 0 is none.")] = None,
    activation: Annotated[Activation | None, typer.Option(help="leaky-relu, or that of --from.")] = None,
    cbam_reduction: Annotated[int | None, typer.Option(min=1, max=64, help="16, or that of --from.")] = None,
    cbam_kernel: Annotated[int | None, typer.Option(min=1, max=15, help="Odd: 7, or that of --from.")] = None,
    drop_block: Annotated[float | None, typer.Option(min=0, max=0.5, help="DropBlock's rate: 0 by default.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="For the weights and the crops.")] = None,
    images: datasets.ImageFolder = None,
    labels: datasets.LabelFolder = None,
    class_file: datasets.ClassFile = None,
    as_json: Annotated[bool, typer.Option("--json", help="Report as JSON lines on stdout.")] = False,
) -> None:
    """Train a detector on labelled images. Ctrl+C keeps the best model so far."""
    started = time.monotonic()
    if sum(budget is not None for budget in (minutes, epochs, steps)) > 1:
        raise typer.BadParameter("give only one of --minutes, --epochs and --steps")
    if crop and crop % 32:
        raise typer.BadParameter("--crop must be a multiple of 32")
    if cbam_kernel and cbam_kernel % 2 == 0:
        raise typer.BadParameter("--cbam-kernel must be odd")

    from app.planning import make_plan, require_training, starting_point

    require_training()

    from app.catalogue import add_run
    from converters.discover import read_dataset
    from training import team
    from training.device import best_device
    from training.job import run_plan
    from training.plan import PLAN_NAME, Plan
    from training.scaling import working_scale

    def plan(report: Callable[[Event], None]) -> Plan:
        if resume and (out / PLAN_NAME).exists():
            return Plan.load(out)
        start_file, recipe = starting_point(start, arch, PRESETS[preset])
        if recipe.whole_images and scale not in (None, 1):
            raise UserError(f"the {preset} preset shrinks whole images to the crop size, so it takes no scale")
        network = _given(
            activation=activation, cbam_reduction=cbam_reduction, cbam_kernel=cbam_kernel, drop_block=drop_block
        )
        recipe = replace(recipe, epochs=None) if minutes else recipe
        recipe = replace(recipe, **_given(minutes=minutes, epochs=epochs, steps=steps, batch=batch, crop=crop))
        recipe = replace(recipe, **_given(optimiser=optimiser, augmentation=augmentation, seed=seed))
        recipe = replace(recipe, options=replace(recipe.options, **network))
        dataset = read_dataset(source, images, save_folder=labels, class_file=class_file)
        if not (start_file or recipe.whole_images) and best_device().type == "cpu":
            recipe = replace(recipe, scale=working_scale(dataset))
        recipe = replace(recipe, **_given(scale=scale))
        return make_plan(dataset, out, recipe, start_file, lambda text: report({"event": "warning", "message": text}))

    with team.assembled(), reporter(as_json) as report:
        if run_plan(team.from_leader(lambda: plan(report)), out, report, started) and team.rank() == 0:
            say(f"It is in the library as {add_run(out)}")


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
