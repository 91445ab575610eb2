"""The Python package's calls beside the peers', on faces that are in memory. It is run as `peers.py` is."""

from typing import Any

import halfface
import numpy as np
from peers import Array, Work, flat, read_database, time_named
from sklearn import decomposition, discriminant_analysis, neighbors, svm
from sklearn.pipeline import make_pipeline


def of_halfface(method: str, dims: int) -> list[Any]:
    return {
        "pca": [halfface.PCA(dims), halfface.NearestNeighborClassifier()],
        "lda": [halfface.LDA(pca_components=dims)],
        "ica": [halfface.ICA(dims), halfface.NearestNeighborClassifier()],
        "kpca": [halfface.KernelPCA(dims), halfface.NearestNeighborClassifier()],
        "mpca": [halfface.MPCA(), halfface.NearestNeighborClassifier()],
        "svc": [halfface.SVC()],
        "nearest": [halfface.NearestNeighborClassifier()],
    }[method]


def of_peers(method: str, dims: int, train: Array) -> list[Any]:
    from kale.embed.factorization import MPCA

    nearest = neighbors.KNeighborsClassifier(1, algorithm="brute")
    pca = decomposition.PCA(dims, whiten=method == "ica", random_state=0)
    gamma = 1 / (train[0].size * train.var()) if method == "kpca" else None
    return {
        "pca": [pca, nearest],
        "lda": [pca, discriminant_analysis.LinearDiscriminantAnalysis()],
        "ica": [pca, decomposition.FastICA(whiten=False, random_state=0), nearest],
        "kpca": [decomposition.KernelPCA(dims, kernel="rbf", gamma=gamma), nearest],
        "mpca": [MPCA(var_ratio=0.97, vectorize=True), nearest],
        "svc": [svm.SVC()],
        "nearest": [nearest],
    }[method]


def fit_and_predict(is_ours: bool, folder: str, first: int, kind: str, method: str, dims: int) -> Work:
    images, people, places = read_database(folder)
    samples = images if kind == "uint8" else images.astype(np.float32) / 255
    samples = samples if method == "mpca" else flat(samples)
    known = places < first
    train, probes = samples[known], samples[~known]
    steps = of_halfface(method, dims) if is_ours else of_peers(method, dims, train)

    def work() -> float:
        # Left to themselves, the peers would widen 8-bit faces to float64, which is slower.
        given, asked = (part if is_ours else part.astype(np.float32, copy=False) for part in (train, probes))
        return float(np.sum(make_pipeline(*steps).fit(given, people[known]).predict(asked) == people[~known]))

    return work


if __name__ == "__main__":
    time_named(globals())
