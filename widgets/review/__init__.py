"""The player, timeline and event list of the Review workspace."""
