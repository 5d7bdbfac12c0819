"""The paper's ablation on the VisDrone subset: every network from nothing, with equal data and steps.

    python -m benchmarks.ablation FOLDER [--steps N] [--only ARCH:SEED,...]

Run again, it resumes. Each run's last weights are scored, so the scored images choose nothing.
"""

import argparse
import json
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.reference import VISDRONE
from benchmarks.scoring import score
from converters.discover import read_dataset
from inference.evaluation.figures import SIZE_NAMES
from training.plan import MODEL_NAME, Plan
from training.recipe import Architecture, Recipe
from training.run import Run

RUNS = "baseline:0,improved:0,cbam:0,p2:0,v4-tiny:0,baseline:1,improved:1"
COST = "cost.json"


def train(folder: Path, architecture: str, seed: int, steps: int) -> None:
    if (folder / COST).exists():
        return
    dataset = read_dataset(VISDRONE)
    dataset = replace(dataset, samples=tuple(sample for sample in dataset.samples if sample.split == "train"))
    plan = Plan(dataset, Recipe(Architecture(architecture), steps=steps, crop=128, seed=seed))
    plan.save(folder)
    run = Run(plan, folder, lambda event: None, time.monotonic())
    began, first_step = time.process_time(), run.learner.steps
    run.train()
    cost = {
        "cpu_minutes": (time.process_time() - began) / 60 * steps / max(1, steps - first_step),
        "parameters": sum(parameter.numel() for parameter in run.learner.network.parameters()),
    }
    (folder / COST).write_text(json.dumps(cost))


def row(folder: Path) -> str:
    figures, cost = score(folder / MODEL_NAME, read_dataset(VISDRONE), "val"), json.loads((folder / COST).read_text())
    scores = [figures["map50"], figures["map50_95"], *(size["map50"] or 0 for size in figures["sizes"])]
    cells = [*(f"{each:.1f}" for each in scores), f"{cost['cpu_minutes']:.1f}", f"{figures['ms_per_image']:.0f}"]
    return " | ".join(["", *folder.name.rsplit("-", 1), *cells, f"{cost['parameters']:,}", ""]).strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--only", default=RUNS)
    parser.add_argument("--no-table", action="store_true", help="only train, as one of several processes")
    arguments = parser.parse_args()
    runs = {arguments.folder / name.replace(":", "-"): name.split(":") for name in arguments.only.split(",")}
    for folder, (architecture, seed) in runs.items():
        train(folder, architecture, int(seed), arguments.steps)
    if not arguments.no_table:
        headings = ["Network", "Seed", "mAP50", "mAP50-95", *SIZE_NAMES, "CPU minutes", "ms an image", "Parameters"]
        print(f"| {' | '.join(headings)} |", "|---" * len(headings) + "|", *map(row, runs), sep="\n")


if __name__ == "__main__":
    main()
