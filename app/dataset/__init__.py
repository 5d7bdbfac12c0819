"""The Dataset workspace: look over a dataset, put it right, and convert or split it."""
