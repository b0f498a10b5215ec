"""Code to text to code (CTC), on top of the pairs: unpaired code is described, then rebuilt."""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from nl2code.neural.manifest import TOKENIZER
from nl2code.neural.prompt import Action, Example, Prompt, Vocabulary
from nl2code_executor import InputError
from nl2code_training.batches import collate, encode, endless_batches, grouped_by_length, pad
from nl2code_training.checkpoint import Checkpoint
from nl2code_training.code import describer
from nl2code_training.code.describer import DescriberTask, Listing
from nl2code_training.code.drafts import Draft
from nl2code_training.code.task import CodeTask
from nl2code_training.decoding import greedy
from nl2code_training.loop import Loss
from nl2code_training.losses import RoundTrip, pair_loss, round_trip_losses
from nl2code_training.network import PointerNetwork
from nl2code_training.supervised import Settings, Supervised

_LONGEST_COMMENT = 20  # words
_BATCH = 32
_POOLED_BATCHES = 32


@dataclass(frozen=True)
class CodeSettings(Settings):
    describer: Path | None = None
    """A run of the code-to-text network. With one, training includes back-translation."""
    alpha: float = 0.1
    """The weight of the round trip's loss."""


class BackTranslation(Supervised):
    def __init__(
        self, task: CodeTask, unpaired: Sequence[Draft], settings: CodeSettings, run: Path
    ) -> None:
        assert settings.describer
        source = Checkpoint.load(settings.describer)
        if source.tags != list(describer.TAGS):
            raise InputError(f"{settings.describer} is no run of `nl2code-train describer`")
        super().__init__(task, settings, run)
        if not self.state.reverse:
            self.state.reverse, self.state.optimizers = source.network, []
        self._task, self._alpha, self._describer = task, settings.alpha, self.state.reverse
        self._words = Vocabulary(run / TOKENIZER, source.tags, source.symbols)
        self._first_pieces = torch.tensor([self._words.pieces(w)[0] for w in self._words.symbols])
        described = DescriberTask(task.draft, settings.describer).sample
        self._described = endless_batches(described, self._words, _BATCH // 2, self.rng)
        self._unpaired = _groups(unpaired, self.rng)

    def losses(self, progress: float) -> Iterator[list[Loss]]:
        yield from super().losses(progress)
        if not self._alpha:
            return
        # Pairs keep the describer to English. The round trip alone would reward any cipher.
        yield [Loss("describer loss", pair_loss(self._describer, next(self._described)))]
        if trip := self._round_trip(next(self._unpaired)):
            rebuilt, _ = round_trip_losses(self._describer, self.state.network, trip)
            yield [Loss("round trip loss", rebuilt, self._alpha)]

    def _round_trip(self, drafts: list[Draft]) -> RoundTrip | None:
        """The describer's decoder is fed its own greedy comment."""
        listings = [Listing(draft.code) for draft in drafts]
        comments = describe(self._describer, self._words, listings)
        there, back, steps = [], [], []
        for draft, listing, actions in zip(drafts, listings, comments, strict=True):
            # From a comment that leaves out a name, the way back would teach making names up.
            if listing.is_covered_by(actions) and 0 < len(actions) < _LONGEST_COMMENT:
                example = self._task.example(draft._replace(comment=listing.comment(actions)))
                there.append(encode(Example(listing.prompt, actions), self._words))
                back.append(encode(example, self.vocabulary))
                steps.append(align(actions, example.prompt, self.vocabulary))
        if not steps:
            return None
        return RoundTrip(collate(there), collate(back), pad(steps, -1), self._first_pieces)


def describe(
    network: PointerNetwork, words: Vocabulary, listings: Sequence[Listing]
) -> list[list[Action]]:
    batch = collate([encode(Example(listing.prompt, []), words) for listing in listings])
    return [list(map(words.action, ids)) for ids in greedy(network, batch, _LONGEST_COMMENT)]


def align(actions: Sequence[Action], prompt: Prompt, vocabulary: Vocabulary) -> NDArray[np.int64]:
    """For each piece of the prompt that begins a written word, the step that wrote it, else -1."""
    writers = defaultdict(list)
    for step, action in enumerate(actions):
        writers[action].append(step)
    steps = [-1]
    for segment in prompt:
        first = writers[segment.text].pop(0) if writers[segment.text] else -1
        steps += [first, *(-1 for _ in vocabulary.pieces(segment.text)[1:])]
    return np.array(steps)


def _groups(drafts: Sequence[Draft], rng: random.Random) -> Iterator[list[Draft]]:
    drawn = (rng.choice(drafts) for _ in itertools.count())
    return grouped_by_length(drawn, lambda draft: len(draft.code), _BATCH, rng, _POOLED_BATCHES)
