"""Label's commands. labelImg's keys do what they do there; docs/labelling.md lists the few that had to give way."""

from app.actions import Action
from core.annotations_geometry import Edge
from widgets.label.inspector import CLASS_KEYS

DIRECTIONS = {"Left": (-1, 0), "Right": (1, 0), "Up": (0, -1), "Down": (0, 1)}
NUDGES = {
    "": ("Move the box", Edge.NONE),
    "Shift+": ("Move its right or bottom edge", Edge.RIGHT | Edge.BOTTOM),
    "Ctrl+": ("Move its left or top edge", Edge.LEFT | Edge.TOP),
}

FILE = (
    Action("open_folder", "Open folder…", ("Ctrl+U",), "folder-open-outline", "File", label="Open folder"),
    Action("open_image", "Open image…", ("Ctrl+O",), "image-outline", "File"),
    Action("open_labels", "Open label file…", ("Ctrl+Shift+O",), "", "File"),
    Action("take_frames", "Take frames from a video…", (), "filmstrip", "File", label="From video"),
    Action("save", "Save now", ("Ctrl+S", "Ctrl+Shift+S"), "", "File", "Every edit is saved anyway", separated=True),
    Action("save_folder", "Change the save folder…", ("Ctrl+R",), "", "File"),
    Action("save_beside", "Save with the images again", (), "", "File"),
    Action("delete_image", "Delete this image", ("Ctrl+Shift+D",), "image-remove", "File", separated=True),
    Action("check_dataset", "Check and split in Dataset", (), "database-outline", "File", separated=True),
    Action("close_folder", "Close the folder", ("Ctrl+W",), "", "File"),
)
EDIT = (
    Action("undo", "Undo", ("Ctrl+Z",), "undo", "Edit"),
    Action("redo", "Redo", ("Ctrl+Y", "Ctrl+Shift+Z"), "redo", "Edit"),
    Action("draw", "Draw a box", ("W",), "vector-square-plus", "Edit", separated=True, label="Box"),
    Action("draw_ignore", "Draw a region to ignore", ("R",), "texture-box", "Edit", label="Ignore"),
    Action("keep_drawing", "Keep drawing after each box", ("Ctrl+Shift+A",), "", "Edit", checkable=True),
    Action("squares", "Draw squares", ("Ctrl+Shift+R",), "", "Edit", "Or hold Ctrl", checkable=True),
    Action("cancel", "Stop drawing, or deselect", ("Esc", "Ctrl+J"), "", "Edit"),
    Action("copy", "Copy", ("Ctrl+C",), "content-copy", "Edit", separated=True),
    Action("cut", "Cut", ("Ctrl+X",), "content-cut", "Edit"),
    Action("paste", "Paste", ("Ctrl+V",), "content-paste", "Edit", "With nothing copied, the previous image’s boxes"),
    Action("duplicate", "Duplicate", ("Ctrl+D",), "content-duplicate", "Edit"),
    Action("delete", "Delete", ("Del", "Backspace"), "trash-can-outline", "Edit", "Delete boxes, or reject proposals"),
    Action("select_all", "Select all", ("Ctrl+A",), "", "Edit"),
    Action("next_box", "Select the next box", ("Tab",), "", "Edit"),
    Action("previous_box", "Select the previous box", ("Shift+Tab",), "", "Edit"),
    Action("edit_class", "Change class…", ("Ctrl+E",), "tag-outline", "Edit", separated=True),
    Action("difficult", "Toggle difficult", ("F",), "", "Edit"),
    Action("ignore", "Toggle ignore", ("Shift+R",), "", "Edit"),
    Action("add_class", "Add a class…", ("Ctrl+N",), "plus", "Edit", separated=True),
    Action("rename_class", "Rename or merge the class…", ("F2",), "pencil-outline", "Edit"),
    *(Action(f"class_{place}", f"Class {place + 1}", (key,)) for place, key in enumerate(CLASS_KEYS)),
    *(
        Action(f"nudge_{held}{arrow}", f"{title} {arrow.lower()}", (held + arrow,))
        for held, (title, _) in NUDGES.items()
        for arrow in DIRECTIONS
    ),
)
IMAGE = (
    Action("previous", "Previous image", ("A", "PgUp"), "chevron-left", "Image"),
    Action("next", "Next image", ("D", "PgDown"), "chevron-right", "Image"),
    Action("next_to_do", "Next image to do", ("N",), "skip-next-circle-outline", "Image", label="Next to do"),
    Action("first", "First image", ("Home",), "", "Image"),
    Action("last", "Last image", ("End",), "", "Image"),
    Action("verify", "Toggle verified", ("Space",), "check-decagram-outline", "Image", separated=True, label="Verify"),
    Action("empty", "Mark as empty and go on", ("X",), "circle-off-outline", "Image", label="Empty"),
    Action("to_do", "Clear, and mark as to do", ("Shift+X",), "", "Image"),
    Action("flick_back", "Hold to see the previous image", ("Q",)),
    Action("flick_on", "Hold to see the next image", ("E",)),
)
ASSIST = (
    Action("copy_previous", "Copy the previous image’s boxes", ("C",), "content-copy", "Assist", label="Copy previous"),
    Action("track", "Track these boxes into the next image", ("T",), "motion", "Assist", label="Track"),
    Action(
        "interpolate", "Interpolate between labelled images", ("I",), "ray-start-end", "Assist", label="Interpolate"
    ),
    Action("propose", "Model proposals", ("P",), "auto-fix", "Assist", checkable=True, separated=True, label="Propose"),
    Action("accept", "Accept the proposal", ("Return", "Enter"), "check", "Assist", label="Accept"),
    Action("accept_all", "Accept all", ("Shift+Return", "Shift+Enter"), "check-all", "Assist", "Accept every proposal"),
    Action("reject_all", "Reject all", ("Shift+Del",), "", "Assist"),
)
VIEW = (
    Action("zoom_in", "Zoom in", ("Ctrl++", "+", "="), "magnify-plus-outline", "View"),
    Action("zoom_out", "Zoom out", ("Ctrl+-", "-"), "magnify-minus-outline", "View"),
    Action("zoom_box", "Zoom to the box or pointer, and back", ("Z",), "magnify-scan", "View"),
    Action("actual_size", "Actual size", ("Ctrl+=",), "", "View"),
    Action("fit", "Fit the window", ("Ctrl+F",), "fit-to-screen-outline", "View"),
    Action("fit_width", "Fit the width", ("Ctrl+Shift+F",), "", "View"),
    Action("brighter", "Brighter", ("]",), "", "View", separated=True),
    Action("darker", "Darker", ("[",), "", "View"),
    Action("more_contrast", "More contrast", ("}",), "", "View"),
    Action("less_contrast", "Less contrast", ("{",), "", "View"),
    Action("reset_tone", "Normal brightness and contrast", ("\\",), "", "View"),
    Action("hide_boxes", "Hide the boxes", ("Ctrl+H", "H"), "eye-off-outline", "View", checkable=True, separated=True),
    Action("tags", "Class tags", ("Ctrl+Shift+P",), "", "View", checkable=True),
    Action("loupe", "Loupe beside the pointer", ("L",), "", "View", checkable=True),
    Action("panels", "Side panels", ("Ctrl+Shift+L",), "", "View", checkable=True),
)
ACTIONS = (*FILE, *EDIT, *IMAGE, *ASSIST, *VIEW)

ALWAYS_ENABLED = ("open_folder", "open_image", "open_labels", "take_frames")
NEVER_REPEATED = ("draw", "draw_ignore", "verify", "empty", "delete_image", "zoom_box")
TOOLBAR = (
    *("open_folder:", "take_frames:", "|", "previous:", "next:", "next_to_do", "|", "draw", "draw_ignore", "|"),
    *("empty", "verify", "|", "copy_previous", "track", "interpolate", "propose", ">", "undo:", "redo:", "fit:"),
)
BOX_MENU = ("edit_class", "difficult", "ignore", "zoom_box", "copy", "duplicate", "delete")
PICTURE_MENU = ("draw", "draw_ignore", "paste", "copy_previous", "select_all", "empty", "verify", "fit")
