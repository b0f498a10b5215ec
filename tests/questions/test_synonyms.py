"""The thesaurus, with word vectors that know nothing, so that every link comes from it."""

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
