"""Remakes campus.mp4: python resources/demo/make_clip.py /usr/share/doc/opencv-doc/examples/data/vtest.avi"""

import sys
from pathlib import Path

from core.picture import resized
from footage.encode import write_video
from footage.video import Video

FRAMES = range(110, 310)  # 20 seconds, starting as someone crosses the far lawn
SIZE = (384, 288)

if __name__ == "__main__":
    with Video(Path(sys.argv[1])) as source:
        pictures = (resized(source.frame(index).rgb, SIZE) for index in FRAMES)
        write_video(Path(__file__).with_name("campus.mp4"), pictures, source.fps, quality=15, key_interval=20)
