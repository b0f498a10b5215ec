"""Start a network from an earlier one's weights: a training run's, or a model folder's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import nn

from nl2code.neural.manifest import DECODER, ENCODER, MANIFEST, Manifest
from nl2code_training.checkpoint import Checkpoint
from nl2code_training.network import PointerNetwork, Shape


def inherit(
    source: Path, tags: Sequence[str], symbols: Sequence[str], dropout: float = 0
) -> PointerNetwork:
    """Tags and symbols are matched by name.

    A new symbol is first chosen as its beginning was, and is read as its end was.
    """
    old = read_export(source) if (source / MANIFEST).exists() else Checkpoint.load(source)
    shape = replace(old.network.shape, tags=len(tags), symbols=1 + len(symbols), dropout=dropout)
    network = PointerNetwork(shape)
    starts = [[text[:end] for end in range(len(text), 0, -1)] for text in symbols]
    ends = [[text[start:] for start in range(len(text))] for text in symbols]
    rows = {
        "tags.weight": _rows(old.tags, ([tag] for tag in tags)),
        "symbols.weight": _rows(old.symbols, ends),
        "symbol_scores.weight": _rows(old.symbols, starts),
        "symbol_scores.bias": _rows(old.symbols, starts),
    }
    state, fresh = old.network.state_dict(), network.state_dict()
    for name, old_rows in rows.items():
        fresh[name][list(old_rows)] = state[name][list(old_rows.values())]
        state[name] = fresh[name]
    network.load_state_dict(state)
    return network


def _rows(old: Sequence[str], wishes: Iterable[list[str]]) -> dict[int, int]:
    """Each new row, with the old row of the first of its wishes that has one. Row 0 is fixed."""
    row_of = {name: row for row, name in enumerate(old, 1)}
    found = ([row_of[name] for name in names if name in row_of] for names in wishes)
    return {0: 0} | {row: old_rows[0] for row, old_rows in enumerate(found, 1) if old_rows}


def read_export(folder: Path) -> Checkpoint:
    """The network in a model folder. Its matrices have no names there, but keep their order."""
    manifest = Manifest.read(folder)
    graphs = [onnx.load(folder / name).graph for name in (ENCODER, DECODER)]
    named: dict[str, torch.Tensor] = {}
    matrices: list[list[torch.Tensor]] = []
    for graph in graphs:
        weights = _weights(graph)
        named |= {name.removeprefix("network."): tensor for name, tensor in weights.items()}
        products = (node for node in graph.node if node.op_type.startswith("MatMul"))
        names = (node.input[1].removesuffix(".int8") for node in products)
        matrices.append([weights[name].T for name in names if name in weights])

    layers = len(matrices[0]) // 4, len(matrices[1]) // 6
    network = PointerNetwork(Shape(len(manifest.tags), 1 + len(manifest.symbols), *layers))
    used = [*network.encoder, network.units, network.memory, *network.decoder]
    linear = [m for m in nn.Sequential(*used, network.symbol_scores).modules() if _is_linear(m)]
    unnamed = dict(zip(linear, matrices[0] + matrices[1], strict=True))
    named |= {f"{n}.weight": unnamed[m] for n, m in network.named_modules() if m in unnamed}
    network.load_state_dict({name: named[name] for name in network.state_dict()})
    return Checkpoint(network, manifest.tags, manifest.symbols)


def _is_linear(module: nn.Module) -> bool:
    return isinstance(module, nn.Linear)


def _weights(graph: onnx.GraphProto) -> dict[str, torch.Tensor]:
    """Each constant by name, with those in 8 bits widened again."""
    arrays = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    for name in [name.removesuffix(".int8") for name in arrays if name.endswith(".int8")]:
        numbers, scales = arrays[f"{name}.int8"].astype(np.float32), arrays[f"{name}.scales"]
        if numbers.ndim == 2:  # a table to look rows up in
            arrays[name] = numbers * scales
        else:  # a matrix, by blocks of each column
            arrays[name] = ((numbers - 128) * scales[..., None]).reshape(len(numbers), -1).T
    return {name: torch.tensor(array) for name, array in arrays.items()}
