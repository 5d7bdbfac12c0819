"""Teaching one camera: a large, slow model labels some of its frames, and the small one trains on them."""
