"""Back-translation for the shipped model, with small networks on a toy language."""

import random
import shutil
from dataclasses import replace

import pytest
import torch

from nl2code.completion.request import Request
from nl2code.completion.variables import Variable
from nl2code.neural.model import SHIPPED_MODELS
from nl2code.neural.prompt import Vocabulary
from nl2code_executor import InputError
from nl2code_training.checkpoint import Checkpoint
from nl2code_training.code.back_translation import BackTranslation, CodeSettings, align, describe
from nl2code_training.code.describer import DescriberTask, Listing
from nl2code_training.code.drafts import Draft, copied, plain
from nl2code_training.code.symbols import SYMBOLS, learn_symbols
from nl2code_training.code.task import CodeTask
from nl2code_training.code.unpaired import unpaired_draft
from nl2code_training.history import read_history
from nl2code_training.loop import optimise
from nl2code_training.network import PointerNetwork, Shape
from nl2code_training.supervised import train

TOKENIZER = SHIPPED_MODELS / "code" / "tokenizer.json"
CALLS = {"add up": "sum", "count": "len", "order": "sorted"}
SMALL = CodeSettings(steps=80, batch_size=8, batches_per_step=1, learning_rate=0.02)


def draft(rng):
    words, name = rng.choice(list(CALLS)), rng.choice(["prices", "ages", "towns"])
    return Draft(f"{words} {name}", f"{CALLS[words]}({copied(name)})", [Variable(name)])


def start(task, run):
    torch.manual_seed(0)
    shape = Shape(len(task.tags), 1 + len(task.symbols), 1, 1, width=24, encoder_hidden=24)
    Checkpoint(PointerNetwork(shape), list(task.tags), list(task.symbols)).save(run)
    shutil.copy(TOKENIZER, run)


@pytest.fixture(scope="module")
def describer(tmp_path_factory):
    run = tmp_path_factory.mktemp("describer")
    task = DescriberTask(draft, run)
    start(task, run)
    train(task, SMALL, run)
    return run


def back_translation(describer, run, alpha=0.1):
    rng = random.Random(0)
    unpaired = [draft(rng)._replace(comment="") for _ in range(20)]
    learn_symbols((each.code for each in unpaired), run / SYMBOLS)
    task = CodeTask(draft, run)
    start(task, run)
    settings = replace(SMALL, steps=2, describer=describer, alpha=alpha)
    return BackTranslation(task, unpaired, settings, run), settings


def test_the_describer_points_at_names_that_it_never_saw(describer):
    state = Checkpoint.load(describer)
    words = Vocabulary(TOKENIZER, state.tags, state.symbols)
    listings = [Listing(f"len({copied('pets')})"), Listing(f"sum({copied('fees')})")]
    comments = map(Listing.comment, listings, describe(state.network, words, listings))
    assert list(comments) == ["count pets", "add up fees"]


def test_the_round_trip_reaches_both_networks(describer, tmp_path):
    regime, _ = back_translation(describer, tmp_path)
    *_, (trip,) = regime.losses(progress=0)
    assert (trip.name, trip.weight) == ("round trip loss", 0.1)
    trip.value.backward()
    assert all(network.memory.weight.grad.any() for network in regime.state.networks)


@pytest.mark.parametrize("alpha", [0, 0.1])
def test_an_alpha_of_zero_leaves_the_pairs_alone(describer, tmp_path, alpha):
    optimise(*back_translation(describer, tmp_path, alpha), tmp_path)
    assert ("round trip loss" in read_history(tmp_path)[-1]) == (alpha > 0)
    before, after = Checkpoint.load(describer).network, Checkpoint.load(tmp_path).reverse
    assert torch.equal(before.memory.weight, after.memory.weight) == (alpha == 0)


def test_another_kind_of_run_is_no_describer(describer, tmp_path):
    back_translation(describer, tmp_path)
    with pytest.raises(InputError, match="is no run of"):
        back_translation(tmp_path, tmp_path)


def test_each_written_word_is_aligned_with_its_first_piece():
    listing = Listing(f"{copied('user_ids')}.count('{copied('n/a')}')")
    actions = ["tuple", "of", 1, "of", 0]
    assert listing.comment(actions) == "tuple of 'n/a' of user_ids"
    prompt = Request(listing.comment(actions), []).prompt
    steps = align(actions, prompt, Vocabulary(TOKENIZER, [], []))
    # [CLS] tu ##ple of n / a of user id ##s
    assert steps.tolist() == [-1, 0, -1, 1, -1, -1, -1, 3, -1, -1, -1]


@pytest.mark.parametrize(
    ("snippet", "copies"),
    [
        ("len(self.line.split('->|end'))", ["line", "->|end"]),
        ("len(line.split(','))", ["line"]),
        ("len(line)", None),
        ("len(line.tokenise())", None),
        ("len(split(line))", None),
    ],
)
def test_unpaired_code_must_combine_known_things(snippet, copies):
    found = unpaired_draft(snippet, known={"len", "split"})
    assert (found and list(Listing(found.code).units)) == copies
    assert not found or plain(found.code) == snippet.replace("self.", "")
