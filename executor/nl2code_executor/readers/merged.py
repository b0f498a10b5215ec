"""A sheet's merged cells, whose value is kept only in the first of them."""

import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ..code import mapping, quoted
from .numbers import PLAIN
from .outline import Outline
from .rows import filled

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Span = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the first cell, and of the last."""

_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def spans_in_ods(path: Path) -> dict[str, list[Span]]:
    """By sheet, if the file is an OpenDocument one, whose merged cells calamine doesn't give."""
    content = b""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as book:
        content = book.read("content.xml")
    if b"-spanned=" not in content:
        return {}
    from xml.etree import ElementTree

    sheets = ElementTree.fromstring(content).iter(f"{_ODS}table")
    return {sheet.get(f"{_ODS}name", ""): list(_spans(sheet)) for sheet in sheets}


def _spans(sheet: "Element") -> Iterator[Span]:
    def number(element: "Element", what: str) -> int:
        return max(int(element.get(f"{_ODS}number-{what}", 1)), 1)

    top = 0
    for row in sheet.iter(f"{_ODS}table-row"):
        left = 0
        for cell in row:
            height, width = number(cell, "rows-spanned"), number(cell, "columns-spanned")
            if height * width > 1:
                yield (top, left), (top + height - 1, left + width - 1)
            left += number(cell, "columns-repeated")
        top += number(row, "rows-repeated")


def join_header(rows: list[list[str]], merged: list[Span], outline: Outline) -> int | None:
    """Make "2024" over "Q1" and "Q2" one header, and give its row's number. None if it is one."""
    for top in range(max(outline.header_index - 1, 0), min(outline.start, len(rows) - 1)):
        upper, lower = rows[top], rows[top + 1]
        bands = {
            place: upper[left]
            for (row, left), (last, right) in merged
            if row == last == top and left < right < len(upper)
            for place in range(left, right + 1)
        }
        if not (outline.header and bands and all(lower[place] for place in bands)):
            continue
        # A title can be merged too, and so can a heading over two columns of data.
        beside = [lower[place] for place, cell in enumerate(upper) if cell and place not in bands]
        has_repeats = top < outline.header_index and len({lower[p] for p in bands}) < len(bands)
        if (beside and not any(beside)) or (has_repeats and len(set(bands.values())) > 1):
            rows[top + 1] = [f"{bands.get(p, upper[p])} {c}".strip() for p, c in enumerate(lower)]
            rows[top] = []
            return top + 2
    return None


def fill_down(rows: list[list[str]], merged: list[Span], outline: Outline) -> str:
    """Give a merged label to each of its rows, and return the pandas method that does the same."""
    places = set[int]()
    for (top, place), (bottom, _) in sorted(merged, key=lambda span: span[0][1]):
        below = [row for row in rows[top + 1 : bottom + 1] if filled(row)]
        if top < outline.start or not below or not (cell := "".join(rows[top][place : place + 1])):
            continue
        # A number is a label only at the left. Further on it is an amount, to be counted once.
        if not PLAIN.fullmatch(cell) or all(p in places for p in range(place) if rows[top][p]):
            places.add(place)
            for row in below:
                row[place] = cell
    fills = {}
    for place in sorted(places):
        name = outline.names[place]
        gaps = [index for index, row in enumerate(rows[outline.start :]) if not row[place]]
        fills[name] = f"lambda df: df[{quoted(name)}].ffill()" + (f".drop({gaps})" if gaps else "")
    if not fills:
        return ""
    outline.notes.append(f"Merged cells count for each of their rows in: {', '.join(fills)}")
    return f".assign(**{mapping(fills)})"
