"""The methods that take samples as vectors."""

import warnings
from numbers import Integral
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state
from sklearn.utils.extmath import softmax
from sklearn.utils.validation import check_is_fitted, check_scalar

from . import _native
from ._base import Classifying, Linear, Projecting, as_dims, as_gamma
from ._convert import Array

_AFTER_PCA = {"dims": "pca_components"}


class PCA(Linear):
    """Principal component analysis, which gives eigenfaces. It is always exact.

    Parameters
    ----------
    n_components : int, float or None
        How many components to keep, or the share of the variance that they must hold. None keeps all that have any.
    whiten : bool
        Whether to scale each component to unit variance.
    drop : int
        How many leading components to leave out. In faces they mostly describe the light.
    svd_solver, random_state
        Taken for scikit-learn's sake, and without effect.

    Attributes
    ----------
    components_, mean_, explained_variance_, explained_variance_ratio_, singular_values_, n_components_, n_samples_
        As in scikit-learn.
    """

    explained_variance_: Array

    def __init__(
        self,
        n_components: float | None = None,
        *,
        whiten: bool = False,
        drop: int = 0,
        svd_solver: str = "auto",
        random_state: object = None,
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.drop = drop
        self.svd_solver = svd_solver
        self.random_state = random_state

    def _settings(self) -> dict[str, object]:
        return {"method": "pca", "dims": as_dims(self.n_components, "all"), "drop": self.drop}

    def _finish(self, samples: Array, labels: list[int]) -> None:
        self.n_samples_ = len(samples)
        self.singular_values_ = np.sqrt(self.explained_variance_ * (self.n_samples_ - 1))

    def _scaled(self, codes: Array) -> Array:
        return codes / np.sqrt(self.explained_variance_) if self.whiten else codes

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Give each code's reconstruction, as a row."""
        check_is_fitted(self)
        return super().inverse_transform(np.asarray(X) * np.sqrt(self.explained_variance_) if self.whiten else X)


class LDA(Classifying, Linear):
    """Linear discriminant analysis after PCA, which gives Fisherfaces. It both transforms and classifies.

    Parameters
    ----------
    n_components : int or None
        How many directions `transform` keeps. None keeps all, which is one fewer than the classes.
    pca_components : int, float or "auto"
        The principal components that it starts from. "auto" is the command's choice, which suits wide data.
    shrinkage : float or None
        The shrinkage of the scatter within classes, from 0 to 1.
    drop : int
        How many leading principal components to leave out.

    Attributes
    ----------
    classes_, scalings_, explained_variance_ratio_, components_, mean_
        As in scikit-learn, where `components_` is the transpose of `scalings_` and `mean_` is `xbar_`.
    """

    _parameters: ClassVar = _AFTER_PCA

    def __init__(
        self,
        n_components: int | None = None,
        *,
        pca_components: float | str = "auto",
        shrinkage: float | None = None,
        drop: int = 0,
    ) -> None:
        self.n_components = n_components
        self.pca_components = pca_components
        self.shrinkage = shrinkage
        self.drop = drop

    def _settings(self) -> dict[str, object]:
        return {
            "method": "lda",
            "dims": as_dims(self.pca_components, "all"),
            "shrinkage": self.shrinkage,
            "drop": self.drop,
        }

    def _finish(self, samples: Array, labels: list[int]) -> None:
        if self.n_components is not None:
            kept = check_scalar(self.n_components, "n_components", Integral, min_val=1, max_val=self.n_components_)
            self.n_components_ = self._n_features_out = kept
        self._classifier = _native.Classifier.nearest_mean(self._projection.transform(samples), labels)

    @property
    def scalings_(self) -> Array:
        """The directions, one in each column."""
        return self.components_.T

    def _scaled(self, codes: Array) -> Array:
        return codes[:, : self.n_components_]

    def inverse_transform(self, X: ArrayLike) -> Array:
        """Give each code's reconstruction, as a row."""
        check_is_fitted(self)
        return super().inverse_transform(np.pad(X, [(0, 0), (0, self._projection.code_length() - self.n_components_)]))

    def _scores(self, X: ArrayLike) -> Array:
        samples = self._samples(X)
        return self._classifier.scores(self._projection.transform(samples))

    def predict_proba(self, X: ArrayLike) -> Array:
        """Give each class's probability for each sample."""
        return softmax(-self._scores(X))


class ICA(Linear):
    """Independent component analysis after PCA.

    Parameters
    ----------
    n_components : int, float or None
        As for `PCA`.
    architecture : 1 or 2
        Whether the basis images are independent, or the codes. scikit-learn's FastICA has 2.
    solver : "fastica" or "infomax"
    max_iter : int
        The most iterations of the solver.
    random_state : int, RandomState or None
        Seeds the start. None is the command's seed.

    Attributes
    ----------
    components_, mean_, n_iter_
        As in scikit-learn.
    """

    _parameters: ClassVar = {"dims": "n_components", "ica": "solver"}

    def __init__(
        self,
        n_components: float | None = None,
        *,
        architecture: int = 2,
        solver: str = "fastica",
        max_iter: int | None = None,
        random_state: object = None,
    ) -> None:
        self.n_components = n_components
        self.architecture = architecture
        self.solver = solver
        self.max_iter = max_iter
        self.random_state = random_state

    def _settings(self) -> dict[str, object]:
        check_scalar(self.architecture, "architecture", Integral, min_val=1, max_val=2)
        return {"method": f"ica{self.architecture}", "dims": as_dims(self.n_components, "all"), "ica": self.solver}

    def _extras(self) -> dict[str, object]:
        if self.max_iter is not None:
            check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        seed = 0 if self.random_state is None else int(check_random_state(self.random_state).randint(2**31))
        return {"seed": seed, "max_iterations": self.max_iter}

    def _finish(self, samples: Array, labels: list[int]) -> None:
        converged, self.n_iter_ = self._projection.convergence()
        if not converged:
            warnings.warn("ICA did not converge; raise max_iter, or keep fewer components", ConvergenceWarning, 4)


class WCCN(Linear):
    """Whitening within classes, after PCA. Match its codes by cosine.

    `n_components` and `drop` are as for `PCA`, where "auto" is the command's choice. `shrinkage` is as for `LDA`.
    """

    _needs_labels = True

    def __init__(self, n_components: float | str | None = "auto", *, shrinkage: float = 0.5, drop: int = 0) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.drop = drop

    def _settings(self) -> dict[str, object]:
        return {
            "method": "wccn",
            "dims": as_dims(self.n_components, "all"),
            "shrinkage": self.shrinkage,
            "drop": self.drop,
        }


class LPP(Linear):
    """Locality preserving projections within each class, which give Laplacianfaces. The parameters are as for `LDA`."""

    _needs_labels = True
    _parameters: ClassVar = _AFTER_PCA

    def __init__(self, *, pca_components: float | str = "auto", drop: int = 0) -> None:
        self.pca_components = pca_components
        self.drop = drop

    def _settings(self) -> dict[str, object]:
        return {"method": "lpp", "dims": as_dims(self.pca_components, "all"), "drop": self.drop}


class KernelPCA(Projecting):
    """PCA with a Gaussian kernel.

    `n_components` is as for `PCA`, and `gamma` as for `SVC`. The only `kernel` is "rbf".
    """

    def __init__(
        self, n_components: float | None = None, *, kernel: str = "rbf", gamma: float | str | None = "scale"
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.gamma = gamma

    def _settings(self) -> dict[str, object]:
        if self.kernel != "rbf":
            raise ValueError(f"kernel cannot be `{self.kernel}`: write rbf, or use PCA")
        return {
            "method": "kpca",
            "dims": as_dims(self.n_components, "all"),
            "gamma": as_gamma(self.gamma, self.n_features_in_),
        }


class KernelLDA(Projecting):
    """LDA on the components of `KernelPCA`. The parameters are as for those two."""

    _needs_labels = True
    _parameters: ClassVar = _AFTER_PCA

    def __init__(
        self,
        *,
        pca_components: float | str = "auto",
        gamma: float | str | None = "scale",
        shrinkage: float | None = None,
    ) -> None:
        self.pca_components = pca_components
        self.gamma = gamma
        self.shrinkage = shrinkage

    def _settings(self) -> dict[str, object]:
        return {
            "method": "klda",
            "dims": as_dims(self.pca_components, "all"),
            "gamma": as_gamma(self.gamma, self.n_features_in_),
            "shrinkage": self.shrinkage,
        }
