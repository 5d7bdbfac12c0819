"""The recipe of the shipped models, and the data that only it uses."""
