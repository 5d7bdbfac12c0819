import sys
from multiprocessing import freeze_support

from app.cli import main

if __name__ == "__main__":
    freeze_support()
    if getattr(sys, "frozen", False) and sys.platform == "linux":
        from app.children import forget_bundle

        forget_bundle()
    main()
