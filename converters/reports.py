"""The sentences that the command line and the window both use."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from converters.discover import FORMAT_NAMES
from converters.export import Written
from core.dataset import Dataset

if TYPE_CHECKING:
    from converters.split import Split


def count_of(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}{'es' if noun[-1] in 'sx' else 's'}"


def sides_text(counts: Mapping[str, int]) -> str:
    total = sum(counts.values())
    return ", ".join(f"{side} {count:,} ({count / total:.0%})" for side, count in counts.items())


def split_lines(split: Split) -> list[str]:
    lines = [sides_text(split.counts), split.method]
    if split.kept:
        lines.append(f"{count_of(split.kept, 'image')} kept the side of an earlier split.")
    if split.left_out:
        lines.append(f"{count_of(len(split.left_out), 'image')} left out, as too close to one on another side.")
    return lines


def written_text(written: Written, target: str) -> str:
    return f"Wrote {count_of(written.images, 'image')} with {count_of(written.boxes, 'box')} as {FORMAT_NAMES[target]}"


def change_lines(dataset: Dataset, written: Written) -> list[str]:
    """All that did not arrive as it was."""
    errors = sum(problem.error for problem in dataset.problems)
    changes = ({"files with errors, left out": errors} if errors else {}) | written.changes
    return [f"{description}: {count:,}" for description, count in changes.items()]
