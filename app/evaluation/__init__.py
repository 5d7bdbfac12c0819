"""Evaluation as the command line and the window share it: which images, the result, and its wording."""
