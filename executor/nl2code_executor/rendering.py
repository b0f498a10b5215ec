"""An answer as Markdown or as plain text. A cell's text is only ever text."""

import re
import unicodedata
from collections.abc import Callable

from .answer import Answer, Cell, ResultTable
from .wording import counted

_MOST_ACROSS = 100


def to_text(answer: Answer, *, max_rows: int = 50, code: bool = False) -> str:
    """For a terminal. With `code`, the Python follows, and the SQL unless it is a profile's."""
    parts = [_plain(answer.reading)]
    for table in answer.tables:
        parts.append("\n".join([*_titles(answer, table), *_text_table(table, max_rows)]))
    parts.append(f"Figure: {_plain(answer.figure)}" if answer.figure else "")
    parts.append("\n".join(f"- {_plain(note)}" for note in answer.notes))
    if answer.alternatives:
        readings = (f"- {_plain(other.reading)}" for other in answer.alternatives)
        parts.append("\n".join([f"{_invitation(answer)}:", *readings]))
    for text in (answer.python, answer.sql if answer.label else "") if code else ():
        parts.append("\n".join(map(_printable, text.rstrip().split("\n"))))
    return "\n\n".join(filter(None, parts)) + "\n"


def to_markdown(answer: Answer, *, max_rows: int = 1000, code: bool = True) -> str:
    parts = [f"# {escaped(answer.reading or 'No confident answer')}"]
    if answer.figure:
        parts.append(f"![{escaped(answer.reading)}]({answer.figure.absolute().as_uri()})")
    for table in answer.tables:
        parts += [f"## {escaped(title)}" for title in _titles(answer, table)]
        parts.append(markdown_table(table, max_rows))
    parts.append("\n".join(f"- {escaped(note)}" for note in answer.notes))
    if answer.alternatives:
        parts.append(f"## {_invitation(answer)}")
        parts.append("\n".join(f"- {escaped(other.reading)}" for other in answer.alternatives))
    for language, text in {"Python": answer.python, "SQL": answer.sql}.items() if code else ():
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        parts += [f"## {language}", f"{fence}{language.lower()}\n{text.rstrip()}\n{fence}"] * bool(
            text
        )
    return "\n\n".join(filter(None, parts)) + "\n"


def markdown_table(table: ResultTable, max_rows: int) -> str:
    header, *rows = _aligned(table, max_rows, escaped)
    rule = [
        "-" * max(_width(name) - 1, 2) + ":-"[not right]
        for name, right in zip(header, _numeric(table), strict=True)
    ]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
    return "\n".join(lines + [f"\n{line}" for line in _remainder(table, max_rows)])


def escaped(text: object) -> str:
    """Text that Markdown shows as it is: no emphasis, link, image, HTML or mathematics."""
    marks = r"[\\`*\[\]<>|~&$#]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|@"
    return re.sub(marks, r"\\\g<0>", _plain(text))


def cell_text(cell: Cell) -> str:
    """Six significant digits, but never fewer than the whole part and two decimals."""
    if isinstance(cell, float):
        is_long = 1e4 <= abs(cell) < 1e15
        return f"{cell:.2f}".removesuffix(".00") if is_long else f"{cell:.6g}"
    return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell)


def _text_table(table: ResultTable, max_rows: int) -> list[str]:
    header, *rows = _aligned(table, max_rows, _plain)
    if len(rows) == 1 and len("  ".join(header)) > _MOST_ACROSS:
        width = max(_width(name.strip()) for name in header)
        return [
            f"{_padded(n.strip(), width, False)}  {c.strip()}"
            for n, c in zip(header, rows[0], strict=True)
        ]
    rule = ["-" * _width(name) for name in header]
    return ["  ".join(row).rstrip() for row in (header, rule, *rows)] + _remainder(table, max_rows)


def _aligned(table: ResultTable, max_rows: int, show: Callable[[str], str]) -> list[list[str]]:
    rows = [list(map(show, table.columns))]
    rows += [[show(cell_text(cell)) for cell in row] for row in table.rows[:max_rows]]
    widths = [min(max(map(_width, column)), _MOST_ACROSS) for column in zip(*rows, strict=True)]
    return [list(map(_padded, row, widths, _numeric(table))) for row in rows]


def _numeric(table: ResultTable) -> list[bool]:
    return [
        any(type(row[i]) in (int, float) for row in table.rows) for i in range(len(table.columns))
    ]


def _remainder(table: ResultTable, max_rows: int) -> list[str]:
    more = table.total_rows - len(table.rows[:max_rows])
    return [f"... and {counted(more, 'more row')}"] if more > 0 else []


def _titles(answer: Answer, table: ResultTable) -> list[str]:
    return [_plain(table.title)] if table.title and len(answer.tables) > 1 else []


def _invitation(answer: Answer) -> str:
    return "Did you mean" if answer.status == "unclear" else "You could also ask"


def _plain(text: object) -> str:
    """One line, with no control character that a terminal would obey."""
    return _printable(re.sub(r"[\t\r\n\u2028\u2029]+", " ", str(text)))


def _printable(text: str) -> str:
    controls = "[\0-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(controls, lambda match: ascii(match[0])[1:-1], text)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF")
        for c in text
    )


def _padded(text: str, width: int, right: bool) -> str:
    gap = " " * (width - _width(text))
    return gap + text if right else text + gap
