"""The command line against other people's implementations.

HALFFACE names the binary, and HALFFACE_DATA a folder that holds ORL.
"""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import bob.measure
import numpy as np
import pytest
import scipy.io
from picard import picard
from picard.densities import Tanh
from PIL import Image
from scipy import linalg, ndimage, stats
from skimage.feature import hog, local_binary_pattern
from skimage.filters import gabor_kernel
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import pairwise_distances
from sklearn.svm import SVC

BINARY = Path(os.environ["HALFFACE"]).resolve()
ORL = Path(os.environ["HALFFACE_DATA"]).resolve() / "orl"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def random():
    return np.random.default_rng(0)


def halfface(line):
    done = subprocess.run([BINARY, *line.split(), "--format", "csv"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout)))


def table(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def save(samples, labels):
    np.save("x.npy", samples)
    np.save("x.labels.npy", labels)


def features(recipe, first=1):
    halfface(f"evaluate x.npy --split first:{first} {recipe} --export features --no-faces --out out")
    return np.load(next(Path("out/features").glob("*.npy"))).astype(float)


def texture(random, height, width):
    image = ndimage.gaussian_filter(random.standard_normal((height, width)), 1.2)
    return np.clip(128 + 50 * image / image.std(), 0, 255).astype(np.uint8)


def test_bob_reads_our_scores_and_finds_our_eer_and_cmc():
    cells = halfface(f"evaluate {ORL} --split first:5 --method pca,lda --metric l1,cos --export scores --out out")
    streamed = halfface(f"evaluate {ORL} --split first:5 --method pca,lda --metric l1,cos")
    assert [cell["eer"] for cell in cells] == [cell["eer"] for cell in streamed]
    for number, cell in enumerate(cells, 1):
        probes = {}
        for row in table(next(Path("out/scores").glob(f"{number}-*.csv"))):
            is_genuine = row["probe_subject_id"] == row["bio_ref_subject_id"]
            probes.setdefault(row["probe_template_id"], ([], []))[is_genuine].append(float(row["score"]))
        scores = [tuple(map(np.array, probe)) for probe in probes.values()]
        negatives, positives = map(np.concatenate, zip(*scores, strict=True))
        assert bob.measure.eer(negatives, positives) == pytest.approx(float(cell["eer"]), abs=1e-12)
        ranks = np.array(
            [int(row["rank_by_person"]) for row in table("out/predictions.csv") if row["cell"] == str(number)]
        )
        assert bob.measure.cmc(scores) == pytest.approx([(ranks <= rank).mean() for rank in range(1, 41)])


def without_each_person(scores):
    """Rank-1 with each person really taken out of the probes and the gallery, from Bob's scores."""
    values = np.array([float(row["score"]) for row in table(scores)]).reshape(40, 8, 40)
    kept = (np.delete(np.delete(values, person, 0), person, 2) for person in range(40))
    return np.array([(own.argmax(2) == np.arange(39)[:, None]).mean() for own in kept])


def interval(row, name):
    return [float(row[f"{name} {end}"]) / 100 for end in ("low", "high")]


def test_reported_intervals_and_tests_are_scipys():
    halfface(f"evaluate {ORL} --split first:2 --method pca --dims 6,40 --export scores --out out")
    correct = np.array([row["rank_by_person"] == "1" for row in table("out/predictions.csv")]).reshape(2, 40, 8)
    left_out = [without_each_person(scores) for scores in sorted(Path("out/scores").glob("*.csv"))]
    student = stats.t(39)
    for row, own, rates in zip(table("out/tables/recognition-rates.csv"), correct, left_out, strict=True):
        wilson = stats.binomtest(int(own.sum()), own.size).proportion_ci(method="wilson")
        assert interval(row, "Wilson 95%") == pytest.approx(wilson)
        # The ends solve (p - rate)² = t² p (1 - p) / n, for the n that docs/experiments.md defines.
        rate, imagined = own.mean(), (0.5 - own.mean()) / 41
        independent = min((rate + imagined) * (1 - rate - imagined) / (39 * rates.var() + imagined**2), own.size)
        reach = student.ppf(0.975) ** 2 / independent
        ends = sorted(np.roots([1 + reach, -2 * rate - reach, rate**2]))
        assert interval(row, "people 95%") == pytest.approx(ends)
    (row,) = table("out/tables/paired-tests.csv")
    gain, error = correct[1].mean() - correct[0].mean(), np.sqrt(39 * (left_out[1] - left_out[0]).var())
    mcnemar = stats.binomtest(int((correct[0] & ~correct[1]).sum()), int((correct[0] != correct[1]).sum()))
    for column, p in (("people p", 2 * student.sf(gain / error)), ("McNemar p", mcnemar.pvalue)):
        assert float(row[column]) == pytest.approx(p, rel=1e-5)
    assert interval(row, "95%") == pytest.approx([gain + error * end for end in student.interval(0.95)])


def test_infomax_reaches_picards_likelihood(random):
    mixed = (random.laplace(size=(3000, 12)) @ random.standard_normal((12, 12))).astype(np.float32)
    mixed = mixed - mixed.mean(0, dtype=float)

    def loss(sources):
        unmixing = np.linalg.lstsq(mixed, sources)[0]
        return -stats.logistic.logpdf(sources).sum(1).mean() - np.linalg.slogdet(unmixing)[1]

    # Two more rows are the probes.
    save(np.vstack([mixed, mixed[:2]]), np.arange(3002) % 2)
    ours = features("--method ica2 --ica infomax --dims 12", first=1500)[:3000]
    theirs = picard(mixed.T, fun=Tanh({"alpha": 0.5}), ortho=False, extended=False, random_state=0)[2].T
    assert loss(ours) == pytest.approx(loss(theirs), abs=1e-6)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
@pytest.mark.parametrize("each", [30, 400], ids=["whole pairs", "pairs in parts"])
def test_the_svm_answers_as_libsvm(random, kernel, each):
    labels, count = np.arange(6 * each + 420) % 6, 6 * each
    samples = (random.standard_normal((6, 8))[labels] + random.standard_normal((len(labels), 8))).astype(np.float32)
    save(samples, labels)
    halfface(f"evaluate x.npy --split first:{each} --method svm --kernel {kernel} --cost 2 --out out")
    ours = [int(row["predicted"]) for row in table("out/predictions.csv")]
    theirs = SVC(kernel=kernel, C=2).fit(samples[:count], labels[:count]).predict(samples[count:])
    assert (theirs != ours).sum() <= 1


def test_shrunk_lda_has_scikit_learns_geometry(random):
    labels = np.arange(200) % 5
    samples = (random.standard_normal((5, 9))[labels] + random.standard_normal((200, 9)) * np.arange(1, 10)).astype(
        np.float32
    )
    save(samples, labels)
    ours = features("--method lda --dims all --shrinkage 0.3", first=30)
    # scikit-learn shrinks the total scatter too, so only its within-class covariance is taken.
    within = LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.3).fit(samples[:150], labels[:150]).covariance_
    means = np.array([samples[:150][labels[:150] == label].mean(0) for label in range(5)])
    theirs = samples @ scipy.linalg.eigh(np.cov(means.T), within * 150 / 145)[1][:, -4:]
    assert pairwise_distances(ours) == pytest.approx(pairwise_distances(theirs), abs=1e-3)


def unfolded(row, channels, twins):
    """Cells right of the middle hold their channels in mirror order."""
    cells = row.reshape(row.shape[0], -1, channels).copy()
    middle = cells.shape[1] // 2
    cells[:, middle:, twins] = cells[:, middle:, ::-1].copy()
    return cells


def test_lbp_is_scikit_images(random):
    image = texture(random, 68, 52)
    save(np.stack([image, image]), [0, 0])
    uniform = [code for code in range(256) if (code ^ (code << 1 | code >> 7) & 255).bit_count() <= 2]
    twins = [uniform.index(sum((code >> bit & 1) << (4 - bit) % 8 for bit in range(8))) for code in uniform] + [58]
    ours = unfolded(features("--method direct --features lbp")[0].reshape(8, -1), 59, twins)
    cells = local_binary_pattern(image, 8, 2)[2:-2, 2:-2].reshape(8, 8, 8, 6)
    theirs = np.stack([(cells == code).mean((1, 3)) for code in uniform], -1)
    assert ours[..., :58] == pytest.approx(theirs, abs=1e-6)


def test_gabor_features_are_scikit_images_filters_pooled(random):
    image = texture(random, 64, 56)
    save(np.stack([image, image]), [0, 0])
    twins = [scale * 8 + -turn % 8 for scale in range(3) for turn in range(8)]
    ours = unfolded(features("--method direct --features gabor")[0].reshape(16, -1), 24, twins)
    magnitudes = []
    for wavelength in (3, 6, 12):
        sigma, reach = 0.56 * wavelength, int(np.ceil(1.4 * wavelength))
        for turn in range(8):
            kernel = gabor_kernel(1 / wavelength, np.pi * turn / 8, sigma_x=sigma, sigma_y=sigma, n_stds=5)
            middle = len(kernel) // 2
            kernel = kernel[middle - reach : middle + reach + 1, middle - reach : middle + reach + 1]
            kernel = (kernel - kernel.sum() * abs(kernel) / abs(kernel).sum()) / abs(kernel).sum()
            magnitudes.append(abs(ndimage.convolve(image.astype(float), kernel, mode="reflect")))
    away = np.arange(56) - (4 * np.arange(14)[:, None] + 1.5)
    window = np.exp(-0.5 * (away / 2.5) ** 2) * (abs(away) < 7)
    pooled = np.einsum("cryx,kx->rkc", np.reshape(magnitudes, (24, 16, 4, 56)), window)
    assert abs(ours - np.minimum(512 * np.sqrt(pooled / pooled.sum(-1, keepdims=True)), 255)).max() <= 1


def test_tan_triggs_follows_its_paper(random):
    image = texture(random, 40, 30)
    save(np.stack([image, image]), [0, 0])
    band = np.subtract(*(ndimage.gaussian_filter(image**0.2, sigma, truncate=3) for sigma in (1, 2)))
    band /= np.mean(abs(band) ** 0.1) ** 10
    band /= np.mean(np.minimum(abs(band), 10) ** 0.1) ** 10
    assert abs(features("--method direct --light tan-triggs")[0] - 127.5 * (1 + np.tanh(band.ravel() / 10))).max() <= 1


def test_resizing_is_pillows(random):
    image = texture(random, 112, 92)
    save(np.stack([image, image]), [0, 0])
    theirs = np.asarray(Image.fromarray(image).resize((50, 60), Image.Resampling.BILINEAR))
    assert abs(features("--method direct --size 50x60")[0] - theirs.ravel()).max() <= 1


def test_other_programs_files_hold_the_same_faces(random):
    images, labels = np.stack([texture(random, 20, 14) for _ in range(6)]), np.arange(6) // 2
    shuffled = random.permutation(256).astype(np.uint8)
    for index, image in enumerate(images):
        palette = Image.fromarray(np.argsort(shuffled).astype(np.uint8)[image], "P")
        palette.putpalette(np.repeat(shuffled, 3).tobytes())
        turned = Image.fromarray(np.rot90(image))
        forms = {"palette.tif": palette, "palette.png": palette, "float.tif": Image.fromarray(image.astype(np.float32))}
        for form, picture in {**forms, "turned.tif": turned, "turned.png": turned}.items():
            Path(f"{form}/{labels[index]}").mkdir(parents=True, exist_ok=True)
            exif = Image.Exif()
            exif[0x0112] = 6 if picture is turned else 1
            picture.save(f"{form}/{labels[index]}/{index}{form[-4:]}", exif=exif)
    save(images, labels)
    np.save("flat.npy", np.asfortranarray(images.reshape(6, -1).astype(">f8")))
    np.save("flat.labels.npy", np.array(list("aabbcc")))
    others = {"note": "text", "cell": np.array([1, "a"], object), "record": {"fea": 1}, "z": 1j}
    for name, kind, packed in (("faces.mat", float, True), ("plain.mat", np.uint8, False)):
        variables = {"fea": images.transpose(0, 2, 1).reshape(6, -1).astype(kind), "gnd": labels[:, None] + 1}
        scipy.io.savemat(name, others | variables, do_compression=packed)
    matrices = (f"{name} --shape 14x20" for name in ("flat.npy", "faces.mat", "plain.mat"))
    prints = set()
    for data in ("x.npy", *matrices, *forms, "turned.tif", "turned.png"):
        halfface(f"evaluate {data} --split first:1 --method direct --out out")
        prints.add(json.loads(Path("out/results.json").read_text())["runs"][0]["data"]["fingerprint"])
    assert len(prints) == 1


def test_pillows_tiffs_and_jpegs_show_what_pillow_shows(random):
    # No channel comes near 0 or 255, where Pillow's detour through RGB would clip a JPEG's ringing.
    image = Image.fromarray(np.dstack([texture(random, 48, 40) // 3 + 70 + 10 * channel for channel in range(3)]))
    kinds = [
        ("LA", "tif", {}),
        ("L", "tif", {"big_tiff": True}),
        ("P", "tif", {"big_tiff": True}),
        ("1", "tif", {"compression": "group4"}),
        ("I", "tif", {}),
        ("CMYK", "tif", {"compression": "tiff_lzw"}),
        ("YCbCr", "tif", {"compression": "jpeg"}),
        ("RGB", "tif", {"compression": "jpeg"}),
        ("RGB", "jpg", {"progressive": True}),
        ("CMYK", "jpg", {}),
    ]
    names = [f"{number}.{ending}" for number, (_, ending, _) in enumerate(kinds)]
    for name, (mode, _, options) in zip(names, kinds, strict=True):
        image.convert(mode).save(name, **options)
    Path("list.txt").write_text("".join(f"{name};a\n" for name in names))
    halfface("evaluate list.txt --split first:1 --method direct --export features --out out")
    for name, ours in zip(names, np.load("out/features/1-direct.npy"), strict=True):
        assert abs(ours - np.asarray(Image.open(name).convert("L")).ravel()).max() <= 2, name


def orl():
    """Training images, probes, and the person of each of either."""
    images = np.array([[Image.open(ORL / f"s{p}/{shot}.pgm") for shot in range(1, 11)] for p in range(1, 41)], float)
    return images[:, :5].reshape(200, 112, 92), images[:, 5:].reshape(200, 112, 92), np.arange(200) // 5


def assert_scores(recipe, distances):
    """`distances` has a row for each probe, and a column for each person or each training image."""
    (cell,) = halfface(f"evaluate {ORL} --split first:5 {recipe} --export scores --no-faces --out out")
    ours = -np.array([float(row["score"]) for row in table(next(Path("out/scores").glob("*.csv")))]).reshape(200, 40)
    theirs = distances.reshape(200, 40, -1).min(2)
    assert ours == pytest.approx(theirs, rel=1e-4)
    assert (ours.argmin(1) == theirs.argmin(1)).all()
    return int(cell["correct"])


@pytest.mark.parametrize(("columns", "correct"), [(3, 180), (5, 184), (7, 186)])
def test_2dpca_is_numpys(columns, correct):
    train, probes, _ = orl()
    centred = (train - train.mean(0)).reshape(-1, 92)
    basis = np.linalg.eigh(centred.T @ centred)[1][:, -columns:]
    distances = sum(pairwise_distances(probes @ axis, train @ axis) for axis in basis.T)
    assert assert_scores(f"--method 2dpca --dims {columns}", distances) == correct


def test_kernel_pca_and_lda_are_scikit_learns():
    train, probes, people = orl()
    train, probes = train.reshape(200, -1), probes.reshape(200, -1)
    kernel = KernelPCA(60, kernel="rbf", gamma=1 / (train.shape[1] * train.var()), eigen_solver="dense").fit(train)
    train, probes = kernel.transform(train), kernel.transform(probes)
    assert_scores("--method kpca --dims 60", pairwise_distances(probes, train))
    lda = LinearDiscriminantAnalysis().fit(train, people)
    # scikit-learn divides the scatter within people by n, and halfface by n - c.
    distances = np.sqrt(160 / 200) * pairwise_distances(lda.transform(probes), lda.transform(train))
    assert_scores("--method klda --dims 60", distances)


def principal_components(count):
    train, probes, people = orl()
    pca = PCA(count, svd_solver="full").fit(train.reshape(200, -1))
    return pca.transform(train.reshape(200, -1)), pca.transform(probes.reshape(200, -1)), people


def test_lpp_is_scipys_generalised_eigenproblem():
    train, probes, people = principal_components(60)
    squares, joined = pairwise_distances(train) ** 2, people[:, None] == people
    weights = joined * np.exp(-squares / squares[joined & ~np.eye(200, dtype=bool)].mean())
    degrees = np.diag(weights.sum(1))
    basis = linalg.eigh(train.T @ (degrees - weights) @ train, train.T @ degrees @ train)[1][:, :39]
    basis /= np.linalg.norm(basis, axis=0)
    assert_scores("--method lpp --dims 60", pairwise_distances(probes @ basis, train @ basis))


@pytest.mark.parametrize("on_pixels", [False, True])
def test_crc_is_numpys(on_pixels):
    train, probes, people = orl() if on_pixels else principal_components(60)
    atoms, probes = (x.reshape(200, -1) for x in (train, probes))
    atoms, probes = (x / np.linalg.norm(x, axis=1, keepdims=True) for x in (atoms, probes))
    codes = np.linalg.solve(atoms @ atoms.T + 0.01 * np.eye(200), atoms @ probes.T).T
    owns = [people == person for person in range(40)]
    residuals = [np.linalg.norm(probes - codes[:, own] @ atoms[own], axis=1) for own in owns]
    scores = np.array(residuals) / [np.linalg.norm(codes[:, own], axis=1) for own in owns]
    method = "direct" if on_pixels else "pca --dims 60"
    assert_scores(f"--method {method} --classifier crc --ridge 0.01", scores.T)


def test_hog_is_numpys_and_near_scikit_images(random):
    image = texture(random, 64, 56)
    save(np.stack([image, image]), [0, 0])
    twins = [(cell ^ 1) * 9 + 8 - turn for cell in range(4) for turn in range(9)]
    ours = unfolded(features("--method direct --features hog")[0].reshape(7, -1), 36, twins)
    levels = image.astype(float)
    down = np.pad(levels[2:] - levels[:-2], [(1, 1), (0, 0)])
    across = np.pad(levels[:, 2:] - levels[:, :-2], [(0, 0), (1, 1)])
    off_middle = (np.degrees(np.arctan2(down, across))[..., None] - np.arange(10, 180, 20) + 90) % 180 - 90
    votes = np.hypot(down, across)[..., None] * np.clip(1 - abs(off_middle) / 20, 0, 1)
    cells = votes.reshape(8, 8, 7, 8, 9).sum((1, 3))
    blocks = np.array([[cells[y : y + 2, x : x + 2].ravel() for x in range(6)] for y in range(7)])
    blocks = np.minimum(blocks / np.linalg.norm(blocks, axis=2, keepdims=True), 0.2)
    assert ours == pytest.approx(blocks / np.linalg.norm(blocks, axis=2, keepdims=True), abs=1e-5)
    # scikit-image gives each pixel to one bin alone.
    assert np.corrcoef(ours.ravel(), hog(image, cells_per_block=(2, 2)))[0, 1] > 0.85
