"""Choices that the command line offers. They stand apart so that --help need not load the converters."""

from enum import StrEnum


class Target(StrEnum):
    VOC = "voc"
    YOLO = "yolo"
    COCO = "coco"


class Images(StrEnum):
    COPY = "copy"
    LINK = "link"  # Hard links take no space, but editing one edits the source's image.
    NONE = "none"


class WrongSize(StrEnum):
    """The user's answer when labels were made for an image of another size."""

    SCALE = "scale"  # The image was resized after labelling.
    KEEP = "keep"  # The boxes are right, and only the recorded size is wrong.
