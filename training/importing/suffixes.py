"""For the window, which must not import the importers: some of them load torch."""

SUFFIXES = (".onnx", ".pt", ".pth", ".weights")
