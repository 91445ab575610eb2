"""The further baselines, from files to predictions. It is run as `peers.py` is."""

import numpy as np
import scipy.linalg
from peers import Array, Work, flat, nearest, read_database, time_named
from scipy.spatial.distance import cdist
from skimage.feature import hog
from sklearn.decomposition import KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis


def principal_components(train: Array, probes: Array, dims: int) -> tuple[Array, Array]:
    """From inner products, never forming a basis."""
    mean = flat(train).mean(0)
    train, probes = flat(train) - mean, flat(probes) - mean
    values, vectors = scipy.linalg.eigh(train @ train.T, driver="evd")
    values, vectors = values[-dims:], vectors[:, -dims:]
    return vectors * np.sqrt(values), probes @ train.T @ (vectors / np.sqrt(values))


def by_kernel(train: Array, people: Array, probes: Array, dims: int, with_lda: bool) -> Array:
    kernel = KernelPCA(dims, kernel="rbf", gamma=1 / (train[0].size * train.var()))
    train, probes = kernel.fit_transform(flat(train)), kernel.transform(flat(probes))
    if with_lda:
        lda = LinearDiscriminantAnalysis().fit(train, people)
        train, probes = lda.transform(train), lda.transform(probes)
    return nearest(train, people, probes)


def by_2dpca(train: Array, people: Array, probes: Array, columns: int) -> Array:
    mean = train.mean(0)
    rows = (train - mean).reshape(-1, train.shape[2])
    basis = np.linalg.eigh(rows.T @ rows)[1][:, -columns:]
    gallery, codes = (np.moveaxis(part @ basis - mean @ basis, 2, 0).copy() for part in (train, probes))
    squares = (codes**2).sum(2)[:, :, None] + (gallery**2).sum(2)[:, None] - 2 * codes @ gallery.transpose(0, 2, 1)
    return people[np.sqrt(np.maximum(squares, 0)).sum(0).argmin(1)]


def by_lpp(train: Array, people: Array, probes: Array, dims: int) -> Array:
    train, probes = principal_components(train, probes, dims)
    members = [np.flatnonzero(people == person) for person in np.unique(people)]
    squares = [cdist(train[own], train[own], "sqeuclidean") for own in members]
    width = sum(block.sum() for block in squares) / sum(len(own) * (len(own) - 1) for own in members)
    weights = scipy.linalg.block_diag(*(np.exp(-block / width) for block in squares)).astype(np.float32)
    degrees = train.T @ (weights.sum(1, keepdims=True) * train)
    basis = scipy.linalg.eigh(degrees - train.T @ weights @ train, degrees)[1][:, : len(members) - 1]
    basis /= np.linalg.norm(basis, axis=0)
    return nearest(train @ basis, people, probes @ basis)


def by_crc(train: Array, people: Array, probes: Array, dims: int) -> Array:
    atoms, probes = (x / np.linalg.norm(x, axis=1, keepdims=True) for x in principal_components(train, probes, dims))
    codes = probes @ np.linalg.solve(atoms.T @ atoms + np.float32(0.001) * np.eye(dims, dtype=np.float32), atoms.T)
    owns = [people == person for person in np.unique(people)]
    scores = [
        np.linalg.norm(probes - codes[:, own] @ atoms[own], axis=1) / np.linalg.norm(codes[:, own], axis=1)
        for own in owns
    ]
    return np.unique(people)[np.argmin(scores, axis=0)]


def by_hog(train: Array, people: Array, probes: Array) -> Array:
    gallery, codes = (np.array([hog(image, cells_per_block=(2, 2)) for image in part]) for part in (train, probes))
    return nearest(gallery, people, codes)


def files_to_predictions(folder: str, first: int, method: str, dims: int) -> Work:
    def work() -> float:
        images, people, places = read_database(folder)
        known = places < first
        job = (images[known].astype(np.float32), people[known], images[~known].astype(np.float32))
        match method:
            case "kpca" | "klda":
                found = by_kernel(*job, dims, with_lda=method == "klda")
            case "hog":
                found = by_hog(*job)
            case _:
                found = {"2dpca": by_2dpca, "lpp": by_lpp, "crc": by_crc}[method](*job, dims)
        return float(np.sum(found == people[~known]))

    return work


if __name__ == "__main__":
    time_named(globals())
