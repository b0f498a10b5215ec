"""Fit the parser's confidence to how often it is right on held-out questions."""

from collections.abc import Sequence

from nl2code.questions.doubt import Calibration
from nl2code_training.fitting import fit_logistic

from .scoring import Outcome


def calibrate(outcomes: Sequence[Outcome], threshold: float) -> Calibration:
    """Logistic regression on every reading that the parser weighed."""
    readings = [(o.question, weighed) for o in outcomes for weighed in o.parse.weighed[:3]]
    *weights, bias = fit_logistic(
        [[*weighed.evidence, 1] for _, weighed in readings],
        [question.accepts(weighed.label) for question, weighed in readings],
        prior=[*Calibration().weights, 0],
    )
    return Calibration(weights, bias, threshold=threshold)
