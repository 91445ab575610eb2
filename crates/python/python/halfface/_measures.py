"""Curves and paired tests, from distances or predictions alone."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import Array, as_matrix


class ROC(NamedTuple):
    """The corners of a curve of true against false accepts, from the strictest threshold on."""

    false_accepts: Array
    true_accepts: Array
    equal_error_rate: float | None


class PairedTest(NamedTuple):
    """A gain in the rank-1 rate with its 95% interval over people, and its p-value `p`."""

    gain: float
    low: float
    high: float
    people_p: float
    mcnemar_p: float

    @property
    def p(self) -> float:
        """The larger of the two p-values, which is the one that the command corrects and reports."""
        return max(self.people_p, self.mcnemar_p)


def _numbered(*labels: ArrayLike) -> list[list[int]]:
    parts = [np.ravel(part) for part in labels]
    _, numbers = np.unique(np.concatenate(parts), return_inverse=True)
    return [part.tolist() for part in np.split(numbers, np.cumsum([len(part) for part in parts])[:-1])]


def cmc(distances: ArrayLike, gallery_labels: ArrayLike, probe_labels: ArrayLike) -> Array:
    """Give the share of probes whose person is the nearest, among the nearest two, and so on.

    `distances` has a row for each probe and a column for each gallery image. Strangers are left out.
    """
    return np.array(_native.cmc(as_matrix(distances), *_numbered(gallery_labels, probe_labels)))


def roc(distances: ArrayLike, gallery_labels: ArrayLike, probe_labels: ArrayLike) -> ROC:
    """Give the curve of each probe as a claim to be each gallery person. The arguments are as for `cmc`."""
    false_accepts, true_accepts, rate = _native.roc(as_matrix(distances), *_numbered(gallery_labels, probe_labels))
    return ROC(np.array(false_accepts), np.array(true_accepts), rate)


def paired_test(y_true: ArrayLike, y_pred: ArrayLike, y_baseline: ArrayLike) -> PairedTest:
    """Test one method's predictions against another's, on the same probes of one split."""
    return PairedTest(**_native.paired_test(*_numbered(y_true, y_pred, y_baseline)))


def holm(p_values: ArrayLike) -> Array:
    """Correct p-values for their number, by Holm's method."""
    values = np.ravel(np.asarray(p_values, dtype=float))
    if not np.all((values >= 0) & (values <= 1)):
        raise ValueError("a p-value lies between 0 and 1")
    return np.array(_native.holm(values.tolist()))
