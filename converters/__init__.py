"""Label formats, dataset discovery, check and split."""
