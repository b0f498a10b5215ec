from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nl2code.questions.numbers import convert
from nl2code.questions.spans import split_question
from nl2code.questions.words import split_words

TODAY = date(2024, 5, 15)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("over $1,250.50", [1250.5]),
        ("between 10-20", [10, 20]),
        ("below -3 or minus 4", [-3, -4]),
        ("1.5k, 2 million, 3bn", [1500, 2_000_000, 3_000_000_000]),
        ("half a million", [500_000]),
        ("two hundred thousand", [200_000]),
        ("top twenty-five", [25]),
        ("the ninetieth and p99 and 5th", [90, 99, 5]),
        ("id 9007199254740993", [9007199254740993]),
        ("ids 1,2,3", [1, 2, 3]),
        ("from 2010-2015", [2010, 2015]),
        ("5kg", [5]),
    ],
)
def test_numbers(text, numbers):
    assert [span.number.value for span in split_question(text) if span.number] == numbers


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("2021-03-04", "2021-03-04", "2021-03-04"),
        ("3rd of March, 2021", "2021-03-03", "2021-03-03"),
        ("Feb 2020", "2020-02-01", "2020-02-29"),
        ("31/12/2019", "2019-12-31", "2019-12-31"),
        ("Q2 2019", "2019-04-01", "2019-06-30"),
        ("second half of 2022", "2022-07-01", "2022-12-31"),
        ("last quarter of 2022", "2022-10-01", "2022-12-31"),
        ("1990s", "1990-01-01", "1999-12-31"),
        ("last month", "2024-04-01", "2024-04-30"),
        ("last week", "2024-05-06", "2024-05-12"),
        ("past 7 days", "2024-05-09", "2024-05-15"),
        ("yesterday", "2024-05-14", "2024-05-14"),
    ],
)
def test_dates(text, first, last):
    (span,) = split_question(text, TODAY)
    assert (str(span.period.first), str(span.period.last)) == (first, last)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("Body Mass (g)", "body mass g"),
        ("InvoiceDate", "invoice date"),
        ("GDPPerCapita", "gdp per capita"),
        ("avg_amt_usd", "avg amt usd"),
        ("Größe été", "grosse ete"),
    ],
)
def test_names_split_into_words(name, words):
    assert split_words(name) == words.split()


def test_units_convert_only_to_one_that_the_name_gives():
    assert convert(4.5, "kg", "Body Mass (g)") == 4500
    assert convert(2, "hour", "WaitMinutes") == 120
    assert convert(2, "hour", "min_wait") == 2
    assert convert(4.5, "kg", "weight") == 4.5
    assert convert(2, "litre", "Vol_mL") == 2000


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text() | st.sampled_from(["1e99", "31 feb 2020", "last 999 years", "q4", "-"])))
def test_any_text_splits_into_ordered_spans(parts):
    question = " ".join(parts)
    spans = split_question(question)
    assert all(question[span.start : span.end] == span.text for span in spans)
    assert all(span.word for span in spans)
    assert all(one.end <= other.start for one, other in pairwise(spans))
