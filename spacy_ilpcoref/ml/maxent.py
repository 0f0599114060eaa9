"""Maximum-entropy classifiers with a Gaussian prior, as in both papers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from thinc.api import Model

from ..errors import ScorerError, SettingError
from ..scores import Array, log_softmax
from . import maxent_features
from .layers import OPS, Backprop
from .pairs import Pairs

_MAX_ITERATIONS = 15_000


class Maxent(Model):
    """p(c | x) is proportional to exp(sum_k w_kc f_k(x)). Its component calls `fit` once, when initialised."""

    def fit(self, inputs: Any, classes: Array) -> None:
        """Maximise the log-likelihood minus |w|² / (2 variance), by L-BFGS to convergence."""
        try:
            from scipy import optimize, sparse
        except ImportError as error:
            raise SettingError("Training these scorers needs: pip install 'spacy-ilpcoref[train]'") from error
        if self.attrs["sampling"] == "soon":
            kept = soon_sample(inputs.anaphor, classes)
            inputs, classes = Pairs(inputs.texts, inputs.antecedent[kept], inputs.anaphor[kept]), classes[kept]
        hashes, classes = self.attrs["features"](inputs)[classes >= 0], classes[classes >= 0].astype(int)
        if not len(classes):
            raise ScorerError("The training data has no instance for this scorer. Give it Docs with clusters.")
        known, columns = np.unique(hashes, return_inverse=True)
        row_starts = np.arange(len(hashes) + 1) * hashes.shape[1]
        matrix = sparse.csr_array((np.ones(hashes.size), columns.ravel(), row_starts), shape=(len(hashes), len(known)))
        shape, variance = (len(known), self.get_dim("nO")), self.attrs["variance"]
        # Scaling each weight by a bound on its curvature leaves the optimum, and cuts the iterations severalfold.
        scale = (np.bincount(columns.ravel())[:, None] * 0.05 + 1 / variance) ** -0.5

        def loss(flat: Array) -> tuple[float, Array]:
            weights = flat.reshape(shape) * scale
            log_probabilities = log_softmax(matrix @ weights)
            residual = np.exp(log_probabilities)
            residual[np.arange(len(classes)), classes] -= 1
            value = (weights**2).sum() / (2 * variance) - log_probabilities[np.arange(len(classes)), classes].sum()
            return value, ((matrix.T @ residual + weights / variance) * scale).ravel()

        options = {"maxiter": _MAX_ITERATIONS, "maxfun": 2 * _MAX_ITERATIONS, "ftol": 1e-8}
        result = optimize.minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
        if not result.success:
            raise ScorerError(f"Training did not converge ({result.message}). Lower the prior's variance.")
        self.attrs["known"], self.attrs["weights"] = known, (result.x.reshape(shape) * scale).astype(np.float32)


def soon_sample(anaphor: Array, same: Array) -> Array:
    """For each anaphor, its pair with the closest antecedent, and its pairs with the mentions between them."""
    closest = np.full(anaphor.max(initial=0) + 1, len(anaphor))
    closest[anaphor[same]] = np.flatnonzero(same)  # of several, the last assignment stays
    return np.arange(len(anaphor)) >= closest[anaphor]


def build_maxent(task: str, variance: float, sampling: str = "all") -> Model:
    """The papers' maximum-entropy model for a task, with a Gaussian prior of this variance."""
    if variance <= 0 or sampling not in ("soon", "all"):
        raise SettingError(f"Give a positive variance and the sampling 'soon' or 'all', not {variance}, {sampling!r}.")
    features: Callable = getattr(maxent_features, task)
    attrs = {"features": features, "variance": variance, "sampling": sampling, "known": b"", "weights": b""}
    dims = {"nO": 2 if task == "pairwise" else None}
    return Maxent(f"ilpcoref_maxent_{task}", _forward, dims=dims, attrs=attrs, ops=OPS)


def _forward(model: Model, inputs: Any, is_train: bool) -> tuple[Array, Backprop]:
    hashes, known = model.attrs["features"](inputs), model.attrs["known"]
    logits = np.zeros((len(hashes), model.get_dim("nO")), dtype=np.float32)
    for column in hashes.T:
        rows = np.minimum(known.searchsorted(column), len(known) - 1)
        logits += model.attrs["weights"][rows] * (known[rows] == column)[:, None]
    if isinstance(inputs, Pairs):  # the one log-odds serves as both `rank` and `pair`
        logits = np.repeat(logits[:, 1:] - logits[:, :1], 2, axis=1)
    return logits, lambda _: None
