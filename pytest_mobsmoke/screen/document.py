"""A device's XML, within limits."""

from __future__ import annotations

from xml.etree.ElementTree import Element, ParseError, fromstring

from pytest_mobsmoke.core.errors import InvalidArgsError

MAX_CHARACTERS = 32_000_000
MAX_ELEMENTS = 50_000
MAX_DEPTH = 500


def read_document(xml: str) -> Element:
    if len(xml) > MAX_CHARACTERS:
        raise InvalidArgsError(
            f"the tree is larger than the limit of {MAX_CHARACTERS:,} characters"
        )
    if xml.count("<") - xml.count("</") > MAX_ELEMENTS:
        raise InvalidArgsError(f"the tree has more than the limit of {MAX_ELEMENTS:,} elements")
    if "<!DOCTYPE" in xml:
        raise InvalidArgsError("the tree has a DOCTYPE, which no device writes")
    try:
        return fromstring(xml.lstrip("\ufeff \t\r\n"))
    except (ParseError, ValueError) as error:
        raise InvalidArgsError(f"the tree is not well-formed XML: {error}") from None


def too_deep() -> InvalidArgsError:
    return InvalidArgsError(f"the tree is deeper than the limit of {MAX_DEPTH} levels")
