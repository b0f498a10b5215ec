"""Fit the few weights of a calibration."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_expit

_PENALTY = 1.0  # on squared distance from the prior: there are only some thousand examples


def fit(loss: Callable[[NDArray[np.float64]], float], prior: Sequence[float]) -> list[float]:
    start = np.array(prior, float)
    best = minimize(lambda weights: loss(weights) + _PENALTY * sum((weights - start) ** 2), start)
    return list(best.x.round(3).tolist())


def fit_logistic(
    inputs: Sequence[Sequence[float]], truths: Sequence[bool], prior: Sequence[float]
) -> list[float]:
    signed = np.array(inputs) * np.where(truths, 1, -1)[:, None]
    return fit(lambda weights: -log_expit(signed @ weights).sum(), prior)
