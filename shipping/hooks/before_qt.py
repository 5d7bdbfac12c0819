"""PyInstaller loads Qt before main.py runs, and on Windows onnxruntime's DLLs fail to load once Qt's have."""

import inference.model  # noqa: F401
