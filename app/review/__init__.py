"""The Review workspace: playing footage under overlays, and going through what a scan found."""
