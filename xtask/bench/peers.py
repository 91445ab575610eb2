"""The peers' side of each benchmark.

Run as `peers.py FUNCTION JSON_ARGUMENTS`. A function here does its imports and set-up, and
returns the work, which alone is timed. The work returns an answer to compare with halfface's.
"""

import csv
import json
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.linalg
from sklearn.decomposition import PCA, FastICA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

Array = Any
Work = Callable[[], float]


def read_images(paths: list[Path]) -> Array:
    return np.stack([np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)) for path in paths])


def read_database(folder: str) -> tuple[Array, Array, Array]:
    """ORL's or Yale B's images, people, and each image's place among its person's."""
    people = sorted((p for p in Path(folder).iterdir() if p.is_dir()), key=lambda p: (len(p.name), p.name))
    files = [sorted(person.glob("*[0-9].pgm"), key=lambda p: (len(p.name), p.name)) for person in people]
    images = read_images([path for own in files for path in own])
    places = np.concatenate([np.arange(len(own)) for own in files])
    return images, np.cumsum(places == 0), places


def view(images: Array, face: str) -> Array:
    images = images.astype(np.float32)
    half = images.shape[2] // 2
    return images if face == "full" else (images[:, :, :half] + images[:, :, : half - 1 : -1]) / 2


def flat(images: Array) -> Array:
    return images.reshape(len(images), -1)


def nearest(gallery: Array, people: Array, probes: Array, metric: str = "l2") -> Array:
    return KNeighborsClassifier(1, algorithm="brute", metric=metric).fit(gallery, people).predict(probes)


def by_scikit_learn(method: str, train: Array, people: Array, probes: Array, dims: int) -> Array:
    train, probes = flat(train), flat(probes)
    if method == "svm":
        with threadpool_limits(1):
            return SVC().fit(train, people).predict(probes)
    pca = PCA(dims, whiten=method == "ica2", random_state=0)
    train, probes = pca.fit_transform(train), pca.transform(probes)
    if method != "pca":
        second = LinearDiscriminantAnalysis() if method == "lda" else FastICA(whiten=False, random_state=0)
        train, probes = second.fit_transform(train, people), second.transform(probes)
    return nearest(train, people, probes)


def by_numpy(method: str, train: Array, people: Array, probes: Array, dims: int) -> Array:
    """Single precision, from inner products, never forming a basis."""
    variance, mean = train.var() if method == "svm" else 0, flat(train).mean(0)
    train, probes = flat(train), flat(probes)
    train -= mean
    probes -= mean
    within, across = train @ train.T, probes @ train.T
    if method == "svm":
        own, others = np.diag(within), np.einsum("ij,ij->i", probes, probes)
        gamma = 1 / (train.shape[1] * variance)
        machine = SVC(kernel="precomputed").fit(np.exp(gamma * (2 * within - own - own[:, None])), people)
        return machine.predict(np.exp(gamma * (2 * across - own - others[:, None])))
    values, vectors = scipy.linalg.eigh(within, driver="evd")
    values, vectors = values[-dims:], vectors[:, -dims:]
    train, probes = vectors * np.sqrt(values), across @ (vectors / np.sqrt(values))
    if method == "lda":
        members = (people == np.unique(people)[:, None]).astype(np.float32)
        sums = members @ train
        between = sums.T @ (sums / members.sum(1, keepdims=True))
        directions = scipy.linalg.eigh(between, np.diag(values) - between)[1][:, 1 - len(members) :]
        train, probes = train @ directions, probes @ directions
    return people[((train * train).sum(1) - 2 * probes @ train.T).argmin(1)]


def files_to_predictions(peer: str, folder: str, first: int, face: str, method: str, dims: int) -> Work:
    if peer == "PyKale":
        from kale.embed.factorization import MPCA

    def work() -> float:
        images, people, places = read_database(folder)
        known = places < first
        images = images if method == "lbph" else view(images, face)
        train, probes = images[known], images[~known]
        if peer == "PyKale":
            mpca = MPCA(var_ratio=0.97, vectorize=True).fit(train)
            found = nearest(mpca.transform(train), people[known], mpca.transform(probes))
        elif peer == "OpenCV":
            name = {"pca": "Eigen", "lda": "Fisher", "lbph": "LBPH"}[method]
            model = getattr(cv2.face, f"{name}FaceRecognizer_create")(*([dims] if method == "pca" else []))
            model.train(list(train), people[known].astype(np.int32))
            found = np.array([model.predict(probe)[0] for probe in probes])
        else:
            found = (by_numpy if peer == "NumPy" else by_scikit_learn)(method, train, people[known], probes, dims)
        return float((found == people[~known]).sum())

    return work


def random_splits(folder: str, splits: str, dims: int) -> Work:
    saved = json.loads(Path(splits).read_text())["splits"]

    def work() -> float:
        (images, people, _), correct = read_database(folder), 0
        for faces in (flat(view(images, face)) for face in ("full", "ahf")):
            for split in saved:
                known = np.zeros(len(faces), bool)
                for first, last in split["train"]:
                    known[first : last + 1] = True
                pca = PCA(dims, random_state=0)
                train, probes = pca.fit_transform(faces[known]), pca.transform(faces[~known])
                lda = LinearDiscriminantAnalysis().fit(train, people[known])
                for gallery, codes in ((train, probes), (lda.transform(train), lda.transform(probes))):
                    correct += (nearest(gallery, people[known], codes) == people[~known]).sum()
        return float(correct)

    return work


def dimension_sweep(folder: str, first: int, dims: list[int]) -> Work:
    def work() -> float:
        images, people, places = read_database(folder)
        faces, known, pca = flat(view(images, "full")), places < first, PCA(max(dims), random_state=0)
        train, probes = pca.fit_transform(faces[known]), pca.transform(faces[~known])
        return float(sum((nearest(train[:, :n], people[known], probes[:, :n]) == people[~known]).sum() for n in dims))

    return work


def paper_2_grid(listing: str, dims: int) -> Work:
    """Two decompositions and four fits, as halfface makes."""

    def work() -> float:
        rows = list(csv.DictReader(Path(listing).read_text().splitlines()))
        faces = flat(view(read_images([Path(listing).parent / row["path"] for row in rows]), "full"))
        people, roles = (np.array([row[column] for row in rows]) for column in ("subject", "role"))
        train, gallery, probes = roles == "train", roles == "gallery", np.char.startswith(roles, "probe")
        pca = PCA(dims, random_state=0).fit(faces[train])
        codes = pca.transform(faces)
        white = codes / np.sqrt(pca.explained_variance_)
        own = faces - faces.mean(1, keepdims=True)
        images = PCA(dims, whiten=True, random_state=0).fit_transform(own[train].T)
        correct = 0
        for found in (
            codes,
            LinearDiscriminantAnalysis().fit(codes[train], people[train]).transform(codes),
            own @ FastICA(whiten=False, random_state=0).fit_transform(images),
            FastICA(whiten=False, random_state=0).fit(white[train]).transform(white),
        ):
            for metric in ("l1", "l2", "cosine"):
                correct += (nearest(found[gallery], people[gallery], found[probes], metric) == people[probes]).sum()
        return float(correct)

    return work


def fit(kind: str, method: str, file: str, rows: int, width: int, kept: int) -> Work:
    from picard import picard

    samples = np.fromfile(file, kind).reshape(rows, width)

    def work() -> float:
        if method == "infomax":
            # With alpha = 1/2 its density is the logistic one.
            from picard.densities import Tanh

            density = Tanh({"alpha": 0.5})
            white, unmixing, y = picard(samples.T, fun=density, ortho=False, extended=False, tol=1e-5, random_state=0)
            return float((abs(y) + 2 * np.log1p(np.exp(-abs(y)))).sum() / rows - np.linalg.slogdet(unmixing @ white)[1])
        model = PCA(kept, random_state=0) if method == "pca" else LinearDiscriminantAnalysis(solver="eigen")
        codes = model.fit(samples, np.arange(rows) % kept).transform(samples)
        return float(codes.var(0).sum())

    return work


def search(job: str, metric: str, file: str, width: int) -> Work:
    import faiss

    values = np.fromfile(file, np.float32).reshape(-1, width)
    if metric == "cos":
        faiss.normalize_L2(values)
    kinds = {"l1": faiss.METRIC_L1, "l2": faiss.METRIC_L2, "cos": faiss.METRIC_INNER_PRODUCT}
    index = faiss.IndexFlat(width, kinds[metric])
    index.add(values[1000:])
    batches = np.split(values[:1000], 1000 if job == "single" else 1)
    return lambda: float(np.concatenate([index.search(batch, 10)[1] for batch in batches])[:, 0].sum())


def predict(folder: str) -> Work:
    images, people, places = read_database(folder)
    model = cv2.face.EigenFaceRecognizer.create(80)
    model.train(list(images[places < 5]), people[places < 5].astype(np.int32))
    probes = list(zip(images[places >= 5], people[places >= 5], strict=True))
    return lambda: float(sum(model.predict(image)[0] == person for image, person in probes))


def prepare(step: str, file: str, width: int, height: int) -> Work:
    from skimage.feature import local_binary_pattern

    cv2.setNumThreads(1)
    images = np.fromfile(file, np.uint8).reshape(-1, height, width)
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), 7, 1)
    turn[:, 2] = turn[:, 2] - np.array([width - 120, height - 150]) / 2
    bank = []
    for wavelength in (3, 6, 12):
        reach = np.arange(-np.ceil(1.4 * wavelength), np.ceil(1.4 * wavelength) + 1)
        bell = np.exp(-0.5 * (reach / (0.56 * wavelength)) ** 2)
        bell = np.outer(bell, bell) / bell.sum() ** 2
        for angle in np.arange(8) * np.pi / 8:
            kernel = bell * np.exp(2j * np.pi * (reach * np.cos(angle) + reach[:, None] * np.sin(angle)) / wavelength)
            kernel -= kernel.sum() * bell
            bank.append((kernel.real.astype(np.float32), kernel.imag.astype(np.float32)))

    def gabor(image: Array) -> Array:
        def respond(kernel: Array) -> Array:
            return cv2.filter2D(image, cv2.CV_32F, kernel, borderType=cv2.BORDER_REFLECT)

        return [cv2.magnitude(respond(real), respond(imaginary)) for real, imaginary in bank][9]

    steps: dict[str, Callable[[Array], Array]] = {
        "align": lambda image: cv2.warpAffine(image, turn, (120, 150), borderMode=cv2.BORDER_REPLICATE),
        "resize": lambda image: cv2.resize(image, (50, 60), interpolation=cv2.INTER_AREA),
        "equalise": cv2.equalizeHist,
        "gabor": gabor,
        "lbp": lambda image: local_binary_pattern(image, 8, 2)[2:-2, 2:-2],
    }

    def work() -> float:
        for image in images[1:]:
            steps[step](image)
        return float(steps[step](images[0]).mean())

    return work


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith(field)) / 1024


def time_named(functions: dict[str, Any]) -> None:
    warnings.simplefilter("ignore")
    after_imports = megabytes("VmRSS")
    work, times = functions[sys.argv[1]](*json.loads(sys.argv[2])), list[float]()
    while len(times) < 9 and sum(times) < 4:
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    print(json.dumps({"seconds": min(times), "megabytes": megabytes("VmHWM") - after_imports, "answer": answer}))


if __name__ == "__main__":
    time_named(globals())
