"""Linking, with word vectors that know nothing, so that each synonym comes from the thesaurus."""

import numpy as np
import pytest

from nl2code.questions.catalog import Catalog, Field, Relation
from nl2code.questions.lexicon import Lexicon
from nl2code.questions.linking import link_question
from nl2code.questions.spans import split_question
from nl2code.questions.synonyms import Synonyms, index_senses
from nl2code.questions.values import ALIKE, index_values

NAMES = [["tenure", "years of service"], ["salary", "wage"], ["wage", "bet"], ["rate", "speed"]]
VALUES = [["cancelled", "called off"], ["F", "female"], ["done", "finished", "complete"]]
SYNONYMS = Synonyms(names=index_senses(NAMES), values=index_senses(VALUES))
LEXICON = Lexicon(["x"], np.ones((1, 4), np.int8), 0, SYNONYMS)


def links_of(question, *fields):
    catalog = Catalog.of([Relation("t", fields)], [])
    links = link_question(split_question(question), catalog, LEXICON)
    return [links[field] for field in fields]


def number(name):
    return Field("t", name, "number", "number")


def test_a_phrase_links_to_its_one_word_synonym():
    tenure, salary = links_of("longest years of service", number("Tenure"), number("salary"))
    assert tenure.names.keys() == {1, 3}
    assert not salary.names


def test_a_synonym_of_a_whole_name_beats_one_of_a_part_and_loses_to_the_name_itself():
    fields = number("salary_band"), number("salary"), number("wages")
    part, whole, exact = (link.strength for link in links_of("mean wage", *fields))
    assert 0 < part < whole < exact


def test_synonyms_are_not_chained():
    assert not links_of("mean bet", number("salary"))[0].names


def test_a_value_is_found_by_its_synonym():
    status = Field("t", "status", "text", "category", ("Cancelled", "Open"))
    assert links_of("which were called off", status)[0].values == {2: ALIKE, 3: ALIKE}
    assert index_values(status.values, LEXICON).match("called off") == (["Cancelled"], ALIKE)


@pytest.mark.parametrize(
    ("cells", "said"), [(("A", "B", "C", "D", "F"), "female"), (("done", "finished"), "complete")]
)
def test_neither_a_lone_letter_nor_one_of_two_synonyms_is_assumed(cells, said):
    assert index_values(cells, LEXICON).match(said).values == []


def test_a_lexicon_keeps_its_synonyms_and_one_saved_with_kinship_alone_still_opens(tmp_path):
    LEXICON.save(tmp_path)
    assert Lexicon.load(tmp_path).synonyms == SYNONYMS
    text = b'{"words": ["x"], "common": 0, "kinship": {"pay": {"wage": 0.3}}}'
    np.savez(tmp_path / "lexicon.npz", text=np.frombuffer(text, np.uint8), vectors=np.ones((1, 4)))
    assert Lexicon.load(tmp_path).synonyms == Synonyms({"pay": {"wage": 0.3}})


@pytest.mark.parametrize(
    ("question", "eclipsed"),
    [
        ("mean net pay", {"gross_pay", "pay"}),
        ("mean pay", {"gross_pay", "net_pay"}),
        ("net pay against gross pay", {"pay"}),
        ("net pay against pay", {"gross_pay"}),
        ("pay, both gross and net", set()),
    ],
)
def test_a_name_that_is_spelt_out_eclipses_its_siblings_of_the_same_kind(question, eclipsed):
    fields = [*map(number, ("net_pay", "gross_pay", "pay")), Field("t", "pay_day", "date", "date")]
    links = zip(fields, links_of(question, *fields), strict=True)
    assert {field.name for field, link in links if link.is_eclipsed} == eclipsed


def test_a_tables_name_before_a_columns_picks_that_table():
    fields = [Field(table, "Name", "text", "text") for table in ("Genre", "Track")]
    catalog = Catalog.of([Relation(field.table, (field,)) for field in fields])
    links = link_question(split_question("count by genre name"), catalog, LEXICON)
    assert [links[field].is_eclipsed for field in fields] == [False, True]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("unitsinstock", "units in stock"),
        ("percstock", "perc stock"),
        ("bdate", "b date"),
        ("stockid", "stock id"),
        ("percen", "percen"),
        ("porphyria", "porphyria"),
    ],
)
def test_a_glued_name_is_taken_apart_and_a_strange_word_is_not(name, words):
    common = ["in", "id", "unit", "stock", "percent", "date"]
    lexicon = Lexicon([*common, "sin"], np.ones((7, 4), np.int8), len(common), Synonyms())
    assert lexicon.name_words(name) == tuple(words.split())


def test_a_cell_that_was_cut_short_is_found_by_its_whole_word():
    assert index_values(("carni", "herbi"), LEXICON).match("herbivores") == (["herbi"], ALIKE)
