"""Whether a new model is better than the one before it, in words for someone who has never trained one."""

import math
from dataclasses import dataclass, replace

from app.evaluation.tables import Record, figure_text
from converters.reports import count_of

CLEAR, LIKELY = 2.0, 1.0  # Differences in the count of mistakes, in standard deviations of chance.
LEAST_CHANGE = 1.0  # In points of mAP.
FEW_OBJECTS = 50
FEWEST_IMAGES = 5  # One image's mistakes go together, and by chance four would all favour one model once in eight.


@dataclass(frozen=True)
class Change:
    title: str
    before: str
    after: str
    trend: int  # 1 for better, -1 for worse
    tip: str


@dataclass(frozen=True)
class Verdict:
    headline: str
    trend: int
    basis: str  # What it was measured on, and how far to trust it.
    changes: tuple[Change, ...]


def judge(result: Record) -> Verdict:
    """`result` has two models: the earlier, then the new."""
    before, after = result["models"]
    found = f"Found, of {count_of(result['objects'], 'object')}"
    changes = (
        _change(found, "tp", before, after, "Labelled objects that the model put a box on. More is better."),
        _change("False alarms", "fp", before, after, "Boxes where nothing is labelled. Fewer is better."),
        _change("Score out of 100", "map50", before, after, "mAP50: finding more, with fewer false alarms."),
    )
    if after["trained_on"] or result["images"] < FEWEST_IMAGES:
        unjudged = tuple(replace(change, trend=0) for change in changes)
        return Verdict("There are too few images to tell whether it is better", 0, _basis(result), unjudged)
    headline, trend = _conclusion(before, after)
    if trend < 0 and 2 * result["model_labelled"].get(before["name"], 0) > result["objects"]:
        headline, trend = "The old model made these labels, so judge on your footage", 0
    return Verdict(headline, trend, _basis(result), changes)


def _conclusion(before: Record, after: Record) -> tuple[str, int]:
    if not after["objects"]:
        return "The images kept back hold nothing to find, so it could not be judged", 0
    old, new = (model["fp"] + model["fn"] for model in (before, after))
    gain = (old - new) / math.sqrt(max(old + new, 1))
    traded = _trend("tp", before, after) * _trend("fp", before, after) < 0
    if abs(gain) < LIKELY and not traded:
        return "The new model is about as good as the old", 0
    # A model that finds next to nothing also makes few mistakes.
    if abs(gain) < LIKELY or (after["f1"] - before["f1"]) * gain <= 0:
        trade = "finds more, but with more" if after["tp"] > before["tp"] else "finds less, but with fewer"
        return f"The new model {trade} false alarms", 0
    hedge = "" if abs(gain) >= CLEAR else "probably "
    return f"The new model is {hedge}{'better' if gain > 0 else 'worse'}", 1 if gain > 0 else -1


def _basis(result: Record) -> str:
    (before, after), images = result["models"], count_of(result["images"], "image")
    if after["trained_on"]:
        return f"It was tried on {images} that it learnt from, which flatters it. Label more images and train again."
    unseen = "that the old one had learnt from, which flatters the old" if before["trained_on"] else "new to both"
    sentences = [f"Old (“{before['name']}”) and new were tried on {images} {unseen}."]
    if 2 * sum(result["model_labelled"].values()) > result["objects"]:
        sentences.append("A model made those labels, so the figures show agreement with it.")
    if result["images"] < FEWEST_IMAGES:
        sentences.append(f"It takes at least {FEWEST_IMAGES} images: compare on footage, or label more.")
    elif result["objects"] < FEW_OBJECTS:
        sentences.append("With so few objects this is a rough guide: label more for a surer answer.")
    return " ".join(sentences)


def _change(title: str, key: str, before: Record, after: Record, tip: str) -> Change:
    return Change(title, figure_text(key, before[key]), figure_text(key, after[key]), _trend(key, before, after), tip)


def _trend(key: str, before: Record, after: Record) -> int:
    gain = ((after[key] or 0) - (before[key] or 0)) * (-1 if key == "fp" else 1)
    mistakes = {"tp": "fn", "fp": "fp"}.get(key)
    chance = math.sqrt(before[mistakes] + after[mistakes]) if mistakes else LEAST_CHANGE
    return 0 if abs(gain) <= chance else 1 if gain > 0 else -1
