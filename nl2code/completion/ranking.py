"""Order candidates by their evidence, and say how likely each is to be right."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from nl2code.completion.candidates import Candidate
from nl2code.completion.evidence import Evidence
from nl2code.neural.calibration import Calibrated, probability

_ASSIGNMENT = re.compile(r"[\w.]+(\[.*\])? [-+*/]?= ")
_CLEARLY_SURER = 0.1
_MAX_SUGGESTIONS = 3


@dataclass(frozen=True)
class Suggestion:
    code: str
    """Unindented, with `\\n` between its lines."""
    imports: tuple[str, ...]
    """The import statements that the file lacks."""
    confidence: float
    """An estimate of the chance that it is right."""
    sure: bool
    """False for a best guess, which an editor shows only when asked."""


@dataclass(frozen=True)
class Calibration(Calibrated):
    """Two linear models, by the names of their inputs. `nl2code-train calibrate-code` fits them."""

    order: dict[str, float] = field(default_factory=lambda: {"log_prob": 1})
    trust: dict[str, float] = field(default_factory=lambda: {"bias": 1, "log_prob": 1})

    def log_shares(self, evidence: Sequence[Evidence]) -> NDArray[np.float64]:
        scores = np.array(evidence) @ [self.order.get(name, 0) for name in Evidence._fields]
        return np.asarray(scores - np.logaddexp.reduce(scores))

    def confidence(self, evidence: Evidence, log_share: float) -> float:
        inputs = trust_inputs(evidence, log_share)
        return probability(sum(weight * inputs[name] for name, weight in self.trust.items()))


def trust_inputs(evidence: Evidence, log_share: float) -> dict[str, float]:
    return {"bias": 1, "log_share": log_share, **evidence._asdict()}


load_calibration = lru_cache(maxsize=1)(Calibration.load)


def rank(
    weighed: Sequence[tuple[Candidate, Evidence]], calibration: Calibration, may_be_sure: bool
) -> list[Suggestion]:
    if not weighed:
        return []
    log_shares = calibration.log_shares([evidence for _, evidence in weighed])
    suggestions, ceiling = [], 1.0
    for place in np.argsort(-log_shares)[:_MAX_SUGGESTIONS]:
        candidate, evidence = weighed[place]
        # A later suggestion is never surer than an earlier one.
        ceiling = min(ceiling, calibration.confidence(evidence, log_shares[place]))
        # In "geocode towns", the one word that says what to do is one that it has never seen.
        is_understood = evidence.explained > 0 or not evidence.unknown_words
        is_sure = may_be_sure and is_understood and ceiling >= calibration.threshold
        suggestions.append(Suggestion(candidate.code, candidate.imports, ceiling, is_sure))
    return suggestions


def choose(analysis: Suggestion, suggestions: list[Suggestion]) -> list[Suggestion]:
    """The label parser has seen the data, so it wins, unless the comment is no question."""
    for best in suggestions[:1]:
        is_surer = best.confidence > analysis.confidence + _CLEARLY_SURER
        if best.sure and (is_surer or _ASSIGNMENT.match(best.code)):
            return suggestions
    return [analysis]
