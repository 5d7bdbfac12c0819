import json
from typing import Annotated, Any

import typer

from app.cli import datasets
from app.cli.console import progress_bar
from core.errors import FileError


def command(
    source: datasets.Source,
    as_json: Annotated[bool, typer.Option("--json", help="Print the report as JSON.")] = False,
    images: datasets.ImageFolder = None,
    classes: datasets.ClassFile = None,
    wrong_size: datasets.SizeAnswer = None,
) -> None:
    """Find broken files, bad boxes and leaks. Exits with 1 if a file is unusable."""
    from converters.check import check_dataset, summary
    from converters.discover import require_samples
    from converters.fitting import LabelError
    from core.dataset import Dataset, Problem

    try:
        dataset = datasets.load(source, images, classes, wrong_size)
    except LabelError as error:  # A fault in the class lists, without which no label can be read.
        problem = Problem(error.kind, error.path, error.cause, error=True)
        dataset = Dataset(source.absolute(), (), (), "yolo", (problem,))
    if not dataset.problems:
        require_samples(dataset)
    with progress_bar("Checking") as progress:
        dataset = check_dataset(dataset, progress)
    report = summary(dataset)
    print(json.dumps(report, indent=2) if as_json else "\n".join(_lines(report)))
    require_samples(dataset)
    if report["errors"]:
        first, more = dataset.problems[0], report["errors"] - 1
        raise FileError(first.path, first.message + (f" (and {more} more)" if more else ""))


def _lines(report: dict[str, Any]) -> list[str]:
    from converters.discover import FORMAT_NAMES
    from converters.reports import count_of, sides_text

    lines = [f"{item['severity']}: {item['file']}: {item['message']}" for item in report["problems"]]
    counts = f"{count_of(report['images'], 'labelled image')}, {count_of(report['boxes'], 'box')}"
    lines.append(f"{FORMAT_NAMES[report['format']]}: {counts}")
    others = {"empty": "checked and empty", "unlabelled": "still to label", "ignore_regions": "regions to ignore"}
    lines += [f"{title}: {report[key]:,}" for key, title in others.items() if report[key]]
    if report["classes"]:
        lines.append("classes: " + ", ".join(f"{name} {count:,}" for name, count in report["classes"].items()))
    if report["splits"]:
        lines.append(f"split: {sides_text(report['splits'])}")
    return [*lines, f"{count_of(report['errors'], 'error')}, {count_of(report['warnings'], 'warning')}"]
