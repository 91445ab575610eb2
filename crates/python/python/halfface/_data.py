"""Data sets, and their splits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import Array, Path, as_image, as_names, as_settings, take_options

_LOADING_SETTINGS = ["center", "size", "eyes_at", "light", "features", "face"]


class Split(NamedTuple):
    """The rows of one split. Unless the data have roles, the gallery is the training set."""

    repeat: int
    train: Array
    gallery: Array
    probes: Array


@dataclass(frozen=True, eq=False)
class Splits:
    """Splits, which serve as scikit-learn's `cv`. An estimator is then fitted on each one's gallery."""

    splits: list[Split] = field(repr=False)
    n_samples: int
    design: dict[str, object]

    def split(
        self, X: ArrayLike | None = None, y: object = None, groups: object = None
    ) -> Iterator[tuple[Array, Array]]:
        """Give the rows of the gallery and of the probes of each split."""
        if X is not None and np.shape(X)[0] != self.n_samples:
            raise ValueError(f"these splits are of {self.n_samples} images, but X has {np.shape(X)[0]}")
        return ((split.gallery, split.probes) for split in self.splits)

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        """Give the number of splits."""
        return len(self.splits)


class Faces:
    """Images with their people. `load` and `Faces.from_arrays` make them.

    Attributes
    ----------
    images : (n_samples, height, width)
        In uint8 if they are 8-bit, and otherwise in float32.
    data : (n_samples, height x width)
        The same as rows.
    target, target_names
        Each image's person as a number, and the name for each number.
    labels, conditions, paths
        Each image's person by name, its condition or None, and its path within the data.
    notes : list of str
        What the command would say of these data, such as the files that it passed over.
    """

    def __init__(self, native: _native.Data, images: Array) -> None:
        paths, target, conditions = zip(*native.samples(), strict=True)
        self._native = native
        self.images = images
        self.data = images.reshape(len(images), -1)
        self.target = np.array(target)
        self.target_names = np.array(native.people())
        self.labels = self.target_names[self.target]
        self.conditions = np.array(conditions, dtype=object)
        self.paths = np.array(paths)
        self.notes = native.notes()

    def __repr__(self) -> str:
        return f"<{len(self.images)} images of {len(self.target_names)} people, {self.images.shape[1:]}>"

    @classmethod
    def from_arrays(cls, images: Iterable[ArrayLike], labels: Iterable[object], name: str = "images") -> "Faces":
        """Make a data set of images of one size, with a label for each. Reports call it `name`."""
        arrays = [as_image(image) for image in images]
        return cls(*_native.Data.of_images(name, arrays, as_names(labels, len(arrays))))

    def split(
        self,
        protocol: Path = "roles",
        *,
        repeats: int = 1,
        seed: int = 0,
        strangers: int = 0,
        by_condition: bool = False,
    ) -> Splits:
        """Give the splits of the command's `--split`, such as "first:5", "random:3", "kfold:5" or a saved file."""
        if min(repeats, seed, strangers) < 0:
            raise ValueError("repeats, seed and strangers cannot be negative")
        design = {
            "protocol": str(protocol),
            "repeats": repeats,
            "seed": seed,
            "strangers": strangers,
            "by_condition": by_condition,
        }
        splits = [Split(repeat, *map(np.array, parts)) for repeat, parts in self._native.splits(design)]
        return Splits(splits, len(self.images), design)


def load(path: Path, **keywords: object) -> Faces:
    """Read whatever the command reads: a folder of people, a known database, a list or a matrix.

    The keywords are the command's flags. `probe`, `eyes`, `labels`, `pattern`, `shape`, `range`, `pixel_mm`, `depth_mm` and
    `no_data` describe the data. `center`, `size`, `eyes_at`, `light`, `features` and `face` prepare each image. A shape or a size
    is (height, width), as in NumPy.
    """
    options = take_options(keywords)
    for key in keywords:
        if key not in _LOADING_SETTINGS:
            raise TypeError(f"load() got an unexpected keyword argument {key!r}")
    return Faces(*_native.Data.open(path, options, as_settings({"method": "direct"} | keywords)))
