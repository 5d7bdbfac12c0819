import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from core import images
from core.errors import FileError
from core.images import IMAGE_SUFFIXES, image_size, inspect_image, load_image, read_header, save_image
from core.walking import files_below
from tests.converters.making import picture, write, write_image


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(tmp_path, suffix, orientation):
    path = write_image(tmp_path / f"a{suffix}", exif=exif(orientation))
    with Image.open(path) as opened:
        upright = np.asarray(ImageOps.exif_transpose(opened))
    assert np.array_equal(load_image(path), upright)
    assert image_size(path) == inspect_image(path).size == ((120, 160) if orientation >= 5 else (160, 120))


@pytest.mark.parametrize(("mode", "name"), [("CMYK", "a.jpg"), ("L", "a.jpg"), ("RGBA", "a.png"), ("P", "a.png")])
def test_every_mode_becomes_rgb(tmp_path, mode, name):
    stored = Image.fromarray(picture(1)).convert(mode)
    stored.save(tmp_path / name)
    loaded = load_image(tmp_path / name)
    assert (loaded.shape, loaded.dtype) == ((120, 160, 3), np.uint8)
    assert np.abs(loaded.astype(int) - np.asarray(stored.convert("RGB"))).mean() < 4


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("channels", [1, 3])
def test_twelve_bits_are_stretched(tmp_path, name, channels):
    ramp = np.tile(np.linspace(0, 4095, 64).astype(np.uint16)[None, :, None], (8, 1, channels))
    cv2.imwrite(str(tmp_path / name), ramp)
    assert load_image(tmp_path / name)[0, [0, 32, 63], 0].tolist() == [0, 130, 255]


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.bmp"])
def test_a_truncated_image_is_named(tmp_path, name):
    path = write_image(tmp_path / name)
    write(path, path.read_bytes()[: path.stat().st_size // 2])
    for read in (load_image, inspect_image):
        with pytest.raises(FileError, match=f"{name}.*truncated"):
            read(path)


def test_data_after_the_end_marker_is_harmless(tmp_path):
    path = write_image(tmp_path / "caméra 1.jpg")
    write(path, path.read_bytes() + b"the recorder's own notes")
    assert inspect_image(path).size == (160, 120)


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"icc_profile": b"x" * 20_000}, {"format": "PNG"}])
def test_the_quick_header_agrees_with_the_full_one(tmp_path, options):
    path = write_image(tmp_path / "a.jpg", **options)
    assert inspect_image(path) == read_header(path)


@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"<html>", "not an image"), (None, "no such file")])
def test_what_is_no_image_is_refused(tmp_path, content, cause):
    if content is not None:
        write(tmp_path / "a.jpg", content)
    for read in (load_image, image_size, inspect_image):
        with pytest.raises(FileError, match=cause):
            read(tmp_path / "a.jpg")


def test_the_size_limit_is_the_reason_given(tmp_path, monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    with pytest.raises(FileError, match="160×120, above the limit"):
        inspect_image(write_image(tmp_path / "a.jpg"))


def test_saved_images_read_back(tmp_path):
    save_image(tmp_path / "a.png", picture(2))
    assert np.array_equal(load_image(tmp_path / "a.png"), picture(2))


def test_images_are_found_in_natural_order_without_hidden_ones(tmp_path):
    for name in ("f10.JPG", "f2.png", "._f2.png", ".trash/f1.jpg", "sub/f1.jpg", "notes.txt"):
        write(tmp_path / name, "")
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    assert [path.relative_to(tmp_path).as_posix() for path in files_below(tmp_path, IMAGE_SUFFIXES)] == [
        "f2.png",
        "f10.JPG",
        "sub/f1.jpg",
    ]
