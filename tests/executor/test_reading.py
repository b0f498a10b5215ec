"""Files as people save them give the clean file's rows, or a message that names the cause."""

import gzip
import json
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from nl2code_executor import InputError, ReadOptions, open_source
from nl2code_executor.readers import delimited, records, text_file

from .helpers import (
    as_rows,
    ask,
    assert_same,
    by,
    close_files,
    order,
    rows,
    run_python,
    step,
    where,
)

ALL = step("select")
CLEAN = "city,day,price\nZürich,2024-01-31,1234.5\nBath,2024-02-03,-7.25\nEly,2024-03-04,\n"
ROWS = [
    ["Zürich", "2024-01-31", 1234.5],
    ["Bath", "2024-02-03", -7.25],
    ["Ely", "2024-03-04", None],
]
# Long enough that DuckDB reads the file itself, and that its end is far beyond the first rows.
FILLER = 60_000


def check(path, expected, note="", **options):
    answer = ask(path, ALL, options=ReadOptions(**options))
    assert answer.tables[0].rows == expected
    assert note in " ".join(answer.notes)
    assert_same(as_rows(run_python(answer.python)["result"], False), expected)


def edited(*pairs):
    text = CLEAN
    for old, new in pairs:
        text = text.replace(old, new)
    return text


SAVED_AS = {
    "Windows line ends": (edited(("\n", "\r\n")), ""),
    "old Mac line ends": (edited(("\n", "\r")), ""),
    "tabs": (edited((",", "\t")), "split at tabs"),
    "decimal commas": (edited((",", ";"), (".", ",")), "decimal comma"),
    "thousands points": (edited((",", ";"), (".", ","), ("1234", "1.234")), "thousands"),
    "thousands spaces": (edited((",", ";"), (".", ","), ("1234", "1\u00a0234")), "thousands"),
    "currency": (edited(("1234.5", '"$1,234.50"'), ("-7.25", "($7.25)")), "'$' dropped"),
    "percent signs": (edited(("1234.5", "1234.5%"), ("-7.25", "\u22127.25 %")), "'%' dropped"),
    "spaces after commas": (edited((",", ", ")), ""),
    "spaces round a value": (edited(("Bath", " Bath ")), ""),
    "separate accents": (edited(("ü", "u\u0308")), ""),
    "a title": ("Sales report\n\n" + CLEAN, "'Sales report'"),
    "export details": ("Exported,2024-05-01\nBy,me\n" + CLEAN, "2 rows above the table"),
    "a separator line": ("sep=;\n" + edited((",", ";")), "semicolons"),
    "a row of units": (edited(("price\n", "price\n,,(EUR)\n")), "taken for units"),
    "empty rows": (edited(("Bath", "\n,,\nBath")) + ",,\n", "2 empty rows"),
    "a row of spaces": (edited(("Bath", " , ,  \nBath")), "1 empty row"),
    "a row of dashes": (edited(("price\n", "price\n-,-,-\n")), "taken for a rule"),
    "a short rule": (edited(("price\n", "price\n---\n")), "taken for a rule"),
    "units and a rule": (edited(("price\n", "price\n,,(EUR)\n----,---,-----\n")), "for a rule"),
    "a totals row": (CLEAN + "Total,,1227.25\n", "'Total, 1227.25'"),
    "totals and a mean": (CLEAN + "Total,,1227.25\nAverage,,613.63\n", "'Average, 613.63'"),
    "a repeated header": (edited(("Ely", "\n,,\ncity,day,price\nEly")), "1 row repeating"),
    "subtotals": (
        edited(("Bath,", "Zürich Total,,1234.5\nBath,")) + "Subtotal,,-7.25\nTotal,,1227.25\n",
        "3 rows of subtotals, from 'Zürich Total, 1234.5'",
    ),
    "a count of rows": (CLEAN + "(3 rows)\n", "'(3 rows)'"),
    "a footnote": (CLEAN + "\nSource: our shop\n", "'Source: our shop'"),
    "a trailing comma": (edited(("\n", ",\n")), ""),
    "a row that ends early": (edited(("04,\n", "04\n")), "1 row ended early"),
    "a spreadsheet error": (edited(("04,", "04,#N/A")), "'#N/A' read as missing"),
    "day-first dates": (
        edited(
            ("2024-01-31", "31/01/2024"), ("2024-02-03", "03/02/2024"), ("2024-03-04", "4/3/2024")
        ),
        "day first",
    ),
    "month-first dates": (
        edited(("2024-01-31", "1/31/24"), ("2024-02-03", "2/3/24"), ("2024-03-04", "3/4/24")),
        "month first",
    ),
    "month names": (
        edited(("2024-01-31", "31 Jan 2024"), ("2024-02-03", '"February 3, 2024"')),
        "",
    ),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_ordinary_forms_give_the_clean_rows(write, name):
    text, note = SAVED_AS[name]
    check(write(text), ROWS, note)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings(write, encoding):
    check(write(CLEAN, encoding=encoding), ROWS)


def test_a_short_file_with_few_letters_is_still_utf_8(write):
    check(write("a,b\n£,x\n€,y\n"), [["£", "x"], ["€", "y"]])


def test_another_encoding_can_be_named(write):
    check(write("a,b\nЛид,1\n", encoding="cp1251"), [["Лид", 1]], encoding="cp1251")


def test_gzip_and_a_name_with_wildcards(write):
    path = write(gzip.compress(CLEAN.encode()), "sales [1]*.CSV.gz")
    check(path, ROWS)
    assert open_source(path).schema.table().name == "sales [1]*"


def test_codes_and_words_stay_as_they_are(write):
    path = write("zip,country,pet,n\n00501,NA,None,NA\n10001,DE,cat,3\n")
    check(path, [["00501", "NA", "None", None], ["10001", "DE", "cat", 3]], "'NA', which was kept")
    assert rows(path, step("count", "country"), options=ReadOptions(missing=("NA",))) == [[1]]


def test_blank_and_repeated_headers_get_names(write):
    answer = ask(write(",a,A,a_2\n1,x,y,z\n"), ALL)
    assert answer.tables[0].columns == ["column1", "a", "A_3", "a_2"]
    assert answer.tables[0].rows == [[1, "x", "y", "z"]]


def test_a_first_row_of_data_is_kept_and_years_are_headings(write):
    check(write("5.1,3,a\n4.9,2,b\n"), [[5.1, 3, "a"], [4.9, 2, "b"]], "--header-row 1")
    check(write("5.1,3,a\n4.9,2,b\n"), [[4.9, 2, "b"]], header_row=1)
    assert rows(write("land,2019,2020\nPeru,3,4\nChad,5,6\n"), step("sum", "2020")) == [[10]]


def test_headings_that_look_like_numbers(write):
    assert rows(write("city,2020 sales\nEly,1\nBath,2\n"), step("sum", "2020 sales")) == [[3]]
    assert rows(write("dose,10,20\n1,5,7\n4,5,6\n"), step("sum", "20")) == [[13]]


def test_a_header_one_name_short_follows_row_names(write):
    check(write("a,b\nr1,5,7\nr2,6,8\n"), [["r1", 5, 7], ["r2", 6, 8]], "row names")
    assert rows(write("a,b\nr1,5,7\nr2,6,8\n"), step("sum", "a")) == [[11]]


def test_an_infinite_value_is_kept_and_explained(write):
    answer = ask(write("x\n0\n1\ninf\n"), step("max", "x"), step("std", "x"))
    assert answer.tables[0].rows == [["Infinity", None]]
    assert "undefined: a value is infinite" in answer.notes[-1]


def test_one_column_with_decimal_commas(write):
    check(write("price\n1,5\n2,25\n3\n"), [[1.5], [2.25], [3.0]])


def test_a_company_called_total_is_no_totals_row(write):
    check(write("firm,sales\nBP,5\nEni,6\nTotal,7\n"), [["BP", 5], ["Eni", 6], ["Total", 7]])
    assert rows(write("film,year,n\nUp,2009,1\nTotal Recall,1990,\n"), step("size")) == [[2]]


def test_rows_that_only_resemble_a_header_or_a_subtotal_are_kept(write):
    check(write("a,b\nx,y\na,b\na,z\n"), [["x", "y"], ["a", "z"]], "repeating the header")
    check(write("word\nsome\nword\n"), [["some"], ["word"]])
    assert rows(write("sex,n\nMen,1\nWomen,2\nTotal,3\nMen,4\n"), step("size")) == [[4]]


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("between", [[[]], [["Total", None, 6], [], ["Towns"]]])
def test_of_two_tables_the_header_row_chooses_one(write, tmp_path, kind, between):
    first, second = [["a", 7, 1], ["c", 8, 2], ["e", 9, 3]], [[4, "Ely", "E"], [5, "Bath", "W"]]
    cells = [["k", "j", "x"], *first, *between, ["n", "town", "side"], *second]
    text = "".join(",".join(str(cell or "") for cell in row) + "\n" for row in cells)
    path, row = write(text) if kind == "csv" else sheet_of(tmp_path, cells), len(cells) - 2
    with pytest.raises(InputError, match=f"'n, town, side'.*--header-row 1 or --header-row {row}"):
        ask(path, ALL)
    check(path, first, f"The table from row {row}", header_row=1)
    check(path, second, "above the table", header_row=row)


def test_a_long_second_table_is_left_out(write):
    path = write("k,x\na,1\nb,2\n\ntown,n\n" + "Ely,4\n" * FILLER)
    check(path, [["a", 1], ["b", 2]], "The table from row 5", header_row=1)


def test_gaps_between_all_rows_start_no_table(write):
    check(write("k,code\n\na,x\n\nb,y\n\nc,1\n"), [["a", "x"], ["b", "y"], ["c", "1"]])


def test_a_last_row_that_may_be_a_mean_is_kept_and_noted(write):
    check(write("k,x\nGood,3\nAverage,2\n"), [["Good", 3], ["Average", 2]], "counted as data")


def test_times_with_zones_become_utc(write):
    path = write("at\n2024-01-01T23:30:00-02:00\n2024-01-02T08:00:00Z\n")
    check(path, [["2024-01-02 01:30:00"], ["2024-01-02 08:00:00"]], "UTC")


def test_whole_numbers_beyond_64_bits_are_exact(write):
    assert rows(write(f"n\n{10**30}\n1\n"), step("sum", "n")) == [[10**30 + 1]]


def test_dates_that_read_both_ways_need_an_option(write):
    path = write("day,n\n01/02/2024,1\n03/04/2024,2\n")
    for steps in (
        [step("max", "day")],
        [ALL, where("day", "=", "2024-02-01")],
        [step("size"), by("day", per="month")],
    ):
        with pytest.raises(InputError, match=r"'01/02/2024'.*--day-first or --month-first"):
            ask(path, *steps)
    assert rows(path, step("sum", "n")) == [[3]]
    assert rows(path, step("max", "day"), options=ReadOptions(day_first=True)) == [["2024-04-03"]]
    assert rows(path, step("max", "day"), options=ReadOptions(day_first=False)) == [["2024-03-04"]]


def test_numbers_that_read_both_ways_need_an_option_or_a_neighbour(write):
    path = write("a;b\n1.234;x\n5.678;y\n")
    with pytest.raises(InputError, match=r"'1\.234'.*--decimal"):
        ask(path, step("sum", "a"))
    assert rows(path, step("sum", "a"), options=ReadOptions(decimal=",")) == [[6912]]
    assert rows(path, step("max", "a"), options=ReadOptions(decimal=".")) == [[5.678]]
    assert rows(write("a;b\n1.234;0,5\n5.678;1\n"), step("sum", "a")) == [[6912]]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["9", "10", "about 12"], "'about 12'.*--missing"),
        (["$9", "€10", "$3"], "mixes units"),
        (["12%", "0.5", "3%"], "mixes units"),
        (["2023-01-31", "2023-02-30", "2023-03-01"], "'2023-02-30'"),
        (["31/01/2023", "01/31/2023", "01/01/2023"], "mixes day-first and month-first"),
    ],
)
def test_a_column_that_cannot_be_read_is_never_sorted_as_text(write, cells, cause):
    path = write("\n".join(["x", *cells]))
    for steps in (
        [step("max", "x")],
        [step("mean", "x")],
        [ALL, order("x")],
        [ALL, where("x", ">", 5)],
    ):
        with pytest.raises(InputError, match=cause):
            ask(path, *steps)
    assert rows(path, ALL) == [[cell] for cell in cells]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "it is empty"),
        ("t.csv", "a,b\n1,2\n3,4\n5,6,7\n8,9\n", "row 4 has 3 fields where the header has 2"),
        ("t.csv", 'a,b\n1,"two\n3,4\n', "line 2 has a quote"),
        ("t.csv", bytes(range(256)), "isn't UTF-8"),
        ("t.csv.gz", "a,b\n", "gzipped"),
        ("t.json", '[{"a": 1},\n{"a": }]', "line 2 isn't valid JSON"),
        ("t.json", "[1, 2]", "where a record"),
        ("t.json", '{"data": [], "page": 1}', "no records"),
        ("t.json", '{"data": [{"a": 1}, null], "page": 1}', "null where a record"),
        ("t.json", '{"range": "A1", "values": [["a"], [1]]}', "'values' holds lists"),
        ("t.json", '{"a": [1], "b": [1, 2]}', "differ in length"),
        ("t.xlsx", "a,b\n", "isn't a workbook but text"),
        ("t.xls", "<html><table>", "but HTML"),
        ("t.xlsx", "EncryptedPackage".encode("utf-16-le"), "password"),
        ("t.parquet", "a,b\n", "isn't a Parquet"),
        ("t.parquet", "PAR1 and no more", "t.parquet"),
        ("t.sqlite", "SQLite format 3\0" + "x" * 200, "t.sqlite"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(write, name, content, cause):
    with pytest.raises(InputError, match=cause):
        open_source(write(content, name))


@pytest.fixture(params=["in memory", "column by column"])
def long_file(request, write, monkeypatch):
    if request.param == "column by column":
        monkeypatch.setattr(delimited, "_LARGE_BYTES", 0)
    return lambda usual, last: write(f"k,x\n{f'key,{usual}{chr(10)}' * FILLER}{last}\n")


@pytest.mark.parametrize(
    ("usual", "last", "statistic", "expected"),
    [
        ("1", "key,2.5", "max", 2.5),
        ("1", "key,#N/A", "count", FILLER),
        ("1", "key,007", "min", "007"),
        ("1", 'key,"1,234"', "max", 1234),
        ("1", f"key,{10**20}", "max", 10**20),
        ("", "key,word", "max", "word"),
        ("2024-01-01", "key,2024-01-01 10:30:00", "max", "2024-01-01 10:30:00"),
        ("01/02/2024", "key,13/01/2024", "max", "2024-02-01"),
        ("1", ",\nkey,1", "missing_count", 0),
        ("1", "   \nkey,1\r\nkey,1", "count", FILLER + 2),
        ("1", "k,x\nkey,1", "sum", FILLER + 1),
        ("a", "k,x\nkey,x", "count", FILLER + 1),
        ("1", f"Total,{FILLER}", "max", 1),
    ],
)
def test_a_late_row_is_heeded(long_file, usual, last, statistic, expected):
    assert rows(long_file(usual, last), step(statistic, "x")) == [[expected]]


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("key,oops", "'oops'"),
        ("key,1,2\nkey,1", f"row {FILLER + 2} has 3 fields"),
        ('key,"1', "quote"),
    ],
)
def test_a_late_fault_is_named(long_file, last, cause):
    with pytest.raises(InputError, match=cause):
        ask(long_file("1", last), step("mean", "x"))


@pytest.mark.parametrize(
    ("last", "note"),
    [(",\nkey,1", "1 empty row"), ("key,1\n,\nTotal,201", "'Total, 201'"), ("Zürich,1", "1252")],
)
def test_late_rows_are_noted_and_reproduced_from_the_cache_too(write, monkeypatch, last, note):
    monkeypatch.setattr(delimited, "_LARGE_BYTES", 0)
    monkeypatch.setattr(text_file, "HEAD_BYTES", 500)
    path = write("k,x\n" + "key,1\n" * 200 + last, encoding="cp1252")
    for _ in range(2):
        check(path, [["key", 1]] * 200 + [["Zürich" if "ü" in last else "key", 1]], note)
        close_files()


def test_a_late_windows_letter_is_read(write):
    path = write("k,x\n" + "key,1\n" * FILLER + "Zürich,2\n", encoding="cp1252")
    assert rows(path, step("min", "k")) == [["Zürich"]]


RECORDS = [dict(zip(("city", "day", "price"), row, strict=True)) for row in ROWS]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORDS),
        "\n".join(map(json.dumps, RECORDS)),
        json.dumps({"status": "ok", "data": RECORDS}),
        json.dumps({"response": {"found": 3, "docs": RECORDS}}),
        json.dumps({"columns": list(RECORDS[0]), "rows": ROWS, "count": 3}),
        json.dumps({"count": 3, "daily": pd.DataFrame(RECORDS).to_dict("list")}),
        json.dumps(pd.DataFrame(RECORDS).to_dict("list")),
        pd.DataFrame(RECORDS).set_index("city").to_json(),
        pd.DataFrame(RECORDS).set_index("city").to_json(orient="index"),
        pd.DataFrame(RECORDS).to_json(),
        pd.DataFrame(RECORDS).to_json(orient="split"),
    ],
)
@pytest.mark.parametrize("large_bytes", [0, 10**6])
def test_json_shapes(write, monkeypatch, text, large_bytes):
    monkeypatch.setattr(records, "_LARGE_BYTES", large_bytes)
    check(write(text, "t.json"), ROWS)


@pytest.mark.parametrize("large_bytes", [0, 10**6])
def test_nested_objects_and_late_keys_become_columns(write, monkeypatch, large_bytes):
    monkeypatch.setattr(records, "_LARGE_BYTES", large_bytes)
    path = write('{"a": {"b/c": 1}}\n{"a": null}\n{"a": {"b/c": 2.5}, "d": "x"}\n', "t.jsonl")
    assert ask(path, ALL).tables[0].columns == ["a.b/c", "d"]
    assert rows(path, ALL) == [[1.0, None], [None, None], [2.5, "x"]]


def test_json_lists_and_nan(write):
    path = write('{"a": {"k": "x", "l": [{"m": 1}]}, "b": {"k": NaN, "l": []}}', "t.json")
    check(path, [["a", "x", '[{"m": 1}]'], ["b", None, "[]"]])


def sheet_of(path, cells, *merged):
    book = openpyxl.Workbook()
    for row in cells:
        book.active.append(row)
    for span in merged:
        book.active.merge_cells(span)
    book.save(path := path / "book.xlsx")
    return path


def test_a_merged_label_is_for_each_row_and_a_merged_amount_for_one(tmp_path):
    cells = [[2024, "N", "a", 5], [2024, "N", "b", None], [2024, None, "c", 1]]
    spans = "A2:A4", "B2:B3", "D2:D3"
    check(sheet_of(tmp_path, [["year", "area", "k", "x"], *cells], *spans), cells, "year, area")


def test_merged_cells_in_opendocument(tmp_path):
    cells = [["N", "a", 1], ["S", "b", 2], ["S", "c", 3]]
    frame = pd.DataFrame(cells, columns=["area", "k", "x"]).set_index(["area", "k"])
    frame.to_excel(path := tmp_path / "book.ods")
    check(path, cells, "Merged cells")


@pytest.mark.parametrize("first", [("k", None), (None, "k")])
def test_a_header_of_two_rows(tmp_path, first):
    header = [[first[0], 2023, None, 2024], [first[1], "x", "y", "x", "y"]]
    cells = [["a", 7, 2, 9, 4], ["b", 5, 6, 7, 8]]
    check(path := sheet_of(tmp_path, header + cells, "B1:C1", "D1:E1"), cells, "joined")
    assert rows(path, step("sum", "2024 y"), by("k")) == [["a", 4], ["b", 8]]


def test_formulas_that_were_never_calculated_are_not_computed_on(tmp_path):
    cells = [["a", 1, "=B2*2"], ["b", 3, "=B3*2"]]
    path = sheet_of(tmp_path, [["k", "x", "y"], *cells, ["Total", "=SUM(B2:B3)", "=SUM(C2:C3)"]])
    check(path, cells, "never calculated")
    assert rows(path, step("sum", "x")) == [[4]]
    with pytest.raises(InputError, match="never calculated"):
        ask(path, step("sum", "y"))


def test_each_sheet_is_a_table(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        ["Report"],
        [],
        ["city", "day", "price"],
        *([c, datetime.fromisoformat(d), p] for c, d, p in ROWS),
    ]:
        book.active.append(row)
    book.create_sheet("Empty")
    book.save(path := tmp_path / "book.xlsx")
    check(path, ROWS, "'Report'")
    assert rows(path, step("size"), table="book") == [[3]]

    other = book.create_sheet("Mixed")
    for row in [["code", "number", "typed", "typed too"], ["007", 1.234, "1.500", "0,5"]]:
        other.append(row)
    book.save(path)
    assert [table.name for table in open_source(path).schema.tables] == ["Sheet", "Mixed"]
    assert rows(path, step("select", "code", "number"), table="Mixed") == [["007", 1.234]]
    with pytest.raises(InputError, match="--decimal"):
        ask(path, step("sum", "typed"), table="Mixed")


def test_csv_spectrum(shared_data):
    paths = sorted((shared_data / "csv_spectrum" / "csvs").iterdir())
    assert len(paths) == 11
    for path in paths:
        expected = json.loads((path.parent.parent / "json" / f"{path.stem}.json").read_text())
        table = ask(path, ALL).tables[0]
        cells = [["" if cell is None else str(cell) for cell in row] for row in table.rows]
        assert [dict(zip(table.columns, row, strict=True)) for row in cells] == expected, path.name
