"""The parser's data: that it can be learnt from, and that scores on it mean what they say."""

import json
import random
from contextlib import suppress

import pytest

pytest.importorskip("torch")

from nl2code.neural.model import load_model
from nl2code.questions.catalog import Catalog, Field, Relation
from nl2code.questions.features import TAGS
from nl2code.questions.grammar import SYMBOLS
from nl2code.questions.parser import Parse, parser_for
from nl2code.questions.spans import split_question
from nl2code_executor import PATTERNS, ForeignKey, InputError, Label, Step
from nl2code_training.labels import heldout, scoring
from nl2code_training.labels.cases import Unteachable, program_of, to_example
from nl2code_training.labels.composing import blank_domain, compose, rules
from nl2code_training.labels.cues import compose_with_cue
from nl2code_training.labels.labelled import case_of, steps_of
from nl2code_training.labels.notation import QUESTIONS, read_domains
from nl2code_training.labels.pairs import read_label, read_pairs
from nl2code_training.labels.recombining import Staging
from nl2code_training.labels.sql import Inexpressible, Query
from nl2code_training.labels.task import written_domains


@pytest.fixture(scope="module")
def parser():
    return parser_for(load_model("labels"))


def test_the_shipped_model_speaks_todays_grammar(parser):
    manifest = json.loads((parser.model.folder / "manifest.json").read_bytes())
    assert (manifest["tags"], manifest["symbols"]) == (TAGS, SYMBOLS)


def test_every_file_reads_and_every_pattern_is_asked_for():
    domains = [domain for file in QUESTIONS.rglob("*.txt") for domain in read_domains(file)]
    heads = {clause[0] for d in domains for written in d.questions for clause in written.clauses}
    assert heads >= PATTERNS.keys()


@pytest.mark.parametrize(
    "write", [lambda rng: compose(rng, rules(), blank_domain()), compose_with_cue]
)
def test_composed_questions_become_examples(parser, write):
    rng = random.Random(0)
    hosts = written_domains(heldout.CALIBRATION)
    spares = [column for host in hosts for column in host.columns.values()]
    examples = []
    for _ in range(500):
        with suppress(Unteachable):
            staging = Staging(write(rng))
            staging.move_to(rng.choice(hosts), spares, rng)
            examples.append(to_example(staging.case(rng), parser.lexicon, rng))
    assert len(examples) > 450
    assert not any("_" in segment.text for example in examples for segment in example.prompt)


SHOP = Catalog.of(
    [
        Relation(
            "maker",
            (Field("maker", "id", "integer", "key"), Field("maker", "land", "text", "category")),
        ),
        Relation(
            "toy",
            (Field("toy", "maker_id", "integer", "key"), Field("toy", "price", "number", "number")),
        ),
    ],
    [ForeignKey("toy", ("maker_id",), "maker", ("id",))],
)


@pytest.mark.parametrize(
    ("sql", "steps"),
    [
        (
            "SELECT m.land FROM maker m JOIN toy t ON m.id = t.maker_id WHERE t.price > 5"
            " GROUP BY m.land ORDER BY avg(price) DESC LIMIT 1",
            [
                Step("mean", ("price",)),
                Step("where", ("price",), (">", 5)),
                Step("group_by", ("maker.land",)),
                Step("order_by", (), ("desc",)),
                Step("limit", (), (1,)),
            ],
        ),
        (
            "SELECT count(*) FROM toy WHERE price > (SELECT avg(price) FROM toy)",
            [Step("size"), Step("where", ("price",), (">", {"stat": "mean"}))],
        ),
        (
            'SELECT * FROM maker WHERE land = "Peru" OR land = "Chad"',
            [Step("select"), Step("where", ("land",), ("in", "Peru", "Chad"))],
        ),
    ],
)
def test_sql_becomes_a_label(sql, steps):
    query = Query(sql, SHOP)
    assert steps_of(query.clauses(), query.relation.name) == steps


def test_sql_that_no_label_can_say_is_to_be_declined():
    with pytest.raises(Inexpressible):
        Query("SELECT land FROM maker WHERE id NOT IN (SELECT maker_id FROM toy)", SHOP).clauses()


def test_sigmas_tuples_are_read_in_its_spelling():
    label = read_label('("numeric", ["w_mean", "t_mean"], "t", [["a", "b"], ["a"]], [[], [0.2]])')
    steps = (Step("weighted_mean", ("a", "b")), Step("trimmed_mean", ("a",), (0.2,)))
    assert label == Label("numeric", "t", steps)


def test_own_pairs_can_be_scored_and_learnt_from(parser, tmp_path):
    (tmp_path / "toys.csv").write_text("land,price\nPeru,1.5\nPeru,4\nChad,9\n")
    label = ["numeric", ["var", "where"], "toys", [["price"], ["land"]], [[], ["=", "Peru"]]]
    row = {"question": "variance of price in Peru", "source": "toys.csv", "label": label}
    file = tmp_path / "pairs.jsonl"
    file.write_text(json.dumps(row) + "\n")
    (question,) = read_pairs(file, None, parser.lexicon)
    assert scoring.run(parser, [question])[0].is_right

    case = case_of(question.text, question.labels[0], question.catalog)
    program = program_of(case, split_question(case.question), parser.lexicon)
    names = [getattr(token, "name", getattr(token, "text", token)) for token in program]
    assert names == ["variance", "price", "where", "land", "=", "Peru"]

    file.write_text(json.dumps(row) + "\n" + json.dumps(row).replace('"price"', '"cost"'))
    with pytest.raises(InputError, match="line 2: unknown column 'cost'"):
        list(read_pairs(file, None, parser.lexicon))


def test_the_metrics_tell_values_from_structure_and_count_unclear_as_a_miss():
    def label(percent):
        return Label("numeric", "toy", (Step("percentile", ("price",), (percent,)),))

    question = scoring.Question("90th percentile of price", SHOP, [label(90)])
    parses = [Parse(label(90), True), Parse(label(10), True), Parse(label(90), False)]
    lines = list(scoring.report([scoring.Outcome(question, parse) for parse in parses]))
    assert lines[1].split() == ["numeric", "3", "66.7%", "33.3%", "-"]
    assert "Right, of the 2 answered: 50.0%" in lines


def test_the_shipped_model_keeps_its_score_on_unseen_schemas(parser):
    questions = list(heldout.written_questions(heldout.TEST))[::3]
    outcomes = scoring.run(parser, questions)
    answered = [outcome.is_right for outcome in outcomes if outcome.parse.is_sure]
    assert sum(answered) / len(answered) > 0.8
    assert sum(answered) / sum(question.is_answerable for question in questions) > 0.55
