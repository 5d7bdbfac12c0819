"""Scanning recordings for visits: `run` plans the work, `observer` watches one stretch, `writer` stores it."""
