"""AP50 of the starter models in tiled mode: on held-out VOC images, and for people on each frame of PETS by itself.

python -m benchmarks.starters [--every N]
"""

import argparse

from benchmarks.reference import DATA, PETS, person_ap50, pets_people
from benchmarks.scoring import score
from converters.discover import read_dataset
from core.picture import Still, resized
from footage.video import Video
from inference.model import Model
from inference.settings import Settings
from inference.stills import detect_still
from resources import STARTER_MODELS
from training.starter.snapshots import held_out

SHRINKINGS = (1, 2, 3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--every", type=int, default=1)
    every = parser.parse_args().every
    people = pets_people()[::every]
    for name, path in STARTER_MODELS.items():
        on_voc = score(path, held_out(read_dataset(DATA / "data" / "voc2007")), "val")["classes"]
        print(f"{name}, held-out VOC: AP50", ", ".join(f"{label} {row['ap50']:.1f}" for label, row in on_voc.items()))
        model = Model(path)
        for shrinking in SHRINKINGS:
            with Video(PETS) as video:
                size = (video.size[0] // shrinking, video.size[1] // shrinking)
                pictures = (Still(resized(frame.rgb, size)) for frame in video.frames(every=every))
                found = [detect_still(model, picture, Settings()) for picture in pictures]
            ap50 = person_ap50([frame.boxes / shrinking for frame in people], found, model.classes)
            print(f"{name}, {size[0]}x{size[1]}: AP50 {ap50:.1f}")


if __name__ == "__main__":
    main()
