"""From Python's values to those that the compiled part takes."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Path: TypeAlias = str | os.PathLike[str]
Shape: TypeAlias = tuple[int, int]

# The first is what any other type becomes.
TYPES = [np.float64, np.float32, np.uint8]
_DATA_OPTIONS = {"probe", "eyes", "labels", "shape", "pattern", "range"}
_RANGE_OPTIONS = {"pixel_mm": "pixel_mm", "depth_mm": "level_mm", "no_data": "no_data"}


def as_matrix(values: ArrayLike) -> Array:
    """A matrix that the compiled part can read where it is. It is copied only if it must be."""
    array = np.asarray(values)
    if array.ndim != 2:
        raise ValueError(f"a matrix has 2 dimensions, but this has {array.ndim}")
    if array.dtype not in TYPES:
        array = array.astype(np.float64)
    return array if array.flags.forc and array.flags.aligned else array.copy()


def as_image(values: ArrayLike) -> Array:
    """A grey or colour image in C order, 8-bit if it was."""
    array = np.asarray(values)
    if array.ndim != 2 and not (array.ndim == 3 and array.dtype == np.uint8):
        raise ValueError(f"an image is grey, or RGB of uint8, but this is {array.dtype} of the shape {array.shape}")
    return np.require(array, np.uint8 if array.dtype == np.uint8 else np.float32, ["C", "A"])


def as_names(labels: Iterable[object], count: int) -> list[str]:
    """One name for each of so many images."""
    names = [str(label) for label in labels]
    if len(names) != count:
        raise ValueError(f"there are {count} images, but {len(names)} labels")
    return names


def as_settings(values: Mapping[str, object]) -> dict[str, str]:
    """Keywords as the command's flags. A pair is a shape in NumPy's order, and None is left out."""

    def text(value: object) -> str:
        return f"{value[1]}x{value[0]}" if isinstance(value, tuple | list) and len(value) == 2 else str(value)

    return {key.replace("_", "-"): text(value) for key, value in values.items() if value is not None}


def take_options(keywords: dict[str, Any]) -> str:
    """Removes the keywords that describe data, and gives them as JSON."""
    options = {key: keywords.pop(key) for key in _DATA_OPTIONS & set(keywords)}
    details = {field: keywords.pop(key) for key, field in _RANGE_OPTIONS.items() if key in keywords}
    is_range = options.pop("range", False) or details or str(keywords.get("center")).startswith("nose")
    if is_range:
        options["range"] = details
    if options.get("shape") is not None:
        options["shape"] = [int(side) for side in reversed(options["shape"])]
    return json.dumps(options, default=os.fspath)
