"""The paper's eight regimes. F is `network`, from text to code, and G is `reverse`."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch

from nl2code_training import conala
from nl2code_training.batches import Batch, collate, grouped_by_length
from nl2code_training.checkpoint import CHECKPOINT, Checkpoint
from nl2code_training.loop import Loss
from nl2code_training.losses import RoundTrip, pair_loss, round_trip_losses
from nl2code_training.network import PointerNetwork, Shape
from nl2code_training.paper.config import Config
from nl2code_training.paper.pieces import (
    CODE_PIECES,
    TEXT_PIECES,
    PieceCodec,
    encode_ids,
    learn_pieces,
)
from nl2code_training.paper.scoring import Validation

_SMOOTHING = 0.1
_LONGEST_MINED = 64  # pieces
_POOLED_BATCHES = 16


class Ids(NamedTuple):
    text: list[int]
    code: list[int]


class PaperRegime:
    def __init__(self, config: Config, data: Path, run: Path) -> None:
        torch.manual_seed(config.seed)
        self._config = config
        self._lessons = {*config.lessons, *config.first_lessons}
        curated = conala.for_training(conala.curated_pairs(data))
        uses_mined = self._lessons != {"curated"}
        mined = conala.for_training(conala.mined_pairs(data))[: config.mined] if uses_mined else []

        is_new = not (run / CHECKPOINT).exists()
        if is_new:
            run.mkdir(parents=True, exist_ok=True)
            learn_pieces((p.text for p in curated + mined), config.vocabulary, run / TEXT_PIECES)
            learn_pieces((p.code for p in curated + mined), config.vocabulary, run / CODE_PIECES)
        self._codec = codec = PieceCodec(run)
        self.state = self._start() if is_new else Checkpoint.load(run)
        self._validation = Validation(codec, conala.validation_pairs(data), run)

        curated_ids, mined_ids = (
            [Ids(codec.text_pieces.ids(p.text), codec.code_pieces.ids(p.code)) for p in pairs]
            for pairs in (curated, mined)
        )
        mined_ids = [ids for ids in mined_ids if len(ids.code) <= _LONGEST_MINED]
        pools = {"curated": curated_ids, "mixed": curated_ids + mined_ids}
        rng = config.rng(self.state)
        self._groups = {
            lesson: _groups(pools.get(lesson, mined_ids), config.batch_size, rng)
            for lesson in self._lessons
        }

    def optimizers(self) -> list[torch.optim.Optimizer]:
        weights = torch.nn.ModuleList(self.state.networks).parameters()
        return [torch.optim.Adam(weights, self._config.learning_rate, (0.9, 0.98), fused=True)]

    def rate(self, progress: float) -> float:
        """Vaswani's schedule: a linear rise, then the inverse square root."""
        warmth = (self.state.step + 1) / self._config.warmup_steps
        return float(min(warmth, warmth**-0.5))

    def losses(self, progress: float) -> Iterator[list[Loss]]:
        config = self._config
        lessons = config.first_lessons if progress < 0.5 else ()
        for place, lesson in enumerate(lessons or config.lessons):
            if weight := config.alpha if place else 1:
                yield self._lesson(lesson, next(self._groups[lesson]), weight)

    def review(self) -> dict[str, float]:
        return self._validation.review(self.state)

    def _lesson(self, lesson: str, group: list[Ids], weight: float) -> list[Loss]:
        forward, reverse = self.state.network, self.state.reverse
        texts, codes = zip(*group, strict=True)
        if reverse is None or lesson not in ("ctc", "tct"):
            loss = pair_loss(forward, _batch(texts, codes), _SMOOTHING)
            return [Loss(f"{lesson} loss", loss, weight)]
        if lesson == "ctc":
            writer, reader, sources, intermediates = reverse, forward, codes, texts
        else:
            writer, reader, sources, intermediates = forward, reverse, texts, codes
        trip = round_trip(sources, intermediates, writer.shape.symbols)
        rebuilt, written = round_trip_losses(writer, reader, trip, _SMOOTHING, self._config.noise)
        losses = [Loss(f"{lesson} loss", rebuilt, weight)]
        if share := self._config.intermediate_weight:
            losses.append(Loss(f"{lesson} intermediate loss", written, weight * share))
        return losses

    def _start(self) -> Checkpoint:
        text, code = len(self._codec.text_pieces), len(self._codec.code_pieces)
        state = Checkpoint(_transformer(self._config, text, code), tags=[], symbols=[])
        if self._lessons & {"ctc", "tct"}:
            state.reverse = _transformer(self._config, code, text)
        return state


def round_trip(
    sources: Sequence[list[int]], intermediates: Sequence[list[int]], pieces: int
) -> RoundTrip:
    """The writer's decoder is fed the other half of the mined pair, which the reader never sees."""
    back = _batch(intermediates, sources)
    steps = (torch.arange(back.pieces.shape[1]) - 1).where(back.pieces != 0, -1)
    return RoundTrip(_batch(sources, intermediates), back, steps, torch.arange(pieces))


def _transformer(config: Config, pieces: int, symbols: int) -> PointerNetwork:
    layers, heads, hidden = config.layers, config.heads, 4 * config.width
    sizes = (pieces, config.width, heads, hidden, heads, hidden)
    return PointerNetwork(Shape(0, symbols, layers, layers, *sizes, config.dropout))


def _batch(sources: Sequence[list[int]], targets: Sequence[list[int]]) -> Batch:
    return collate(list(map(encode_ids, sources, targets)))


def _groups(pool: Sequence[Ids], size: int, rng: random.Random) -> Iterator[list[Ids]]:
    def epochs() -> Iterator[Ids]:
        while pool:
            yield from rng.sample(pool, len(pool))

    return grouped_by_length(
        epochs(), lambda ids: len(ids.text) + len(ids.code), size, rng, _POOLED_BATCHES
    )
