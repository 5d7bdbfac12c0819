import pytest
from PIL import Image

from core.origin import Origin, read_origin


def test_an_origin_is_read_back(tmp_path):
    origin = Origin('北门 "1".mp4', "ab12", 7, 0.28)
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", comment=origin.as_comment())
    assert read_origin(tmp_path / "a.jpg") == origin


@pytest.mark.parametrize("comment", [b"Lavc60.3", b"[1]", b"\xff\xfe\x00", b'{"farwatch_frame": 1}', b"[" * 9000])
def test_other_comments_are_no_origin(tmp_path, comment):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", comment=comment)
    assert read_origin(tmp_path / "a.jpg") is None


def test_other_files_have_no_origin(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    assert read_origin(tmp_path / "a.png") is None
    assert read_origin(tmp_path / "missing.jpg") is None
