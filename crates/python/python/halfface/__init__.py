"""Face recognition: scikit-learn estimators, experiments with paired tests, and a recogniser."""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION as __version__  # noqa: F401

if TYPE_CHECKING:
    from ._classifiers import CRC, SVC, NearestNeighborClassifier
    from ._data import Faces, Splits, load
    from ._decomposition import ICA, LDA, LPP, PCA, WCCN, KernelLDA, KernelPCA
    from ._evaluation import Results, evaluate
    from ._features import AverageHalfFace, GaborFeatures, HOGFeatures, LBPFeatures
    from ._measures import ROC, PairedTest, cmc, holm, paired_test, roc
    from ._multilinear import MPCA, MPCALDA, TwoDPCA
    from ._recognizer import Match, Recognizer

__all__ = [
    "CRC",
    "ICA",
    "LDA",
    "LPP",
    "MPCA",
    "MPCALDA",
    "PCA",
    "ROC",
    "SVC",
    "WCCN",
    "AverageHalfFace",
    "Faces",
    "GaborFeatures",
    "HOGFeatures",
    "KernelLDA",
    "KernelPCA",
    "LBPFeatures",
    "Match",
    "NearestNeighborClassifier",
    "PairedTest",
    "Recognizer",
    "Results",
    "Splits",
    "TwoDPCA",
    "cmc",
    "evaluate",
    "holm",
    "load",
    "paired_test",
    "roc",
]

# scikit-learn takes a second to import, so the modules that need it come last, and only when they are asked for.
_MODULES = [
    "_recognizer",
    "_data",
    "_measures",
    "_classifiers",
    "_decomposition",
    "_evaluation",
    "_features",
    "_multilinear",
]


def __getattr__(name: str) -> object:
    for module in _MODULES if name in __all__ else []:
        members = vars(import_module(f".{module}", __name__))
        if name in members:
            globals()[name] = members[name]
            return members[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
