"""The window, its workspaces and the command line."""
