"""Files that ship with Farwatch, found through the package so that the working directory does not matter."""

from pathlib import Path

FOLDER = Path(__file__).parent
STARTER_MODELS = {name: FOLDER / "models" / f"{name}.onnx" for name in ("improved", "baseline")}
DEMO_CLIP = FOLDER / "demo" / "campus.mp4"
