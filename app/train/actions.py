"""Train's commands."""

from app.actions import Action

ACTIONS = (
    Action("open_dataset", "Open dataset…", ("Ctrl+O",), "folder-open-outline", "File", "A folder of labelled images"),
    Action("import_model", "Import a model…", ("Ctrl+I",), "import", "File", "An ONNX, YOLOv7 or Darknet file"),
    Action("save_report", "Save the report…", ("Ctrl+S",), "", "File", "Every figure, as one HTML or JSON file"),
    Action("train", "Train", ("Ctrl+Return",), "school-outline", "Train", "Make a model from the open dataset"),
    Action("advanced", "Advanced…", (), "tune", "Train", "Choose the network and the recipe"),
    Action("teach", "Teach a camera…", ("Ctrl+T",), "cctv", "Train", "Make a model from a video, with no labels"),
    Action("evaluate", "Evaluate…", ("Ctrl+E",), "chart-line", "Train", "Score models on the open dataset"),
    Action("stop", "Stop", ("Ctrl+.",), "", "Train", "Stop, and keep the best model so far", separated=True),
    Action("resume", "Resume", ("Ctrl+R",), "", "Train", "Carry on from the last checkpoint"),
    Action("compare", "Compare on footage", (), "", "Train", "Play your footage with both models side by side"),
    Action("adopt", "Use the new model", (), "", "Train", "Make it the default. You can change back at any time"),
    Action("correct", "Correct the labels", (), "", "Train", "Open the teacher's labels in Label"),
    Action("remove_job", "Delete this run…", (), "trash-can-outline", "Train", "Its model stays in the library"),
    Action("library", "Model library", ("Ctrl+M",), "bookshelf", "Models", "All your models", checkable=True),
    Action("make_default", "Make it the default", (), "", "Models", "Use this model wherever none is chosen"),
    Action("restore_default", "Change the default back", (), "", "Models", "Return to the default before this one"),
    Action("compare_model", "Compare on footage", (), "", "Models", "Play your footage with it beside another"),
    Action("rename_model", "Rename…", (), "", "Models", separated=True),
    Action("export_model", "Export…", (), "", "Models", "Save a copy, to import on another computer"),
    Action("remove_model", "Delete…", (), "", "Models"),
)
