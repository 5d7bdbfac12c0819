"""The views of the Dataset workspace."""
