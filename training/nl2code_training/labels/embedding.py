"""Build the parser's lexicon: what MiniLM makes of each word, in fewer dimensions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import permutations, product

import numpy as np
import torch
from tokenizers import Tokenizer
from torch.nn.functional import normalize

from nl2code.neural.prompt import Vocabulary
from nl2code.questions.lexicon import Lexicon
from nl2code.questions.synonyms import Kinship, Synonyms, index_senses
from nl2code.questions.words import FUNCTION_WORDS, singular, spelling_score, split_words
from nl2code_training.network import WORD_PIECES, PointerNetwork, Shape
from nl2code_training.pretrained import load_pretrained_encoder, tokenizer_file

from .notation import ColumnSpec, Domain, TableSpec
from .thesaurus import VALUE, concepts

_LEAST_KINSHIP, _MOST_KINSHIP = 0.08, 0.4
_CLS, _SEP = 101, 102
_DIMENSIONS = 256
_PIECE_WEIGHT = 0.7
_LEAST_USES = 3


def build_lexicon(domains: Sequence[Domain]) -> Lexicon:
    """MiniLM's whole words, and the words of our questions and of their names for columns."""
    questions = [written.question for domain in domains for written in domain.questions]
    names = [noun for d in domains for column in d.columns.values() for noun in column.nouns]
    names += [wording for concept in concepts() for wording in concept.nouns + concept.cues]
    tokenizer = Tokenizer.from_file(str(tokenizer_file()))
    pieces = tokenizer.compile()
    uses = Counter(word for question in questions for word in split_words(question))
    common = [word for word, count in uses.most_common() if count >= _LEAST_USES]
    others = [pieces.id_to_token(index) or "" for index in range(WORD_PIECES)]
    others += sorted({word for name in names for word in split_words(name)})
    common = [word for word in common if word.isalpha()]
    expansions = _expansions(domains)
    others += expansions
    words = list(dict.fromkeys([*common, *(w for w in others if w.isalpha() and w.isascii())]))

    vocabulary = Vocabulary(tokenizer_file(), [], [])
    spelt_out = (expansions.get(word, word) for word in words)
    vectors = _embed([(_CLS, *vocabulary.pieces(word), _SEP) for word in spelt_out])
    _, directions = np.linalg.eigh(vectors.T @ vectors)
    vectors = vectors @ directions[:, -_DIMENSIONS:]
    vectors *= 127 / np.abs(vectors).max(axis=1, keepdims=True)
    return Lexicon(words, vectors.round().astype(np.int8), len(common), learn_synonyms(domains))


def learn_synonyms(domains: Sequence[Domain]) -> Synonyms:
    """From the thesaurus, and from what the schemas call their columns and tables."""
    specs: list[ColumnSpec | TableSpec] = []
    for domain in domains:
        specs += [*domain.columns.values(), *domain.tables.values()]
    entries = [[spec.name, *spec.nouns] for spec in specs if spec.nouns]
    entries += [concept.wordings for concept in concepts() if concept.kind != VALUE]
    values = [concept.wordings for concept in concepts() if concept.kind == VALUE]
    return Synonyms(_kinship(entries), index_senses(entries), index_senses(values))


def _expansions(domains: Sequence[Domain]) -> dict[str, str]:
    """The abbreviations in columns' names that nearly always stand for one word, as qty does."""
    meanings: dict[str, Counter[str]] = defaultdict(Counter)
    for column in (column for domain in domains for column in domain.columns.values()):
        plain = sorted(_content_words(" ".join(column.nouns[:1])))
        for short in _content_words(column.name):
            longs = [long for long in plain if spelling_score(long, short) and short != long]
            is_short = short not in plain and longs and len(longs[0]) > len(short) + 1
            meanings[short][longs[0] if is_short else short] += 1
    commonest = {short: counts.most_common(1)[0] for short, counts in meanings.items()}
    return {
        short: long
        for short, (long, count) in commonest.items()
        if short != long and len(short) < 6 and count >= max(2, 0.6 * meanings[short].total())
    }


def _kinship(entries: Sequence[Sequence[str]]) -> Kinship:
    """Words are akin where one stands in for the other in two names of one column or table."""
    pairs: dict[tuple[str, str], float] = defaultdict(float)
    uses: Counter[str] = Counter()
    for wordings in entries:
        names = list(map(_content_words, wordings))
        uses.update(set[str]().union(*names))
        best: dict[tuple[str, str], float] = {}
        for name, synonym in permutations(names, 2):
            swaps = list(product(name - synonym, synonym - name))
            best |= {pair: max(best.get(pair, 0), 1 / len(swaps)) for pair in swaps}
        for pair, weight in best.items():
            pairs[pair] += weight
    kinship: Kinship = defaultdict(dict)
    for (one, other), weight in sorted(pairs.items()):
        bonus = min(_MOST_KINSHIP, weight / (1 + (uses[one] * uses[other]) ** 0.35))
        if bonus >= _LEAST_KINSHIP:
            kinship[one][other] = round(bonus, 2)
    return dict(kinship)


def _content_words(name: str) -> set[str]:
    words = {singular(word) for word in split_words(name) if word.isalpha() and len(word) > 1}
    return words - FUNCTION_WORDS


@torch.inference_mode()
def _embed(sentences: list[tuple[int, ...]]) -> np.ndarray:
    """The output knows that a wage is a salary, and the input that German goes with Germany."""
    network = PointerNetwork(Shape(tags=1, symbols=1, encoder_layers=6, decoder_layers=1))
    load_pretrained_encoder(network)
    meanings, pieces = torch.zeros(2, len(sentences), network.pieces.embedding_dim)
    for length in set(map(len, sentences)):
        rows = torch.tensor([row for row, ids in enumerate(sentences) if len(ids) == length])
        for batch in rows.split(512):
            ids = torch.tensor([sentences[row] for row in batch.tolist()])
            states = network.input_norm(network.pieces(ids) + network.positions.weight[:length])
            for layer in network.encoder:
                states = layer(states, None)
            meanings[batch] = normalize(states.mean(dim=1))
            pieces[batch] = network.pieces(ids[:, 1:-1]).mean(dim=1)
    meanings, pieces = (normalize(part - part.mean(dim=0)) for part in (meanings, pieces))
    return torch.hstack([meanings, _PIECE_WEIGHT * pieces]).numpy()
