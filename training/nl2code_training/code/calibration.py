"""Fit the weights that order candidates and set their confidence, by running the candidates."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from nl2code.completion.buffer import Buffer
from nl2code.completion.evidence import Evidence
from nl2code.completion.proposals import propose
from nl2code.completion.ranking import Calibration, trust_inputs
from nl2code.completion.request import Request
from nl2code.neural.model import Model
from nl2code_training.code.evaluation import as_trial
from nl2code_training.code.sandbox import run_trials
from nl2code_training.fitting import fit, fit_logistic


class Judged(NamedTuple):
    """One request's candidates."""

    evidence: list[Evidence]
    passes: list[bool]


def judge_candidates(requests: Sequence[dict[str, Any]], model: Model) -> list[Judged]:
    proposed = []
    for request in requests:
        buffer = Buffer(request["context"])
        scope = buffer.scope(request["intent"])
        weighed, _ = propose(Request(request["intent"], scope.variables), buffer, scope, model)
        proposed.append((request, weighed))
    outcomes = iter(run_trials([as_trial(r, c) for r, weighed in proposed for c, _ in weighed]))
    return [
        Judged([evidence for _, evidence in weighed], [not next(outcomes).error for _ in weighed])
        for _, weighed in proposed
        if weighed
    ]


def calibrate(judged: Sequence[Judged], threshold: float) -> Calibration:
    ordered = Calibration(order=_fit_order(judged), threshold=threshold)
    return replace(ordered, trust=_fit_trust(judged, ordered))


def _fit_order(judged: Sequence[Judged]) -> dict[str, float]:
    """Put the most probability on the candidates that pass, among each request's own."""
    groups = [(np.array(evidence), passes) for evidence, passes in judged if any(passes)]
    padded = np.zeros(
        (len(groups), max(len(passes) for _, passes in groups), len(Evidence._fields))
    )
    present, passing = np.zeros((2, *padded.shape[:2]))
    for row, (evidence, passes) in enumerate(groups):
        count = len(passes)
        padded[row, :count], present[row, :count], passing[row, :count] = evidence, 1, passes

    def loss(weights: NDArray[np.float64]) -> float:
        scores = padded @ weights
        return float(np.sum(logsumexp(scores, 1, present) - logsumexp(scores, 1, passing)))

    return dict(zip(Evidence._fields, fit(loss, [0] * len(Evidence._fields)), strict=True))


def _fit_trust(judged: Sequence[Judged], ordered: Calibration) -> dict[str, float]:
    """Logistic regression on whether each request's first candidate passes."""
    rows, truths = [], []
    for evidence, passes in judged:
        log_shares = ordered.log_shares(evidence)
        first = int(log_shares.argmax())
        rows.append(trust_inputs(evidence[first], log_shares[first]))
        truths.append(passes[first])
    weights = fit_logistic([list(row.values()) for row in rows], truths, [0] * len(rows[0]))
    return dict(zip(rows[0], weights, strict=True))
