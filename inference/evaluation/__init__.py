"""How well models find the labelled objects of a dataset."""
