"""What comes into Label: frames from video, and proposals from the other workspaces."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from app.workers import Job
from app.workspace import Request, Workspace
from core.annotations import Proposal
from core.folders import data_folder
from core.images import is_image_name
from core.walking import walk

if TYPE_CHECKING:
    from footage.sampling import Choice

OWN_FOLDER = "Frames from review"
HELD_OUT = frozenset({"val", "valid", "validation", "test"})


def send_frame(
    sender: Workspace, video: Path, index: int, proposals: Sequence[Proposal] = (), pixel_aspect: float | None = None
) -> None:
    """Add one frame to the open dataset as an image to do, with no dialog. `proposals` wait for it in Label."""
    from footage.sampling import Choice

    shell = sender.shell
    dataset = shell.dataset or data_folder() / OWN_FOLDER
    worker = sender.worker()  # Its own, so that a second frame does not cancel the first.

    def save(job: Job) -> list[Path]:
        return take_frames(video, Choice(at=[index]), frame_folder(dataset), job, pixel_aspect)[0]

    def announce(saved: list[Path]) -> None:
        send_proposals(sender, saved[0], proposals)
        shell.set_dataset(dataset)
        offer = "Open in Label", partial(shell.open_in, "label", Request(dataset, image=saved[0]))
        shell.messages.say(f"Added {saved[0].name} to “{dataset.name}”, ready to label.", offer)

    worker.run(save, announce)


def send_proposals(sender: Workspace, image: Path, proposals: Sequence[Proposal]) -> None:
    """They are offered when the image is next shown in Label."""
    from app.label.workspace import LabelWorkspace

    label = sender.shell.workspace("label")
    assert isinstance(label, LabelWorkspace)
    label.proposing.proposals.sent[image] = list(proposals)


def take_frames(
    video: Path, choice: "Choice", folder: Path, job: Job, pixel_aspect: float | None = None
) -> tuple[list[Path], list[str]]:
    """The images, and any warnings about the video."""
    from footage.sampling import save_frames
    from footage.video import Video

    with Video(video, pixel_aspect=pixel_aspect, progress=lambda share: job.report(share, 1)) as opened:
        indices, saved = choice.frames_of(opened, job.report), []
        for path in save_frames(opened, indices, folder):
            saved.append(path)
            job.report(len(saved), len(indices))
        return saved, opened.warnings


def frame_folder(dataset: Path) -> Path:
    """Among the dataset's images, but never among those that it holds out for testing."""
    for folder, names in walk(dataset):
        parts = {part.lower() for part in folder.relative_to(dataset).parts}
        is_masks = any(part.startswith("segmentation") for part in parts)
        if HELD_OUT.isdisjoint(parts) and not is_masks and any(map(is_image_name, names)):
            return folder
    return dataset
