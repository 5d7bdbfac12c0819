"""Networks and everything else that needs torch."""

import os

# Read once, as torch loads. Its threads otherwise spin for as long as other work keeps one of them off its core,
# which slows training on a busy machine many times over.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("GOMP_SPINCOUNT", "3000")
