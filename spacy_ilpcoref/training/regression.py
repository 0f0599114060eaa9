"""The fit behind the confidences."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..scores import Array, sigmoid


def logistic_regression(features: Array, right: Any, prior: Any = 0.0, counts: Any = 1.0) -> list[float]:
    """By Newton's method, with a unit Gaussian around `prior`, which is what little data keeps. `counts` weigh rows."""
    weights = np.zeros(features.shape[1])
    for _ in range(25):
        belief = sigmoid(features @ weights)
        curvature = (features.T * (counts * belief * (1 - belief))) @ features + np.eye(len(weights))
        weights -= np.linalg.solve(curvature, features.T @ (counts * (belief - right)) + weights - prior)
    return weights.round(3).tolist()
