"""Dataset's commands."""

from app.actions import Action

ACTIONS = (
    Action("open_folder", "Open dataset…", ("Ctrl+O", "Ctrl+U"), "folder-open-outline", "File", label="Open dataset"),
    Action("open_file", "Open a COCO, CVAT or YAML file…", ("Ctrl+Shift+O",), "", "File", label="Open a file"),
    Action("find_images", "Say where the images are…", (), "", "File", "For labels that lie apart from their images"),
    Action("refresh", "Check again", ("F5",), "refresh", "File"),
    Action("convert", "Convert…", ("Ctrl+E",), "swap-horizontal", "File", "Write as VOC, YOLO or COCO", separated=True),
    Action("split", "Split…", ("Ctrl+Shift+E",), "call-split", "File", "Write as train, val and test, without leaks"),
    Action("label_dataset", "Label this dataset", (), "vector-square-edit", "File", separated=True, label="Label"),
    Action("train_dataset", "Train on this dataset", (), "school-outline", "File", label="Train"),
    Action("undo", "Undo", ("Ctrl+Z",), "undo", "Edit"),
    Action("redo", "Redo", ("Ctrl+Y", "Ctrl+Shift+Z"), "redo", "Edit"),
    Action("select_all", "Select every crop", ("Ctrl+A",), "", "Edit", separated=True),
    Action("relabel", "Relabel the selected crops…", ("R", "F2"), "tag-edit-outline", "Edit", label="Relabel"),
    Action("remove", "Delete the selected boxes", ("Del", "Backspace"), "delete-outline", "Edit", label="Delete"),
    Action("open_image", "Open in Label", ("Return", "Enter"), "", "Edit", separated=True),
    Action("overview", "Overview", ("1",), "", "View"),
    Action("problems", "Problems", ("2",), "", "View"),
    Action("gallery", "Gallery", ("3",), "", "View"),
)
