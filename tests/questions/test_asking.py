"""The shipped parser, on tables that no training data holds."""

import random
import sqlite3
from contextlib import closing

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nl2code.questions.asking import ask, parse
from nl2code.questions.labelling import meaning
from nl2code_executor import InputError, Label, Step, open_source


def make_alpacas():
    rng = random.Random(0)
    return pd.DataFrame(
        {
            "name": f"{rng.choice(['Inca', 'Pisco', 'Luna'])} {number}",
            "sex": rng.choice("FM"),
            "farm": rng.choice(["High Fell", "Marsh End", "Oakridge"]),
            "Body Weight (kg)": round(rng.gauss(65, 9), 1),
            "fleece_len_cm": round(rng.uniform(5, 15), 1),
            "age": rng.randint(1, 15),
            "price_usd": rng.randint(5, 90) * 100,
            "shorn_on": f"{rng.randint(2021, 2023)}-0{rng.randint(4, 7)}-1{rng.randint(0, 9)}",
            "vaccinated": rng.choice(["yes", "no"]),
        }
        for number in range(120)
    )


ALPACAS = make_alpacas()
WEIGHT, FLEECE = "Body Weight (kg)", "fleece_len_cm"


@pytest.fixture(scope="module")
def alpacas(tmp_path_factory):
    file = tmp_path_factory.mktemp("questions") / "alpacas.csv"
    ALPACAS.to_csv(file, index=False)
    return open_source(file)


def make_database(file, spare_tables=0):
    with closing(sqlite3.connect(file)) as database:
        database.executescript("""
            CREATE TABLE potters (id INTEGER PRIMARY KEY, name TEXT, country TEXT);
            CREATE TABLE pots (id INTEGER PRIMARY KEY, potter_id INTEGER REFERENCES potters (id),
                               glaze TEXT, price REAL);
            INSERT INTO potters VALUES (1, 'Ama', 'Ghana'), (2, 'Ren', 'Japan'),
                                       (3, 'Yui', 'Japan');
            INSERT INTO pots VALUES (1, 1, 'ash', 10), (2, 2, 'ash', 20), (3, 2, 'salt', 40.5),
                                    (4, 3, 'salt', 80);
        """)
        for number in range(spare_tables):
            database.execute(f"CREATE TABLE log_{number} (id INTEGER, code TEXT, level REAL)")
    return file


def step(sub_kind, columns=(), *params):
    return Step(sub_kind, (columns,) if isinstance(columns, str) else tuple(columns), params)


@pytest.mark.parametrize(
    ("question", "steps"),
    [
        ("median body weight by farm", [step("median", WEIGHT), step("group_by", "farm")]),
        ("typical cost of females", [step("median", "price_usd"), step("where", "sex", "=", "F")]),
        (
            "mean, variance and 90th percentile of fleece length",
            [step("mean", FLEECE), step("variance", FLEECE), step("percentile", FLEECE, 90)],
        ),
        ("5% trimmed mean of price", [step("trimmed_mean", "price_usd", 0.05)]),
        ("99% confidence interval for age", [step("confidence_interval", "age", 0.99)]),
        ("standrad deviation of wieght", [step("std", WEIGHT)]),
        ("fit a weibull distribution to fleece length", [step("weibull", FLEECE)]),
        ("z-distribution of weight", [step("standard_normal", WEIGHT)]),
        ("violin plot of price by sex", [step("violin", "price_usd"), step("group_by", "sex")]),
        ("plot price against age", [step("scatter", ["age", "price_usd"])]),
        ("histogram of age with 12 bins", [step("histogram", "age", 12)]),
        (
            "how many alpacas at marsh end are older than 10?",
            [step("size"), step("where", "farm", "=", "Marsh End"), step("where", "age", ">", 10)],
        ),
        (
            "total price in May 2022",
            [step("sum", "price_usd"), step("where", "shorn_on", "=", "2022-05")],
        ),
        (
            "top 3 names by price",
            [
                step("select", ["name", "price_usd"]),
                step("order_by", "price_usd", "desc"),
                step("limit", (), 3),
            ],
        ),
        (
            "what share of alpacas are vaccinated, per farm",
            [step("share", "vaccinated", "=", "yes"), step("group_by", "farm")],
        ),
    ],
)
def test_reads_the_question(alpacas, question, steps):
    parsed = parse(alpacas, question)
    assert parsed.is_sure, parsed.notes
    assert meaning(parsed.label) == meaning(Label("", "alpacas", tuple(steps)))


def test_numbers_come_from_the_data():
    answer = ask(ALPACAS, "average weight of males by farm")
    expected = ALPACAS[ALPACAS.sex == "M"].groupby("farm")[WEIGHT].mean()
    assert dict(map(tuple, answer.tables[0].rows)) == pytest.approx(expected.to_dict())


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("average blood pressure by farm", "blood pressure"),
        ("mean price where farm is Timbuktu", "Timbuktu"),
        ("delete all the males", "never changes"),
        ("tell me a joke", "about this data"),
        ("7-day rolling average of price", "can't compute"),
        ("now by farm", "no earlier answer"),
        ("???", "about this data"),
    ],
)
def test_declines_and_says_why(alpacas, question, cause):
    answer = ask(alpacas, question)
    assert (answer.status, answer.tables, answer.sql) == ("unclear", [], "")
    assert cause in answer.notes[0]


def test_a_number_is_used_or_the_question_is_declined(alpacas):
    for question in ("mean price 4200", "median age by farm 37", "histogram of weight ~ 2019"):
        parsed = parse(alpacas, question)
        assert not parsed.is_sure or question.split()[-1] in meaning(parsed.label)


def test_follow_ups_amend_the_last_label_and_other_questions_ignore_it(alpacas):
    label, readings = None, []
    for question in (
        "mean weight by sex",
        "now by farm",
        "only females",
        "as a box plot",
        "max age",
    ):
        parsed = parse(alpacas, question, previous=label)
        label = parsed.label
        readings.append([(each.sub_kind, *each.columns, *each.params) for each in label.steps])
    mean, females, by_farm = ("mean", WEIGHT), ("where", "sex", "=", "F"), ("group_by", "farm")
    assert readings[1:] == [
        [mean, by_farm],
        [mean, females, by_farm],
        [("box", WEIGHT), females, by_farm],
        [("max", "age")],
    ]


@pytest.mark.parametrize("spare_tables", [0, 200])
def test_picks_the_table_and_joins(tmp_path, spare_tables):
    file = make_database(tmp_path / "pottery.sqlite", spare_tables)
    assert ask(file, "how many potters are there?").tables[0].rows == [[3]]
    assert ask(file, "total price by country").tables[0].rows == [["Ghana", 10], ["Japan", 140.5]]
    assert ask(file, "how many pots by Ren").tables[0].rows == [[2]]


def test_the_question_picks_between_two_keys_to_one_table(tmp_path):
    with closing(sqlite3.connect(tmp_path / "ferries.sqlite")) as database:
        database.executescript("""
            CREATE TABLE ports (id INTEGER PRIMARY KEY, country TEXT);
            CREATE TABLE crossings (origin_id INTEGER REFERENCES ports (id), fare REAL,
                                    destination_id INTEGER REFERENCES ports (id));
            INSERT INTO ports VALUES (1, 'Malta'), (2, 'Italy'), (3, 'Italy');
            INSERT INTO crossings VALUES (1, 10.5, 2), (1, 20, 3);
        """)
    answer = ask(tmp_path / "ferries.sqlite", "total fare by country of the destination port")
    assert answer.tables[0].rows == [["Italy", 30.5]]


def test_finds_the_column_among_500():
    wide = ALPACAS.join(pd.DataFrame({f"sensor_{n}": [n + 0.5] * 120 for n in range(491)}))
    assert ask(wide, "median fleece length").tables[0].rows == [[ALPACAS[FLEECE].median()]]
    assert ask(wide, "mean of sensor 317").tables[0].rows == [[317.5]]


def test_finds_a_value_beyond_those_that_are_listed():
    many = pd.DataFrame({"customer": [f"Firm {n}" for n in range(3000)] + ["Zanzibar Spice"]})
    many["amount"] = range(len(many))
    answer = ask(many, "total amount for zanzibar spice")
    assert answer.label.steps[1].params == ("=", "Zanzibar Spice")
    assert answer.tables[0].rows == [[3000]]


def test_the_order_of_columns_changes_nothing():
    shuffled = ALPACAS[ALPACAS.columns[::-1]]
    for question in ("which farm is best", "spread of size for each group"):
        one, other = (parse(open_source(frame), question) for frame in (ALPACAS, shuffled))
        assert (one.label, one.confidence) == (other.label, other.confidence)


def test_no_question_gives_the_profile_and_a_label_skips_the_parser(alpacas):
    assert ask(alpacas, "describe the dataset").reading == ask(alpacas).reading
    answer = ask(alpacas, label='{"main_kind": "numeric", "sub_kinds": ["size"]}')
    assert answer.tables[0].rows == [[120]]


@pytest.mark.parametrize(
    ("question", "cause"),
    [(" \n", "empty"), ("mean " * 300, "longer than"), ("; 1" * 333, "longer than")],
)
def test_bad_questions_are_bad_input(alpacas, question, cause):
    with pytest.raises(InputError, match=cause):
        ask(alpacas, question)


def test_an_unreadable_column_is_reported_with_its_cause(tmp_path):
    file = tmp_path / "prices.csv"
    file.write_text("price\n" + "".join(f"{n}.5\n" for n in range(50)) + "call us\n")
    with pytest.raises(InputError, match="call us"):
        ask(file, "mean price")


def test_no_synonym_stands_in_for_an_unreadable_column(tmp_path):
    file = tmp_path / "sales.csv"
    file.write_text("qty,price,amount\n1,2.5,2.5\n2,3,tbc\n3,4,12\n2,2,4\n")
    assert ask(file, "total amount").status == "unclear"
    assert ask(file, "mean price").status == "answered"


@pytest.mark.parametrize(
    ("name", "cells", "unit", "cause"),
    [
        ("date", [45123, 45160, 45201], "month", "'date' holds numbers and not dates"),
        ("date", ["spring", "Xmas", "soon"], "year", "'date' holds text and not dates"),
        ("year", [2021, 2022, 2023], "week", "'year' holds years and not dates"),
        ("year", [2021, 2022, 2023], "year", None),
        ("built", [2021, 2022, 2023], "year", None),
        ("period", ["2023-01", "2023-02", "2023-03"], "month", None),
    ],
)
def test_a_unit_of_time_is_used_or_the_question_is_declined(name, cells, unit, cause):
    rides = pd.DataFrame({name: cells * 20, "fare": [n + 0.5 for n in range(60)]})
    answer = ask(rides, f"mean fare by {unit}")
    assert answer.status == ("unclear" if cause else "answered")
    assert not cause or cause in answer.notes[0]


@pytest.mark.parametrize("odd", [12, 40])
def test_numbers_that_were_read_as_text_are_not_called_missing(tmp_path, odd):
    fares = [f"{n}.5" for n in range(60 - odd)] + ["free"] * odd
    pd.DataFrame({"fare": fares, "minutes": range(60)}).to_csv(tmp_path / "a.csv", index=False)
    [note] = ask(tmp_path / "a.csv", "mean fare").notes
    assert all(part in note for part in ("'fare'", "text", "'free'"))


def test_a_value_is_found_with_its_accent_as_a_character_of_its_own():
    rides = pd.DataFrame({"town": ["Orl\u00e9ans", "Lyon"] * 20, "fare": [1.5, 4.5] * 20})
    assert ask(rides, "mean fare where town is Orle\u0301ans").tables[0].rows[0][-1] == 1.5


WORDS = "mean by farm age over 5 -3 in 2021 March not F females top between and or bar plot 10% of"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()) | st.text(min_size=1), min_size=1, max_size=12))
def test_any_text_gets_a_reading_or_a_reason(alpacas, words):
    previous = Label("numeric", "alpacas", (step("mean", "age"),))
    parsed = parse(alpacas, f"{' '.join(words)} ?", previous=previous)
    assert (parsed.label or parsed.profile_of) if parsed.is_sure else parsed.notes


def test_a_noun_for_the_rows_may_be_part_of_a_columns_name():
    frame = pd.DataFrame({"lodge": ["Elm", "Oak"] * 9, "nights": range(18), "booking_fee": 2.5})
    answer = ask(frame, "list the bookings where nights is over 15")
    assert len(answer.tables[0].rows) == 2
