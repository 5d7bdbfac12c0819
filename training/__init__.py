"""Networks and everything else that needs torch."""
