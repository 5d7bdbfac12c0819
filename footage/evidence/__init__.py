"""Evidence that opens without Farwatch."""
