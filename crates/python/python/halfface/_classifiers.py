"""Nearest neighbour, the SVM and CRC."""

from numbers import Integral
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_scalar

from . import _native
from ._base import Classifying, as_gamma
from ._convert import Array, as_settings

_METRICS = {"euclidean": "l2", "manhattan": "l1", "cityblock": "l1", "cosine": "cos"}


class _OnSamples(Classifying):
    def _fit_classifier(
        self, samples: Array, labels: list[int], settings: dict[str, object], weights: ArrayLike = (), columns: int = 1
    ) -> Self:
        with self._naming_parameters():
            self._classifier = _native.Classifier(
                as_settings({"method": "direct"} | settings), samples, labels, np.asarray(weights).tolist(), columns
            )
        return self


class NearestNeighborClassifier(_OnSamples):
    """Gives a sample the class of the nearest training sample, by an exact search.

    Parameters
    ----------
    metric : "euclidean", "manhattan", "cosine", "chi2" or "columns"
        "columns" adds the Euclidean distances between `n_columns` equal parts of the rows, for `TwoDPCA`.
    """

    def __init__(self, *, metric: str = "euclidean", n_columns: int = 5) -> None:
        self.metric = metric
        self.n_columns = n_columns

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Keep the samples X, whose classes are y."""
        samples, labels = self._training_set(X, y, least=1)
        columns = check_scalar(self.n_columns, "n_columns", Integral, min_val=1)
        if self.metric == "columns" and self.n_features_in_ % columns:
            raise ValueError(f"n_columns is {columns}, but must divide the {self.n_features_in_} features")
        self._labels = np.array(labels)
        return self._fit_classifier(samples, labels, {"metric": _METRICS.get(self.metric, self.metric)}, (), columns)

    def kneighbors(
        self, X: ArrayLike, n_neighbors: int = 1, return_distance: bool = True
    ) -> tuple[Array, Array] | Array:
        """Give the distances and the rows of each sample's nearest training samples, the nearest first."""
        samples = self._samples(X)
        distances, rows = self._classifier.neighbours(samples, n_neighbors)
        return (distances, rows) if return_distance else rows

    def predict(self, X: ArrayLike) -> Array:
        """Give the class of each sample. A tie goes to the earlier training sample."""
        _, rows = self.kneighbors(X)
        return self.classes_[self._labels[rows[:, 0]]]


class SVC(_OnSamples):
    """A support vector machine for each pair of classes, which predicts as scikit-learn's does.

    `decision_function` counts the pairs that a class lost, and holds no margins.

    Parameters
    ----------
    C : float
        The cost of a sample inside the margin.
    kernel : "rbf" or "linear"
    gamma : "scale", "auto" or float
        "scale" is 1 / (n_features x the variance of X), and "auto" is 1 / n_features.
    class_weight : None, "balanced", "pairwise" or dict
        As in scikit-learn. "pairwise" is the command's default, which balances each pair of very unequal classes.
    """

    _parameters: ClassVar = {"cost": "C"}

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        gamma: float | str = "scale",
        class_weight: str | dict[object, float] | None = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the samples X, whose classes are y."""
        samples, labels = self._training_set(X, y, least=2)
        is_pairwise = self.class_weight == "pairwise"
        self.class_weight_ = np.ones(len(self.classes_))
        if self.class_weight is not None and not is_pairwise:
            self.class_weight_ = compute_class_weight(self.class_weight, classes=self.classes_, y=self.classes_[labels])
        gamma = as_gamma(self.gamma, self.n_features_in_)
        settings = {"classifier": "svm", "cost": self.C, "kernel": self.kernel, "gamma": gamma, "balance": is_pairwise}
        return self._fit_classifier(samples, labels, settings, self.class_weight_)


class CRC(_OnSamples):
    """Collaborative representation: codes a sample over all training samples, with the ridge `alpha`.

    It takes samples at unit length, and so suits many features, as faces have.
    """

    _parameters: ClassVar = {"ridge": "alpha"}

    def __init__(self, *, alpha: float = 0.001) -> None:
        self.alpha = alpha

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        # In the plane of scikit-learn's test, any one class spans every sample.
        tags.classifier_tags.poor_score = True
        return tags

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to the samples X, whose classes are y."""
        return self._fit_classifier(*self._training_set(X, y, least=1), {"classifier": "crc", "ridge": self.alpha})
