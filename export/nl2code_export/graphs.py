"""A pointer network as two ONNX graphs: the encoder, and one step of the decoder."""

import warnings

import onnx
import torch
from torch import Tensor, nn
from torch.export import Dim
from torch.nn import functional

from nl2code.neural.prompt import MAX_ACTIONS, MAX_PIECES, MAX_TAGS, Features
from nl2code_training.network import Encoding, PointerNetwork

OPSET = 20


class Encoder(nn.Module):
    def __init__(self, network: PointerNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, pieces: Tensor, tags: Tensor, pooling: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.network.encode(self.network.pieces(pieces), tags, pooling))


class DecoderStep(nn.Module):
    """Beams share one encoding. Their caches are reordered here, to stay on the device."""

    def __init__(self, network: PointerNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(
        self,
        parents: Tensor,
        last_ids: Tensor,
        cache: Tensor,
        memory: Tensor,
        unit_keys: Tensor,
        unit_embeddings: Tensor,
    ) -> tuple[Tensor, Tensor]:
        encoding = Encoding(memory, unit_keys, unit_embeddings)
        return self.network.step(parents, last_ids, cache, encoding)


def trace(network: PointerNetwork) -> tuple[onnx.ModelProto, onnx.ModelProto]:
    source, units = Dim("source", max=MAX_PIECES), Dim("units")
    beams, steps = Dim("beams"), Dim("steps", max=MAX_ACTIONS - 1)
    prompt = (torch.ones(1, 9).long(), torch.ones(1, 9, MAX_TAGS).long(), torch.ones(1, 5, 9))
    encoder = _trace(
        Encoder(network),
        prompt,
        [{1: source}, {1: source}, {1: units, 2: source}],
        Features._fields,
        Encoding._fields,
    )
    with torch.no_grad():
        encoding = [tensor.contiguous() for tensor in Encoder(network)(*prompt)]
    cache = functional.pad(network.empty_cache(beams=3), (0, 0, 0, 7))
    decoder = _trace(
        DecoderStep(network),
        (torch.zeros(4).long(), torch.zeros(4).long(), cache, *encoding),
        [
            {0: beams},
            {0: beams},
            {1: Dim("parents"), 3: steps},
            {3: source},
            {2: units},
            {1: units},
        ],
        ("parents", "last_ids", "cache", *Encoding._fields),
        ("log_probs", "next_cache"),
    )
    return encoder, decoder


def _trace(
    module: nn.Module,
    example: tuple[Tensor, ...],
    dynamic_shapes: list[dict[int, Dim]],
    inputs: tuple[str, ...],
    outputs: tuple[str, ...],
) -> onnx.ModelProto:
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            example,
            dynamic_shapes=dynamic_shapes,
            input_names=inputs,
            output_names=outputs,
            opset_version=OPSET,
            verbose=False,
        )
    assert program
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter notes stack traces, which hold local paths.
    for part in (
        model,
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        part.ClearField("metadata_props")  # type: ignore[attr-defined]
    return model
