"""A small network learns a toy task, and goes through export into the real runtime."""

import json
import mmap
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from nl2code.neural.model import SHIPPED_MODELS, Model
from nl2code.neural.prompt import Example, Segment, Vocabulary
from nl2code_executor import InputError
from nl2code_export.folder import export
from nl2code_training.batches import collate, encode
from nl2code_training.checkpoint import Checkpoint
from nl2code_training.decoding import greedy
from nl2code_training.inheritance import inherit, read_export
from nl2code_training.network import PointerNetwork, Shape
from nl2code_training.supervised import Settings, train

WORDS = "red green blue black white grey pink brown".split()
BOOKKEEPING = {"Shape", "Range", "Reshape", "Squeeze", "Unsqueeze"}
KERNEL_CLASSES = {"LayerNormalization": "LayerNorm", "LogSoftmax": "Softmax", "Split": "Split_18"}
SMALL = Settings(steps=70, encoder_layers=1, decoder_layers=1, batch_size=16, batches_per_step=1)


class PointAtTheMarkedWord:
    tags = ("marked",)
    symbols = ("found",)

    def sample(self, rng):
        words = rng.sample(WORDS, rng.randint(2, 5))
        return example(words, rng.randrange(len(words)))


def example(words, marked):
    prompt = [Segment(word, ("marked",) * (i == marked), (i,)) for i, word in enumerate(words)]
    return Example(prompt, ["found", marked])


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """It starts from random weights, so that nothing is downloaded."""
    folder = tmp_path_factory.mktemp("run")
    torch.manual_seed(0)
    network = PointerNetwork(Shape(tags=1, symbols=2, encoder_layers=1, decoder_layers=1))
    torch.nn.init.normal_(network.tags.weight[1:])
    Checkpoint(network, ["marked"], ["found"]).save(folder)
    shutil.copy(SHIPPED_MODELS / "code" / "tokenizer.json", folder)
    train(PointAtTheMarkedWord(), replace(SMALL, steps=5), folder)
    train(PointAtTheMarkedWord(), SMALL, folder)
    return folder


def test_a_run_resumes_where_it_stopped(run):
    log = [json.loads(line) for line in (run / "log.jsonl").read_text().splitlines()]
    assert [entry["step"] for entry in log] == [1, 2, 3, 4, 5, *range(7, 71, 7)]
    assert Checkpoint.load(run).optimizers[0]["state"][1]["step"] == 70
    assert log[-1]["loss"] < log[0]["loss"]


def test_a_run_refuses_another_vocabulary(run):
    task = PointAtTheMarkedWord()
    task.symbols = ("lost",)
    with pytest.raises(InputError, match="another vocabulary"):
        train(task, SMALL, run)


def test_padding_changes_no_score(run):
    network = Checkpoint.load(run).network
    vocabulary = Vocabulary(run / "tokenizer.json", ["marked"], ["found"])
    short, long = (encode(example(WORDS[:count], 1), vocabulary) for count in (2, 7))
    with torch.no_grad():
        alone, padded = network(*collate([short]))[0], network(*collate([short, long]))[0]
    np.testing.assert_allclose(
        padded.softmax(-1)[:, : alone.shape[1]], alone.softmax(-1), atol=1e-5
    )


@pytest.mark.parametrize(("bits", "tolerance"), [(32, 1e-5), (8, 0.01)])
def test_the_export_decodes_what_was_learnt(run, tmp_path, bits, tolerance):
    assert export(run, tmp_path, bits) < tolerance
    model = Model(tmp_path, "cpu")
    for marked in range(4):
        best = model.search(example(WORDS[:4], marked).prompt, beam=3)[0]
        assert best.actions == ("found", marked)

    learnt, restored = (
        c.network.state_dict() for c in (Checkpoint.load(run), read_export(tmp_path))
    )
    for name, weights in learnt.items():
        torch.testing.assert_close(restored[name], weights, rtol=0, atol=tolerance, msg=name)


def test_a_new_vocabulary_inherits_by_name(run):
    old = Checkpoint.load(run).network
    new = inherit(run, ["fresh", "marked"], ["lost", "found it", "not found"])
    assert not new.tags.weight[1].any()
    assert torch.equal(new.tags.weight[2], old.tags.weight[1])
    assert torch.equal(new.symbol_scores.weight[2], old.symbol_scores.weight[1])
    assert torch.equal(new.symbols.weight[3], old.symbols.weight[1])
    assert torch.equal(new.units.weight, old.units.weight)


def test_greedy_decoding_of_a_batch_follows_each_prompt(run):
    vocabulary = Vocabulary(run / "tokenizer.json", ["marked"], ["found"])
    batch = collate([encode(example(WORDS[: at + 2], at), vocabulary) for at in range(3)])
    decoded = greedy(Checkpoint.load(run).network, batch, max_length=5)
    assert [list(map(vocabulary.action, ids)) for ids in decoded] == [
        ["found", i] for i in range(3)
    ]


def test_a_run_from_before_shapes_had_sizes_still_opens(run, tmp_path):
    state = torch.load(run / "checkpoint.pt")
    del state["reverse"]
    state["shape"] = {"tags": 1, "symbols": 2, "encoder_layers": 1, "decoder_layers": 1}
    torch.save(state, tmp_path / "checkpoint.pt")
    assert Checkpoint.load(tmp_path).step == 70


def test_every_heavy_operator_of_the_shipped_graphs_has_a_cuda_kernel(require):
    """Listing kernels needs a GPU, so this looks for their classes in the CUDA library."""
    library = Path(onnxruntime.__file__).parent / "capi" / "libonnxruntime_providers_cuda.so"
    require(library.exists(), "the CUDA build of ONNX Runtime for Linux")
    graphs = [onnx.load(file).graph for file in SHIPPED_MODELS.glob("*/*.onnx")]
    heavy = {node.op_type for graph in graphs for node in graph.node} - BOOKKEEPING
    assert "MatMulNBits" in heavy
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as binary:
        classes = {KERNEL_CLASSES.get(operator, operator) for operator in heavy}
        assert {c for c in classes if binary.find(f"4cuda{len(c)}{c}".encode()) < 0} == set()
