"""Decoding, recordings, scans, events and evidence."""
