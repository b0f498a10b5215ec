"""The paper's regimes, on a toy corpus in CoNaLa's format."""

import json
import math
import random
import subprocess
import sys
import time
from dataclasses import replace

import pytest
import torch

from nl2code.neural.search import Beam
from nl2code_executor import InputError
from nl2code_training import conala
from nl2code_training.checkpoint import Checkpoint
from nl2code_training.history import read_history
from nl2code_training.loop import optimise
from nl2code_training.losses import round_trip_losses
from nl2code_training.network import PointerNetwork, Shape
from nl2code_training.paper import scoring
from nl2code_training.paper.bleu import bleu, tokens
from nl2code_training.paper.choosing import consensus, likeliest_by_step
from nl2code_training.paper.config import read_config, regime_names
from nl2code_training.paper.pieces import PieceCodec
from nl2code_training.paper.regime import PaperRegime, round_trip

CALLS = {"add up": "sum", "count": "len", "order": "sorted", "largest of": "max"}
NAMES = ["prices", "ages", "towns", "scores", "rows"]
TINY = {"width": 32, "heads": 2, "vocabulary": 80, "warmup_steps": 5, "steps": 2}
TRAIN = [sys.executable, "-c", "from nl2code_training.cli import main; main()"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("data"), random.Random(0)

    def row():
        words, name = rng.choice(list(CALLS)), rng.choice(NAMES)
        said, snippet = f"{words} the {name}", f"{CALLS[words]}({name})"
        return {"question_id": rng.randrange(60), "intent": said, "snippet": snippet}

    (folder / "conala").mkdir()
    for name, count in (("train", 150), ("test", 10)):
        rows = [row() | {"rewritten_intent": None} for _ in range(count)]
        (folder / "conala" / f"conala-{name}.json").write_text(json.dumps(rows))
    mined = (json.dumps(row() | {"prob": rng.random()}) for _ in range(100))
    (folder / "conala" / "conala-mined.jsonl").write_text("\n".join(mined))
    return folder


def trained(regime, data, run, **changes):
    config = replace(read_config(regime), **TINY | changes)
    optimise(PaperRegime(config, data, run), config, run)
    return Checkpoint.load(run)


def test_tokens_are_conalas():
    expected = "get Name ( ` a_b ` , ` c ` ) [ - 1 ]"
    assert tokens("getName('a_b', \"c\")[-1]") == expected.split()


@pytest.mark.parametrize(
    ("guess", "expected"),
    [
        ("a b c d e f", 100),
        ("a b c d e x", 100 * (5 / 6 * 4 / 5 * 3 / 4 * 2 / 3) ** 0.25),
        ("a b c d", 100 * math.exp(1 - 6 / 4)),
        ("a b c x e f", 0),
    ],
)
def test_bleu_gives_known_values(guess, expected):
    assert bleu([guess], ["a b c d e f"]) == pytest.approx(expected)


def test_bleu_counts_over_the_corpus():
    score = bleu(["a b c d", "x y"], ["a b c d", "x z"])
    assert score == pytest.approx(100 * (5 / 6 * 3 / 4) ** 0.25)


def test_consensus_passes_over_a_likely_outlier():
    scores = {"len(a)": -1.0, "sorted(a, key=f)": -1.1, "sorted(a, key=g)": -1.2}
    codes = {Beam((n,), (score,), score): code for n, (code, score) in enumerate(scores.items())}
    assert (likeliest_by_step(codes), consensus(codes)) == ("len(a)", "sorted(a, key=f)")


def test_no_question_is_on_both_sides_of_the_split(data):
    held = {pair.question for pair in conala.validation_pairs(data)}
    learnt = conala.for_training(conala.curated_pairs(data) + conala.mined_pairs(data))
    assert held & {pair.question for pair in conala.mined_pairs(data)}
    assert held.isdisjoint(pair.question for pair in learnt)


def test_missing_data_says_where_to_get_it(tmp_path):
    with pytest.raises(InputError, match=r"conala-corpus\.github\.io"):
        conala.curated_pairs(tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [('lessons = ["dance"]', "lessons must"), ("heads = 7", "multiple"), ("colour = 1", "colour")],
)
def test_a_faulty_config_is_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_config(str(tmp_path / "mine.toml"))


LOSSES = {
    "transformer": {"curated"},
    "mix": {"mixed"},
    "sample": {"curated", "mined"},
    "finetune": {"mined", "curated"},
    "ctc": {"curated", "ctc"},
    "ctc-noise": {"curated", "ctc"},
    "tct": {"curated", "tct"},
    "cycle": {"curated", "ctc", "tct", "ctc intermediate", "tct intermediate"},
}


@pytest.mark.parametrize("regime", regime_names())
def test_each_regime_learns_its_own_lessons(regime, data, tmp_path):
    trained(regime, data, tmp_path)
    logged = {name for entry in read_history(tmp_path) for name in entry if name.endswith("loss")}
    assert logged == {f"{name} loss" for name in (*LOSSES[regime], "validation")}


def test_the_round_trip_reaches_the_writer_through_the_soft_embeddings_alone():
    torch.manual_seed(0)
    writer, reader = (PointerNetwork(Shape(0, 9, 1, 1, 9, 8, 2, 8, 2, 8)) for _ in "GF")
    trip = round_trip(sources=[[3, 4], [5]], intermediates=[[6], [7, 8]], pieces=9)
    assert trip.steps.tolist() == [[-1, 0, -1], [-1, 0, 1]]

    def reach(trip):
        rebuilt, _ = round_trip_losses(writer, reader, trip)
        weights = [writer.pieces.weight, reader.symbol_scores.weight]
        return [bool(slope.any()) for slope in torch.autograd.grad(rebuilt, weights)]

    assert reach(trip) == [True, True]
    assert reach(trip._replace(steps=torch.full_like(trip.steps, -1))) == [False, True]


@pytest.mark.parametrize("alpha", [0, 0.1])
def test_an_alpha_of_zero_switches_the_round_trip_off(alpha, data, tmp_path):
    config = replace(read_config("ctc"), **TINY)
    before = PaperRegime(config, data, tmp_path / "start").state.reverse
    after = trained("ctc", data, tmp_path / "end", alpha=alpha).reverse
    assert torch.equal(before.pieces.weight, after.pieces.weight) == (alpha == 0)


def test_a_seed_repeats_a_run(data, tmp_path):
    first, again, other = (
        trained("ctc-noise", data, tmp_path / name, seed=seed).network.pieces.weight
        for name, seed in (("first", 1), ("again", 1), ("other", 2))
    )
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_a_killed_run_resumes_and_learns_the_corpus(data, tmp_path):
    options = [f"--{name.replace('_', '-')}={value}" for name, value in TINY.items()]
    options += ["--steps=200", "--learning-rate=0.02", "--dropout=0", f"--data={data}"]
    command = [*TRAIN, "paper", "ctc", str(tmp_path), *options]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (tmp_path / "curves.png").exists():
            time.sleep(0.01)
        process.kill()
    assert 0 < Checkpoint.load(tmp_path).step < 200
    subprocess.run(command, check=True)
    steps = [entry["step"] for entry in read_history(tmp_path)]
    assert steps == sorted(set(steps))
    assert steps[-1] == 200

    network, codec = Checkpoint.load(tmp_path / scoring.BEST).network.eval(), PieceCodec(tmp_path)
    pairs = conala.official_test_pairs(data)
    guesses = [scoring.translate(network, codec, pair, 2, likeliest_by_step) for pair in pairs]
    assert guesses == [pair.code for pair in pairs]
    assert scoring.token_accuracy(network, codec, pairs) == 100


def test_the_pass_rate_runs_the_code(sandbox):
    request = {"context": "x = 9", "check": "assert result == 3", "target": None}
    codes = ["math.sqrt(x)", "x / 3", "x", "x /"]
    assert scoring.pass_rate([request] * 4, codes) == 50
