"""The endings of video files' names. Apart from the decoder, which is slow to import."""

_SUFFIXES = """264 265 3gp asf avc avi dav flv h264 h265 hevc ifv m2t m2ts m4v mjpeg mjpg mkv mov mp4 mpeg mpg mts mxf
    ogv ps ts vob webm wmv"""
VIDEO_SUFFIXES = frozenset(f".{suffix}" for suffix in _SUFFIXES.split())
