"""`farwatch propose`, which Label runs as a child process so that the window never loads torch."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer


def command(every_class: Annotated[bool, typer.Option("--every-class")] = False) -> None:
    """Read an image's path as JSON on each line of stdin, and answer each with the teacher's boxes on stdout."""
    from app.planning import require_training

    require_training()

    from app.library import resolve_model
    from core.images import load_image
    from inference.model import Model
    from training.teaching.detr import Detr
    from training.teaching.hub import TEACHER_NAME, teacher_weights
    from training.teaching.syllabus import syllabus
    from training.teaching.teacher import Teacher
    from training.teaching.zoom import still_zoom

    known = Detr.card.classes
    lessons = syllabus(known, Model(resolve_model(), threads=1).classes, known if every_class else ())
    teacher = Teacher(Detr(teacher_weights()), TEACHER_NAME, lessons)
    for line in sys.stdin:
        rgb = load_image(Path(json.loads(line)))
        size = rgb.shape[1], rgb.shape[0]
        found = teacher.look(rgb, teacher.regions(size, still_zoom(teacher, size)))
        labels = [teacher.classes[index] for index in found.classes]
        print(json.dumps(list(zip(labels, found.scores.tolist(), found.boxes.tolist(), strict=True))), flush=True)
