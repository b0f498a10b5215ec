"""A large file, read in blocks, gives just what the careful reader of small ones gives."""

import gzip
import random

import pytest

from nl2code_executor import InputError, execute, open_source
from nl2code_executor.readers import blocks, delimited, text_file

from .helpers import close_files, label, step

USUAL = {
    "text": ["Ely", "Bath", "St Ives", "Zürich", ""],
    "quoted": ['"Ely"', '"Smith, Jo"', '"say ""hi"""', '""'],
    "decimal": ["1.5", "-0.1", "1234.56789", "2.2250738585072014e-308", "7", ""],
    "gappy": ["1.25", "NA", "3.5"],
    "whole": ["1", "-20", "9007199254740993"],
    "day": ["2024-01-31", "1999-12-01", ""],
    "moment": ["31/01/2024 10:30", "02/03/2024 00:00"],
    "money": ["$1.50", "$20.25"],
    "flag": ["true", "FALSE"],
}
ODD = [
    *(" Ely ", " ", "Zu\u0308rich", "#N/A", "nan", "inf", "+1.5", " 2.5", "1e3", "0x1F", "007"),
    *("1e999", "1.", ".5", '"2.5"', "2023-02-30", "9" * 25, '5" nail', '"two\nlines"', '"a"b'),
    *('"never closed', "one,more", "\ufeffEly", " #N/A", "inf ", '  "a"', '"a" ', '"a" "b"'),
]


@pytest.fixture
def outcomes(monkeypatch, tmp_path):
    """Gives a file's rows or error as a small file and as a large one, and if Arrow read that."""
    close_files()
    monkeypatch.setenv("NL2CODE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 300)

    def outcome(path, columns):
        try:
            source = open_source(path)
            return execute(source, label(step("select", *columns))).tables[0].rows
        except InputError as error:
            return str(error)
        finally:
            close_files()

    def both(path, *columns):
        careful = outcome(path, columns)
        with monkeypatch.context() as patch:
            patch.setattr(delimited, "_LARGE_BYTES", 0)
            patch.setattr(text_file, "HEAD_BYTES", 1500)
            quick = outcome(path, columns)
        copies = (tmp_path / "cache").glob("tables/*.parquet")
        return careful, quick, any(b"parquet-cpp-arrow" in copy.read_bytes() for copy in copies)

    return both


def usual_rows(rng):
    return [[rng.choice(cells) for cells in USUAL.values()] for _ in range(40)]


def text_of(rows, end="\n", delimiter=","):
    return end.join(delimiter.join(row) for row in [USUAL, *rows])


@pytest.mark.parametrize(
    ("name", "above", "end", "delimiter"),
    [
        ("a.csv", "", "\n", ","),
        ("a.csv", "\ufeff", "\r\n", ";"),
        ("a.csv", "Orders\r\r", "\r", ","),
        ("a.tsv", "Orders\n\n", "\n", "\t"),
    ],
)
def test_a_regular_file_is_read_by_arrow(outcomes, tmp_path, name, above, end, delimiter):
    text = above + text_of(usual_rows(random.Random(0)), end, delimiter)
    (tmp_path / name).write_bytes(text.encode())
    careful, quick, is_by_arrow = outcomes(tmp_path / name)
    assert (len(quick), quick, is_by_arrow) == (40, careful, True)


@pytest.mark.parametrize("cell", ODD)
def test_a_late_odd_cell_means_the_same(outcomes, write, cell):
    rng = random.Random(cell)
    rows = usual_rows(rng)
    for name in ("text", "decimal", "whole"):
        rows[rng.randrange(30, 39)][list(USUAL).index(name)] = cell
    careful, quick, _ = outcomes(write(text_of(rows)), "text", "decimal", "whole")
    assert quick == careful


@pytest.mark.parametrize(
    ("name", "cell"),
    [("decimal", "+inf"), ("decimal", "1_0.5"), ("day", "24-01-05  "), ("day", "0000-01-01")],
)
def test_a_late_cell_is_not_left_to_the_engines_cast(outcomes, write, name, cell):
    rows = usual_rows(random.Random(0))
    rows[35][list(USUAL).index(name)] = cell
    careful, quick, _ = outcomes(write(text_of(rows)), name)
    assert quick == careful


@pytest.mark.parametrize("cell", ['  "a"', '"a" "b"'])
def test_late_spaces_round_quotes_are_not_left_to_duckdb(outcomes, write, cell):
    text = "k,x\n" + "key,word\n" * 200 + f"key,{cell}\nkey,word\n"
    careful, quick, _ = outcomes(write(gzip.compress(text.encode()), "a.csv.gz"))
    assert quick == careful


@pytest.mark.parametrize("row", [[], [""] * 9, ['""'] * 9, ["Ely"], [*[""] * 8, "true"]])
def test_a_late_odd_row_means_the_same(outcomes, write, row):
    rows = usual_rows(random.Random(0))
    rows[35] = row
    careful, quick, _ = outcomes(write(text_of(rows)), "decimal")
    assert quick == careful


@pytest.mark.parametrize("columns", [(), ("decimal",), ("text",)])
@pytest.mark.parametrize("row", [[" "] * 9, ["\u00a0", *[""] * 8], [" Ely", *[" "] * 8]])
def test_a_late_row_of_spaces_is_empty(outcomes, write, row, columns):
    rows = usual_rows(random.Random(0))
    rows[35] = row
    careful, quick, _ = outcomes(write(text_of(rows)), *columns)
    assert (len(quick), quick) == (39 + ("Ely" in row[0]), careful)


@pytest.mark.parametrize("columns", [(), ("decimal",), ("text",)])
@pytest.mark.parametrize("first", ["text", "\ufefftext", '\ufeff"text"'])
def test_a_late_repeat_of_the_header_is_left_out(outcomes, write, first, columns):
    rows = usual_rows(random.Random(0))
    rows[30][2], rows[35] = "#N/A", [first, *list(USUAL)[1:]]
    careful, quick, _ = outcomes(write(text_of(rows)), *columns)
    assert (len(quick), quick) == (39, careful)


@pytest.mark.parametrize("gap", ['""', " "])
def test_a_late_gap_in_the_only_column_is_a_missing_value(outcomes, write, gap):
    careful, quick, _ = outcomes(write("x\n" + "1.5\n" * 500 + f"{gap}\n\n2.5\n"))
    assert (quick[-2:], quick) == ([[None], [2.5]], careful)


@pytest.mark.parametrize(("end", "empty_rows"), [("\n", 0), ("\r", 0), ("\r\n", 30_000)])
def test_a_totals_row_is_left_out(outcomes, tmp_path, end, empty_rows):
    lines = ["town,sales", *["Ely,2"] * 400, "Total,800", *[","] * empty_rows]
    (tmp_path / "a.csv").write_bytes(end.join(lines).encode())
    careful, quick, _ = outcomes(tmp_path / "a.csv")
    assert (len(quick), quick) == (400, careful)
