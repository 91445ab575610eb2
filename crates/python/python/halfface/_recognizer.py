"""The recogniser."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import Array, Path, as_image, as_names, as_settings, take_options


@dataclass(frozen=True)
class Match:
    """A person in the gallery, as seen from one face.

    `threshold` is what the distance must be below, and `stranger_rate` how often a stranger comes as near. `bounds` is the
    face's left, top, width and height, if the detector found it.
    """

    subject: str
    distance: float
    accepted: bool
    threshold: float | None
    stranger_rate: float | None
    bounds: tuple[float, float, float, float] | None


def _as_photograph(image: ArrayLike) -> Array:
    array = np.asarray(image)
    # Floats may run to 1 or to 255, and a wrong guess would give wrong names.
    if array.dtype != np.uint8:
        raise ValueError(
            f"the recogniser takes images of uint8, but this is {array.dtype}; convert it to levels from 0 to 255"
        )
    return as_image(array)


def _as_file_or_photograph(image: Path | ArrayLike) -> Path | Array:
    return image if isinstance(image, str | os.PathLike) else _as_photograph(image)


def _tell(notes: list[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=3)


class Recognizer:
    """Names the people in photographs. Make one with `train` or `load`. It is no security control.

    An image is the path of a file, or an array of uint8 that is grey or RGB. What the command notes, this warns of.
    """

    def __init__(self, native: _native.Recognizer) -> None:
        self._native = native

    @classmethod
    def train(
        cls,
        data: Path | Iterable[ArrayLike],
        subjects: Iterable[object] | None = None,
        *,
        false_accepts: float | None = None,
        verify_false_accepts: float | None = None,
        network: Path | None = None,
        **keywords: object,
    ) -> "Recognizer":
        """Train on a path that the command reads, or on arrays with their `subjects`.

        The keywords are the flags of `halfface train`, such as `recipe="gabor"`. Without a setting it chooses the recipe as
        that does, and downloads the networks if need be.
        """
        training: dict[str, object] = {
            "network": network,
            "false_accepts": false_accepts,
            "verify_false_accepts": verify_false_accepts,
        }
        if isinstance(data, str | os.PathLike):
            if subjects is not None:
                raise ValueError("data in files name their own subjects, so leave those out")
            options = take_options(keywords)
            native, notes = _native.Recognizer.train_on_files(
                data, options, training | {"settings": as_settings(keywords)}
            )
        else:
            images = [_as_photograph(image) for image in data]
            names = as_names([] if subjects is None else subjects, len(images))
            native, notes = _native.Recognizer.train_on_images(
                images, names, training | {"settings": as_settings(keywords)}
            )
        _tell(notes)
        return cls(native)

    @classmethod
    def load(cls, path: Path, *, network: Path | None = None) -> "Recognizer":
        """Read a model that `save` or the command wrote."""
        return cls(_native.Recognizer.load(path, network))

    def save(self, path: Path, *, replace: bool = False) -> None:
        """Write the model. A file that is already there is an error, unless it is a model and `replace` is true."""
        self._native.save(path, replace)

    @property
    def people(self) -> dict[str, int]:
        """Each person in the gallery, with their number of templates."""
        return dict(self._native.people())

    @property
    def settings(self) -> dict[str, str]:
        """The recipe."""
        return self._native.settings()

    def identify(
        self, image: Path | ArrayLike, *, false_accepts: float | None = None, threshold: float | None = None
    ) -> list[Match]:
        """Give the nearest person for each face in the image, from left to right. A stranger's is not `accepted`."""
        (faces,) = self.rank([image], top=1, false_accepts=false_accepts, threshold=threshold)
        return [match for matches in faces for match in matches]

    def rank(
        self,
        images: Iterable[Path | ArrayLike],
        *,
        top: int = 1,
        false_accepts: float | None = None,
        threshold: float | None = None,
    ) -> list[list[list[Match]]]:
        """Give the `top` nearest people for each face of each image. It works on several images at once."""
        if top < 1:
            raise ValueError(f"top is {top}, but must be at least 1")
        answers = self._native.identify(_several(images), top, false_accepts, threshold)
        return [[[Match(**fields) for fields in matches] for matches in faces] for faces in answers]

    def verify(
        self,
        subject: str,
        image: Path | ArrayLike,
        *,
        face: int | None = None,
        false_accepts: float | None = None,
        threshold: float | None = None,
    ) -> Match:
        """Check whether the image shows `subject`. Of several faces, `face` picks one, counted from 1 at the left."""
        return Match(**self._native.verify(str(subject), _as_file_or_photograph(image), face, false_accepts, threshold))

    def enroll(self, subject: str, images: Iterable[Path | ArrayLike], *, face: int | None = None) -> None:
        """Add images of a new or a known person. `face` is as for `verify`."""
        _tell(self._native.enroll(str(subject), _several(images), face))

    def remove(self, subject: str) -> None:
        """Remove a person from the gallery."""
        self._native.remove(str(subject))

    def rename(self, subject: str, new_name: str) -> None:
        """Give a person another name."""
        self._native.rename(str(subject), new_name)


def _several(images: Iterable[Path | ArrayLike]) -> list[Path | Array]:
    # One colour image would pass for many grey ones, each three pixels wide.
    is_one_array = isinstance(images, np.ndarray) and (images.ndim == 2 or images.shape[2:] == (3,))
    if is_one_array or isinstance(images, str | os.PathLike):
        raise TypeError("this takes several images; put a single one into a list")
    return [_as_file_or_photograph(image) for image in images]
