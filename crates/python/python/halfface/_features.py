"""Transformers of images that learn nothing."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from . import _native
from ._base import shape_of_images
from ._convert import Array, Shape, as_image, as_settings


class _Preparing(TransformerMixin, BaseEstimator):
    image_shape: Shape | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.three_d_array = True
        tags.input_tags.two_d_array = self.image_shape is not None
        return tags

    def _settings(self) -> dict[str, object]:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Check the shape of X. There is nothing to learn."""
        shape_of_images(X, self.image_shape)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Give an image for each image of X, or a row for each of its rows."""
        samples = np.asarray(X)
        images = samples.reshape(-1, *shape_of_images(samples, self.image_shape))
        if len(images) == 0:
            raise ValueError("X holds no image")
        prepared = _native.prepare(
            [as_image(image) for image in images], as_settings({"method": "direct"} | self._settings())
        )
        return prepared if samples.ndim == 3 else prepared.reshape(len(images), -1)


class AverageHalfFace(_Preparing):
    """The mean of a face's left half and its mirrored right half, in float32. It applies to texture features too.

    Parameters
    ----------
    center : "none", "axis" or "upright"
        Whether to find the mirror axis first, and whether to undo its tilt too.
    image_shape : (height, width) or None
        Needed if X has rows of pixels.
    """

    def __init__(self, *, center: str = "none", image_shape: Shape | None = None) -> None:
        self.center = center
        self.image_shape = image_shape

    def _settings(self) -> dict[str, object]:
        return {"face": "ahf", "center": self.center}


class _Texture(_Preparing):
    _features: str

    def __init__(self, *, size: Shape | None = None, light: str = "none", image_shape: Shape | None = None) -> None:
        self.size = size
        self.light = light
        self.image_shape = image_shape

    def _settings(self) -> dict[str, object]:
        return {"features": self._features, "size": self.size, "light": self.light}


class GaborFeatures(_Texture):
    """Pooled Gabor magnitudes in uint8, laid out as an image that can be mirrored.

    Parameters
    ----------
    size : (height, width) or None
        What each image is resized to first.
    light : "none", "histeq", "log" or "tan-triggs"
        How its light is then normalised. The last two take grey levels from 0 to 255.
    image_shape : (height, width) or None
        Needed if X has rows of pixels.
    """

    _features = "gabor"


class LBPFeatures(_Texture):
    """Histograms of local binary patterns, to be matched by "chi2". The parameters are as for `GaborFeatures`."""

    _features = "lbp"


class HOGFeatures(_Texture):
    """Histograms of oriented gradients. The parameters are as for `GaborFeatures`."""

    _features = "hog"
