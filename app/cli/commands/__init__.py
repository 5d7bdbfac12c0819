"""A module for each command, named after it. Each defines `command`: a function, or a Typer group."""
