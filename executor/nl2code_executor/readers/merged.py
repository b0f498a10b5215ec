"""A sheet's merged cells, whose value is kept only in the first of them."""

from ..code import mapping, quoted
from .numbers import PLAIN
from .outline import Outline
from .rows import filled

Span = tuple[tuple[int, int], tuple[int, int]]
"""The row and column of the first cell, and of the last."""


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
