"""The methods that take samples as images."""

from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from ._base import Invertible, as_dims, shape_of_images
from ._convert import Array, Shape


class _OnImages(Invertible):
    image_shape: Shape | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.input_tags.two_d_array = self.image_shape is not None
        return tags

    def _fit(self, X: ArrayLike, y: ArrayLike | None, wants_codes: bool) -> Array | None:
        self.image_shape_ = shape_of_images(X, self.image_shape)
        return super()._fit(np.asarray(X), y, wants_codes)

    def _extras(self) -> dict[str, object]:
        return {"height": self.image_shape_[0], "energy": getattr(self, "var_ratio", None)}

    def _samples(self, X: ArrayLike) -> Array:
        check_is_fitted(self)
        shape_of_images(X, self.image_shape_)
        return super()._samples(np.asarray(X))

    @property
    def mode_components_(self) -> list[Array]:
        """The vertical directions and the horizontal ones, one in each row."""
        check_is_fitted(self)
        return self._projection.components()


class MPCA(_OnImages):
    """Multilinear PCA, which projects the rows and the columns of an image.

    Parameters
    ----------
    n_components : int, float or None
        How many features to keep, in the order of their variance. None keeps all.
    var_ratio : float
        The share of the variance that each of the two modes keeps.
    image_shape : (height, width) or None
        Needed if X has rows of pixels.
    """

    def __init__(
        self, n_components: float | None = None, *, var_ratio: float = 0.97, image_shape: Shape | None = None
    ) -> None:
        self.n_components = n_components
        self.var_ratio = var_ratio
        self.image_shape = image_shape

    def _settings(self) -> dict[str, object]:
        return {"method": "mpca", "dims": as_dims(self.n_components, "all")}


class MPCALDA(_OnImages):
    """LDA on the `mpca_components` features of `MPCA` that separate the classes best."""

    _needs_labels = True
    _parameters: ClassVar = {"dims": "mpca_components"}

    def __init__(
        self,
        *,
        mpca_components: float | str = "auto",
        var_ratio: float = 0.97,
        shrinkage: float | None = None,
        image_shape: Shape | None = None,
    ) -> None:
        self.mpca_components = mpca_components
        self.var_ratio = var_ratio
        self.shrinkage = shrinkage
        self.image_shape = image_shape

    def _settings(self) -> dict[str, object]:
        return {"method": "mpca-lda", "dims": as_dims(self.mpca_components, "all"), "shrinkage": self.shrinkage}


class TwoDPCA(_OnImages):
    """Two-dimensional PCA, which keeps `n_components` columns of each image.

    Its authors match by `NearestNeighborClassifier(metric="columns", n_columns=n_components)`.
    """

    def __init__(self, n_components: int = 5, *, image_shape: Shape | None = None) -> None:
        self.n_components = n_components
        self.image_shape = image_shape

    def _settings(self) -> dict[str, object]:
        return {"method": "2dpca", "dims": self.n_components}
