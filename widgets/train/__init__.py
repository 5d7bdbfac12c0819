"""What the Train workspace shows."""
