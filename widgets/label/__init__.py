"""The canvas and side panels of the Label workspace."""
