"""What the estimators share: scikit-learn's checks of input, and calls of the compiled part."""

from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from . import _native
from ._convert import TYPES, Array, Shape, as_matrix, as_settings

# The compiled part refuses NaN itself, in the pass that it makes anyway.
_CHECKS: dict[str, Any] = {"dtype": TYPES, "ensure_all_finite": False}


def flattened(X: ArrayLike) -> ArrayLike:
    """A stack of images as a row for each. Anything else stays as it is."""
    return X.reshape(len(X), -1) if isinstance(X, np.ndarray) and X.ndim == 3 else X


def shape_of_images(X: ArrayLike, image_shape: Shape | None) -> Shape:
    """The height and width of the images in X, which `image_shape` gives if X is a matrix."""
    shape = np.shape(X)
    if len(shape) == 3 and (image_shape is None or tuple(image_shape) == shape[1:]):
        return shape[1], shape[2]
    if len(shape) == 2 and image_shape is not None and min(image_shape) > 0 and np.prod(image_shape) == shape[1]:
        return image_shape[0], image_shape[1]
    raise ValueError(
        f"X has the shape {shape} and image_shape is {image_shape}; give images as (n_samples, height, width), "
        "or rows of pixels with image_shape=(height, width)"
    )


def as_dims(n_components: object, without: str) -> str:
    """scikit-learn's `n_components` as the command's `dims`."""
    if n_components is None:
        return without
    is_share = isinstance(n_components, Real) and not isinstance(n_components, Integral)
    return f"energy:{n_components}" if is_share else str(n_components)


def as_gamma(gamma: float | str | None, n_features: int) -> float | str:
    """scikit-learn's `gamma` as the command's."""
    return 1 / n_features if gamma is None or gamma == "auto" else gamma


class Estimator(BaseEstimator):
    """An estimator whose work the compiled part does."""

    # The parameter behind each of the command's settings, where their names differ.
    _parameters: ClassVar[dict[str, str]] = {"dims": "n_components"}
    _needs_labels: ClassVar[bool] = False
    n_features_in_: int

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = self._needs_labels
        return tags

    def _training_set(self, X: ArrayLike, y: ArrayLike | None, least: int) -> tuple[Array, list[int]]:
        if not self._needs_labels:
            return as_matrix(validate_data(self, flattened(X), ensure_min_samples=least, **_CHECKS)), []
        samples, targets = validate_data(self, flattened(X), y, ensure_min_samples=least, **_CHECKS)
        # One image for each person is usual here, and scikit-learn would warn of it.
        if targets.dtype.kind not in "iubU":
            check_classification_targets(targets)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        return as_matrix(samples), labels.tolist()

    def _samples(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        return as_matrix(validate_data(self, flattened(X), reset=False, **_CHECKS))

    @contextmanager
    def _naming_parameters(self) -> Iterator[None]:
        try:
            yield
        except ValueError as error:
            setting, refusal, rest = str(error).partition(" cannot be ")
            if refusal and setting in self._parameters:
                raise ValueError(self._parameters[setting] + refusal + rest) from None
            raise


class Projecting(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    """A method that maps samples to codes."""

    def _settings(self) -> dict[str, object]:
        raise NotImplementedError

    def _extras(self) -> dict[str, object]:
        return {}

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Fit to X, which has a row or an image for each sample."""
        self._fit(X, y, wants_codes=False)
        return self

    def fit_transform(self, X: ArrayLike, y: ArrayLike | None = None) -> Array:
        """Fit to X, and give its codes."""
        codes = self._fit(X, y, wants_codes=True)
        return self.transform(X) if codes is None else self._scaled(codes)

    def _fit(self, X: ArrayLike, y: ArrayLike | None, wants_codes: bool) -> Array | None:
        samples, labels = self._training_set(X, y, least=2)
        extras = {
            "height": 1,
            "energy": None,
            "seed": 0,
            "max_iterations": None,
            "wants_codes": wants_codes,
        } | self._extras()
        with self._naming_parameters():
            self._projection, codes = _native.Projection.fit(as_settings(self._settings()), extras, samples, labels)
        self.n_components_ = self._n_features_out = self._projection.code_length()
        for name, (values,) in self._projection.vectors().items():
            setattr(self, name, values)
        self._finish(samples, labels)
        return codes

    def _finish(self, samples: Array, labels: list[int]) -> None:
        """Sets the attributes that are the method's own."""

    def _scaled(self, codes: Array) -> Array:
        return codes

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_projection")

    def transform(self, X: ArrayLike) -> Array:
        """Give the code of each sample, in float64."""
        samples = self._samples(X)
        return self._scaled(self._projection.transform(samples))


class Invertible(Projecting):
    """A method whose codes can be turned back into samples."""

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Give each code's reconstruction, as a row."""
        check_is_fitted(self)
        return self._projection.inverse_transform(as_matrix(check_array(X, **_CHECKS)))


class Linear(Invertible):
    """A method that has directions."""

    @property
    def components_(self) -> Array:
        """The directions, one in each row. Each access makes a copy."""
        check_is_fitted(self)
        return self._projection.components()[0]


class Classifying(ClassifierMixin, Estimator):
    """A classifier that gives each class a score."""

    _needs_labels = True
    _classifier: _native.Classifier

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_classifier")

    def _scores(self, X: ArrayLike) -> Array:
        samples = self._samples(X)
        return self._classifier.scores(samples)

    def predict(self, X: ArrayLike) -> Array:
        """Give the class of each sample. A tie goes to the first class."""
        best = self._scores(X).argmin(axis=1)
        return self.classes_[best]

    def decision_function(self, X: ArrayLike) -> Array:
        """Give a score for each sample and class, which is higher for more alike.

        With two classes it is one number, which is positive for the second.
        """
        scores = self._scores(X)
        return scores[:, 0] - scores[:, 1] if scores.shape[1] == 2 else -scores
