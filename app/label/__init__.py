"""The Label workspace. `editor`, `sheet`, `tally` and `proposers` need no Qt."""
