from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from PIL import Image

from converters.choices import WrongSize
from converters.discover import read_dataset
from converters.fitting import turned
from converters.voc import VocDocument, parse_voc
from core.dataset import Annotation
from core.images import Header, load_image, read_header
from tests.converters.making import CAR, PERSON, boxes_of, labelled, messages, voc_xml, write, write_image


def read_one(folder, content, **options):
    write_image(folder / "a.jpg")
    write(folder / "a.xml", content)
    return read_dataset(folder, **options)


@pytest.mark.parametrize(
    "content",
    [
        voc_xml(("person", " 16.0 ", "24,0", "4.8e1", "\n96\n")),
        voc_xml(PERSON, size=None),
        voc_xml(PERSON, size=("160.0", "120.0"), extra="<filename>other.png</filename><!-- note -->"),
        "\ufeff" + voc_xml(PERSON).replace("><", ">\r\n<"),
        '\n\n<?xml version="1.0"?>' + voc_xml(PERSON),
        voc_xml(PERSON).encode("utf-16"),
        "<annotation><object><bndbox><ymax>96</ymax><xmax>48</xmax><ymin>24</ymin><xmin>16</xmin></bndbox>"
        "<name> person </name></object></annotation>",
        voc_xml((*PERSON, "<part><name>head</name><bndbox><xmin>1</xmin></bndbox></part>")),
    ],
)
def test_files_as_tools_save_them_read_alike(tmp_path, content):
    dataset = read_one(tmp_path, content)
    assert boxes_of(dataset.samples[0]) == [PERSON]
    assert not dataset.problems


def test_swapped_corners_are_ordered_with_a_warning(tmp_path):
    dataset = read_one(tmp_path, voc_xml(("person", 48, 96, 16, 24)))
    assert boxes_of(dataset.samples[0]) == [PERSON]
    assert "swapped" in messages(dataset)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (voc_xml(PERSON)[:-30], "cut short"),
        (voc_xml(("行人", 1, 1, 9, 9)).encode("gbk"), "encoding"),
        (voc_xml(("person", "nan", 1, 9, 9)), "'nan' is not a usable number"),
        (voc_xml(("person", "", 1, 9, 9)), "missing"),
        (voc_xml(("", 1, 1, 9, 9)), "no <name>"),
        (voc_xml(extra="<object><name>car</name></object>"), "no <bndbox>"),
        ("<html/>", "not a Pascal VOC file"),
        (voc_xml(PERSON, size=(320, 240)), "320×240, but the image is 160×120"),
    ],
)
def test_a_bad_file_is_named_and_stops_no_other(tmp_path, content, cause):
    good = labelled(tmp_path / "b.jpg", CAR)
    dataset = read_one(tmp_path, content)
    (problem,) = dataset.problems
    assert (problem.path.name, problem.image.name, problem.error) == ("a.xml", "a.jpg", True)
    assert cause in problem.message
    assert [sample.image for sample in dataset.samples] == [good]
    assert not dataset.unlabelled


@pytest.mark.parametrize("declaration", ['SYSTEM "{uri}"', '"private"'])
def test_entities_are_not_expanded(tmp_path, declaration):
    uri = write(tmp_path / "other.dat", "private").as_uri()
    doctype = f"<!DOCTYPE annotation [<!ENTITY name {declaration.format(uri=uri)}>]>"
    dataset = read_one(tmp_path, doctype + voc_xml(("&name;", 1, 1, 9, 9)))
    assert not dataset.samples
    assert "entities" in messages(dataset)


@pytest.mark.parametrize(("answer", "box"), [(WrongSize.SCALE, ("person", 8, 12, 24, 48)), (WrongSize.KEEP, PERSON)])
def test_a_wrong_size_is_settled_by_the_user(tmp_path, answer, box):
    assert boxes_of(read_one(tmp_path, voc_xml(PERSON, size=(320, 240)), wrong_size=answer).samples[0]) == [box]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_turn_with_their_pixels(tmp_path, orientation):
    pixels, tags = np.zeros((120, 160, 3), np.uint8), Image.Exif()
    pixels[24:96, 16:48], tags[0x0112] = 255, orientation
    path = write_image(tmp_path / "a.png", pixels, exif=tags)
    rows, columns = np.nonzero(load_image(path)[..., 0])
    assert turned(PERSON[1:], read_header(path)) == (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)


def test_an_edit_keeps_what_it_does_not_touch(tmp_path):
    first = ("person", "16.370", 24, 48, 96, "<pose>Left</pose><track>17</track>")
    path = write(tmp_path / "a.xml", voc_xml(first, (*CAR, "<plate>AB 12</plate>"), extra="<camera>gate</camera>"))
    document = VocDocument.load(path, tmp_path / "a.jpg", Header((160, 120)))
    person, car = document.annotations
    saved = etree.fromstring(document.render([replace(person, box=(16.37, 24, 50, 96))], verified=True))
    kept = ["camera", "object/pose", "object/track", "object/bndbox/xmin", "object/bndbox/xmax", "filename"]
    assert [saved.findtext(tag) for tag in kept] == ["gate", "Left", "17", "16.370", "50", "a.jpg"]
    assert (saved.get("verified"), len(saved.findall("object"))) == ("yes", 1)
    assert etree.fromstring(document.render([person, car])).findtext("object[2]/plate") == "AB 12"


def test_a_new_file_has_what_labelimg_reads(tmp_path):
    document = VocDocument(tmp_path / "a.xml", tmp_path / "a.jpg", (160, 120))
    content = document.render([Annotation("piéton", (16.0, 24.0, 160.0, 96.0))])
    assert content.startswith(b"<annotation>\n\t<folder>")
    saved = etree.fromstring(content)
    tags = ["filename", "size/width", "object/name", "object/truncated", "object/difficult", "object/bndbox/xmin"]
    assert [saved.findtext(tag) for tag in tags] == ["a.jpg", "160", "piéton", "1", "0", "16"]


corners = st.tuples(*[st.integers(-400, 8000).map(lambda value: value / 8)] * 4)
names = st.text("ab<&>\"'é行", min_size=1)
marks = st.sampled_from([{}, {"difficult": True}, {"ignore": True}, {"model": "improved"}])


@given(st.lists(st.builds(lambda name, box, mark: Annotation(name, box, **mark), names, corners, marks)), st.booleans())
def test_what_is_written_reads_back(tmp_path_factory, annotations, verified):
    path = tmp_path_factory.getbasetemp() / "a.xml"
    content = VocDocument(path, path.with_suffix(".jpg"), (160, 120)).render(annotations, verified)
    assert parse_voc(content, path, []) == (annotations, (160, 120), verified)
