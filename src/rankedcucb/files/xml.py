"""Writing XML, with users' text kept as text."""

import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from .output import whole_file

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def leaf(parent: Element, tag: str, text: object) -> None:
    SubElement(parent, tag).text = _NOT_XML.sub("\ufffd", str(text))


def save(root: Element, path: Path) -> None:
    ElementTree.indent(root, " ")
    with whole_file(path) as draft:
        ElementTree.ElementTree(root).write(draft, "UTF-8", xml_declaration=True)
