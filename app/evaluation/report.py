"""A result as one HTML file that needs no network, script or other file."""

import io
from base64 import b64encode
from pathlib import Path

import jinja2

from app.evaluation import pictures, tables
from app.evaluation.tables import Record
from core.atomic import write_bytes

SHOWN_MISTAKES = 16
CLOSE_UP_SIDE = 128


def write_report(result: Record, path: Path) -> None:
    source = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    template = jinja2.Template(source, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    models = result["models"]
    page = template.render(
        result=result,
        name=Path(result["dataset"]).name,
        subject=tables.subject(result),
        confidence_note=tables.confidence_note(result),
        tables=tables.tables(result),
        confusions=[tables.confusion_table(result, model) for model in models],
        charts=pictures.charts(result),
        galleries=[
            (f"{title} of {model['name']}", _gallery(model[kind][:SHOWN_MISTAKES]))
            for model in models
            for kind, title in pictures.MISTAKES.items()
        ],
        figures=tables.FIGURES.values(),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    write_bytes(path, page.encode(errors="replace"))  # A file name need not be valid Unicode.


def _gallery(mistakes: list[Record]) -> list[tuple[str, str, str]]:
    """A JPEG in base 64, a caption and a file name for each."""
    cells = []
    for index, picture in sorted(dict(pictures.close_ups(mistakes, CLOSE_UP_SIDE)).items()):
        jpeg = io.BytesIO()
        picture.save(jpeg, "JPEG", quality=88, subsampling=0)
        mistake = mistakes[index]
        cells.append((b64encode(jpeg.getvalue()).decode(), pictures.caption(mistake), Path(mistake["image"]).name))
    return cells
