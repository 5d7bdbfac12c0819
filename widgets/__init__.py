"""Qt views that show state and emit intent."""
