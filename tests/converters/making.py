"""Small datasets, made on the spot."""

import cv2
import numpy as np
from PIL import Image

SIZE = (160, 120)
PERSON, CAR = ("person", 16, 24, 48, 96), ("car", 88, 56, 144, 88)


def picture(seed, size=SIZE):
    """Smooth blotches: two seeds are as unlike as two photographs."""
    coarse = np.random.default_rng(seed).integers(0, 256, (9, 12, 3), np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def write_image(path, pixels=0, **options):
    """`pixels` is an array, or a seed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture(pixels) if isinstance(pixels, int) else pixels).save(path, **options)
    return path


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def voc_object(name, x1, y1, x2, y2, extra=""):
    corners = f"<xmin>{x1}</xmin><ymin>{y1}</ymin><xmax>{x2}</xmax><ymax>{y2}</ymax>"
    return f"<object><name>{name}</name>{extra}<bndbox>{corners}</bndbox></object>"


def voc_xml(*boxes, size=SIZE, extra=""):
    recorded = f"<size><width>{size[0]}</width><height>{size[1]}</height></size>" if size else ""
    return f"<annotation>{recorded}{extra}{''.join(voc_object(*box) for box in boxes)}</annotation>"


def labelled(path, *boxes, pixels=0):
    """An image with its XML beside it."""
    write_image(path, pixels)
    write(path.with_suffix(".xml"), voc_xml(*boxes, size=Image.open(path).size))
    return path


def boxes_of(sample):
    return [(item.label, *item.box) for item in sample.annotations]


def messages(dataset):
    return "\n".join(map(str, dataset.problems))


def snapshot(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
