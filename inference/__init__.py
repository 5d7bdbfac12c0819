"""Running a model on pictures: tiling, motion regions, tracking and evaluation."""
