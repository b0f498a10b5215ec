"""The transformer behind every model here. By default its encoder has MiniLM's sizes.

At each step the decoder chooses, in one softmax, between the symbols of its vocabulary and the
units of the prompt. After it points at a unit, it is fed that unit's encoding. With no units,
it is the plain transformer of the CTC paper.

Shapes: B batch, S source pieces, U units, T target steps, V symbols, D width, H heads, d = D / H.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from nl2code.neural.prompt import MAX_ACTIONS, MAX_PIECES

WORD_PIECES = 30522
_NEVER = -1e4


@dataclass(frozen=True)
class Shape:
    tags: int
    symbols: int
    encoder_layers: int
    decoder_layers: int
    pieces: int = WORD_PIECES
    width: int = 384
    encoder_heads: int = 12
    encoder_hidden: int = 1536
    decoder_heads: int = 6
    decoder_hidden: int = 1024
    dropout: float = 0


class Encoding(NamedTuple):
    memory: Tensor  # [2 * layers, B, H, S, d]: each decoder layer's keys, then its values
    unit_keys: Tensor  # [B, D, U]
    unit_embeddings: Tensor  # [B, U, D]


def split_heads(projected: Tensor, parts: int, heads: int) -> Tensor:
    """[B, T, parts * D] -> [parts, B, H, T, d]"""
    head_width = projected.shape[-1] // (parts * heads)
    return torch.unflatten(projected, -1, (parts, heads, head_width)).permute(2, 0, 3, 1, 4)


def attend(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
    """[B, H, T, d] -> [B, T, D]. At these lengths, plain products beat the fused CPU kernel."""
    scores: Tensor = (queries * queries.shape[-1] ** -0.5) @ keys.mT
    weights = (scores if bias is None else scores + bias).softmax(-1)
    return (weights @ values).transpose(1, 2).flatten(2)


def feed_forward(width: int, hidden: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, width))


def padding_of(pieces: Tensor) -> Tensor:
    """[B, S] -> the attention bias [B, 1, 1, S] that hides the pieces that are 0."""
    return (pieces == 0)[:, None, None, :] * _NEVER


class EncoderLayer(nn.Module):
    """BERT's layer, which normalises after each block."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, self.heads = shape.width, shape.encoder_heads
        self.attention_in = nn.Linear(width, 3 * width)
        self.attention_out = nn.Linear(width, width)
        self.attention_norm = nn.LayerNorm(width, eps=1e-12)
        self.feed_forward = feed_forward(width, shape.encoder_hidden)
        self.output_norm = nn.LayerNorm(width, eps=1e-12)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(self, x: Tensor, padding: Tensor | None) -> Tensor:
        queries, keys, values = split_heads(self.attention_in(x), 3, self.heads)
        attended = self.attention_out(attend(queries, keys, values, padding))
        x = self.attention_norm(x + self.dropout(attended))
        output: Tensor = self.output_norm(x + self.dropout(self.feed_forward(x)))
        return output


class DecoderLayer(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width, self.heads = shape.width, shape.decoder_heads
        self.self_norm, self.cross_norm, self.feed_norm = (nn.LayerNorm(width) for _ in range(3))
        self.self_in = nn.Linear(width, 3 * width, bias=False)
        self.self_out, self.cross_in, self.cross_out = (
            nn.Linear(width, width, bias=False) for _ in range(3)
        )
        self.feed_forward = feed_forward(width, shape.decoder_hidden)
        self.dropout = nn.Dropout(shape.dropout)

    def forward(
        self, x: Tensor, memory: Tensor, padding: Tensor | None, cache: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """The new states, and the keys and values so far [2, B, H, T, d]."""
        projected = split_heads(self.self_in(self.self_norm(x)), 3, self.heads)
        if cache is None:
            seen, future = projected[1:], x.new_full((x.shape[1], x.shape[1]), _NEVER).triu(1)
        else:
            seen, future = torch.cat([cache, projected[1:]], dim=3), None
        x = x + self.dropout(self.self_out(attend(projected[0], seen[0], seen[1], future)))
        queries = split_heads(self.cross_in(self.cross_norm(x)), 1, self.heads)[0]
        x = x + self.dropout(self.cross_out(attend(queries, memory[0], memory[1], padding)))
        return x + self.dropout(self.feed_forward(self.feed_norm(x))), seen


class PointerNetwork(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape, width = shape, shape.width
        self.pieces = nn.Embedding(shape.pieces, width)
        self.positions = nn.Embedding(MAX_PIECES, width)
        self.tags = nn.Embedding(1 + shape.tags, width, padding_idx=0)
        self.input_norm = nn.LayerNorm(width, eps=1e-12)
        self.encoder = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.encoder_layers))

        self.memory_norm = nn.LayerNorm(width)
        self.memory = nn.Linear(width, 2 * shape.decoder_layers * width, bias=False)
        self.units = nn.Linear(width, 2 * width)
        self.symbols = nn.Embedding(shape.symbols, width)
        self.steps = nn.Embedding(MAX_ACTIONS, width)
        self.decoder = nn.ModuleList(DecoderLayer(shape) for _ in range(shape.decoder_layers))
        self.output_norm = nn.LayerNorm(width)
        self.symbol_scores = nn.Linear(width, shape.symbols)
        self.dropout = nn.Dropout(shape.dropout)

        nn.init.zeros_(self.tags.weight)  # A pretrained encoder starts out unchanged.
        nn.init.normal_(self.pieces.weight, std=0.05)
        nn.init.normal_(self.positions.weight, std=0.02)
        nn.init.normal_(self.symbols.weight, std=0.3)
        nn.init.normal_(self.steps.weight, std=0.1)

    @property
    def device(self) -> torch.device:
        return self.pieces.weight.device

    def encode(
        self, embedded: Tensor, tags: Tensor, pooling: Tensor, padding: Tensor | None = None
    ) -> Encoding:
        """embedded pieces [B, S, D], tags [B, S, MAX_TAGS], pooling [B, U, S]"""
        x = embedded + self.positions(torch.arange(embedded.shape[1], device=embedded.device))
        x = self.dropout(self.input_norm(x + self.tags(tags).sum(2)))
        for layer in self.encoder:
            x = layer(x, padding)
        x = self.memory_norm(x)
        keys, embeddings = self.units(pooling @ x).chunk(2, dim=-1)
        memory = split_heads(self.memory(x), 2 * len(self.decoder), self.shape.decoder_heads)
        return Encoding(memory, keys.mT * self.shape.width**-0.5, embeddings)

    def empty_cache(self, beams: int = 1) -> Tensor:
        heads = self.shape.decoder_heads
        size = (2 * len(self.decoder), beams, heads, 0, self.shape.width // heads)
        return torch.zeros(size, device=self.device)

    def decode(
        self,
        last_ids: Tensor,
        encoding: Encoding,
        padding: Tensor | None = None,
        cache: Tensor | None = None,
    ) -> tuple[Tensor, list[Tensor]]:
        """Scores [B, T, V + U] for what follows each id [B, T], and each layer's cache.

        With a cache [2 * layers, B, H, steps so far, d], T is 1.
        """
        unit_ids = self.shape.symbols + torch.arange(
            encoding.unit_keys.shape[-1], device=last_ids.device
        )
        pointed = (last_ids[..., None] == unit_ids).float()  # [B, T, U]
        spelt = (last_ids < self.shape.symbols)[..., None]
        x = self.symbols(last_ids.clamp(max=self.shape.symbols - 1)) * spelt
        first_step = 0 if cache is None else cache.shape[3]
        steps = torch.arange(first_step, first_step + last_ids.shape[1], device=last_ids.device)
        x = self.dropout(x + pointed @ encoding.unit_embeddings + self.steps(steps))

        next_cache = []
        caches = [None] * len(self.decoder) if cache is None else cache.split(2)
        for layer, memory, past in zip(self.decoder, encoding.memory.split(2), caches, strict=True):
            x, seen = layer(x, memory, padding, past)
            next_cache.append(seen)
        x = self.output_norm(x)
        return torch.cat([self.symbol_scores(x), x @ encoding.unit_keys], dim=-1), next_cache

    def step(
        self, parents: Tensor, last_ids: Tensor, cache: Tensor, encoding: Encoding
    ) -> tuple[Tensor, Tensor]:
        """One step of beams that share an encoding: log-probabilities, and the next cache."""
        scores, caches = self.decode(
            last_ids[:, None], encoding, cache=cache.index_select(1, parents)
        )
        return scores[:, 0].log_softmax(-1), torch.cat(caches)

    def forward(
        self,
        pieces: Tensor,
        tags: Tensor,
        pooling: Tensor,
        targets: Tensor,
        embedded: Tensor | None = None,
    ) -> Tensor:
        """Teacher-forced scores [B, T, V + U]. Pieces are padded with 0, targets with -1.

        `embedded` [B, S, D] stands in for the pieces' own embeddings.
        """
        padding = padding_of(pieces)
        embedded = self.pieces(pieces) if embedded is None else embedded
        last_ids = functional.pad(targets[:, :-1].clamp(min=0), (1, 0))
        scores, _ = self.decode(last_ids, self.encode(embedded, tags, pooling, padding), padding)
        return self.without_absent_units(scores, pooling)

    def without_absent_units(self, scores: Tensor, pooling: Tensor) -> Tensor:
        absent = functional.pad(pooling.sum(-1) == 0, (self.shape.symbols, 0))
        return scores.masked_fill(absent[:, None], _NEVER)
