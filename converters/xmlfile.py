"""XML for VOC and CVAT, through a parser that expands no entities and fetches nothing."""

import threading
from pathlib import Path

from lxml import etree

from converters.fitting import LabelError

Element = etree._Element
_parsers = threading.local()  # Making a parser costs as much as parsing a small file, but threads cannot share one.


def parse_xml(content: bytes, path: Path) -> Element:
    if not content.strip():
        raise LabelError(path, "the file is empty")
    if not hasattr(_parsers, "parser"):
        _parsers.parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_blank_text=True)
    try:
        root = etree.fromstring(content.lstrip(), _parsers.parser)
    except etree.XMLSyntaxError as error:
        if "encoding" in error.msg.lower():
            raise LabelError(path, "its encoding is not UTF-8, nor one that it declares; save it as UTF-8") from error
        raise LabelError(path, f"not well-formed XML, perhaps cut short ({error.msg})") from error
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():  # type: ignore[union-attr]
        raise LabelError(path, "it declares XML entities, which are never expanded")
    return root


def xml_bytes(root: Element) -> bytes:
    """UTF-8 with tabs and no declaration, as labelImg writes it."""
    etree.indent(root, space="\t")
    return etree.tostring(root.getroottree(), encoding="utf-8") + b"\n"
