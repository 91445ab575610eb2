import csv
import multiprocessing
import pickle
import sys
import threading
import tracemalloc
from pathlib import Path

import halfface as hf
import numpy as np
import pytest
from sklearn import decomposition, discriminant_analysis, svm
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

Nearest = hf.NearestNeighborClassifier
ON_MATRICES = [hf.PCA, hf.LDA, hf.ICA, hf.WCCN, hf.LPP, hf.KernelPCA, hf.KernelLDA, hf.SVC, hf.CRC, Nearest]
RECIPES = {
    "--method pca --dims 40": [hf.PCA(40), Nearest()],
    "--method pca2 --dims 40 --drop 2 --metric cos": [hf.PCA(40, whiten=True, drop=2), Nearest(metric="cosine")],
    "--method pca --dims energy:0.9 --face ahf --center axis": [
        hf.AverageHalfFace(center="axis"),
        hf.PCA(0.9),
        Nearest(),
    ],
    "--method lda": [hf.LDA(), Nearest()],
    "--method ica1 --dims 20 --metric l1": [hf.ICA(20, architecture=1), Nearest(metric="manhattan")],
    "--method ica2 --dims 20 --metric l1 --ica infomax": [hf.ICA(20, solver="infomax"), Nearest(metric="manhattan")],
    "--method mpca": [hf.MPCA(), Nearest()],
    "--method mpca-lda": [hf.MPCALDA(), Nearest()],
    "--method 2dpca": [hf.TwoDPCA(), Nearest(metric="columns")],
    "--method kpca --dims 40": [hf.KernelPCA(40), Nearest()],
    "--method klda": [hf.KernelLDA(), Nearest()],
    "--method lpp": [hf.LPP(), Nearest()],
    "--method svm": [hf.SVC(class_weight="pairwise")],
    "--method pca --dims 40 --classifier crc": [hf.PCA(40), hf.CRC()],
    "--method direct --features lbp --metric chi2": [hf.LBPFeatures(), Nearest(metric="chi2")],
    "--method direct --features hog": [hf.HOGFeatures(), Nearest()],
    "--recipe gabor": [
        hf.GaborFeatures(size=(64, 56), light="log"),
        hf.AverageHalfFace(),
        hf.WCCN(),
        Nearest(metric="cosine"),
    ],
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", ON_MATRICES)
def test_scikit_learns_own_checks_pass(estimator):
    check_estimator(estimator())


@pytest.mark.parametrize("flags", RECIPES)
def test_results_equal_the_commands_probe_by_probe(flags, orl, command, data):
    command("evaluate", data / "orl", "--split", "random:3", *flags.split(), "--no-faces", "--out", "out")
    expected = {
        row["image"]: row["predicted"] for row in csv.DictReader(Path("out/predictions.csv").read_text().splitlines())
    }
    ((train, probes),) = orl.split("random:3").split()
    fitted = clone(make_pipeline(*RECIPES[flags])).fit(orl.images[train], orl.target[train])
    for pipeline in fitted, pickle.loads(pickle.dumps(fitted)):
        predicted = orl.target_names[pipeline.predict(orl.images[probes])]
        assert dict(zip(orl.paths[probes], predicted, strict=True)) == expected


def test_pca_has_scikit_learns_attributes(orl):
    train, probes = orl.data[::2], orl.data[1::2]
    ours, theirs = hf.PCA(30, whiten=True).fit(train), decomposition.PCA(30, whiten=True, svd_solver="full").fit(train)
    for name in [
        "components_",
        "mean_",
        "explained_variance_",
        "explained_variance_ratio_",
        "singular_values_",
        "n_components_",
    ]:
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-7, atol=1e-9, err_msg=name)
    np.testing.assert_allclose(clone(ours).fit_transform(train), theirs.transform(train), atol=1e-7)
    codes = theirs.transform(probes)
    np.testing.assert_allclose(ours.transform(probes), codes, atol=1e-7)
    np.testing.assert_allclose(ours.inverse_transform(codes), theirs.inverse_transform(codes), atol=1e-6)


@pytest.fixture
def unequal_classes():
    random = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [150, 40, 15])
    return random.normal(size=(205, 6)) + np.eye(6)[labels], labels, random.normal(size=(300, 6))


def test_lda_has_scikit_learns_probabilities(unequal_classes):
    train, labels, probes = unequal_classes
    theirs = discriminant_analysis.LinearDiscriminantAnalysis().fit(train, labels)
    np.testing.assert_allclose(
        hf.LDA().fit(train, labels).predict_proba(probes), theirs.predict_proba(probes), atol=1e-5
    )


@pytest.mark.parametrize(
    "parameters", [{}, {"class_weight": "balanced", "C": 3}, {"class_weight": {2: 5}, "gamma": "auto"}]
)
def test_the_svm_predicts_as_scikit_learns(parameters, unequal_classes):
    train, labels, probes = unequal_classes
    ours, theirs = (kind(**parameters).fit(train, labels).predict(probes) for kind in (hf.SVC, svm.SVC))
    assert list(ours) == list(theirs)


@pytest.mark.parametrize(
    "estimator", [hf.PCA(10), hf.LDA(), hf.MPCA(image_shape=(112, 92)), hf.HOGFeatures(image_shape=(112, 92))]
)
def test_types_orders_and_strides_give_one_answer(estimator, orl):
    samples, labels = orl.data[:60], orl.target[:60]
    expected = clone(estimator).fit_transform(samples, labels)
    unaligned = np.frombuffer(b"\0" + samples.astype(np.float32).tobytes(), np.float32, offset=1).reshape(samples.shape)
    others = [samples.astype(kind) for kind in (np.float32, np.float64, np.int64, np.float16, ">f4")]
    others += [np.asfortranarray(samples), np.repeat(samples, 2, axis=1)[:, ::2], samples[::-1].copy()[::-1], unaligned]
    for other in others:
        np.testing.assert_allclose(clone(estimator).fit_transform(other, labels), expected, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("kind", [np.uint8, np.float32, np.float64])
@pytest.mark.parametrize("order", "CF")
def test_an_array_goes_in_without_a_copy(kind, order, orl):
    samples, pca = np.asarray(orl.data, dtype=kind, order=order), hf.PCA(5)
    tracemalloc.start()
    pca.fit_transform(samples)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < samples.size / 4


def test_other_threads_run_during_a_long_call():
    samples, seen = np.random.default_rng(0).normal(size=(1500, 1500)), []
    extras = {"height": 1, "energy": None, "seed": 0, "max_iterations": None, "wants_codes": False}
    worker = threading.Thread(
        target=lambda: seen.append(hf._native.Projection.fit({"method": "pca"}, extras, samples, []))
    )
    # With so long an interval, the worker loses the lock only by giving it up.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    worker.start()
    had_ended = bool(seen)
    sys.setswitchinterval(interval)
    worker.join()
    assert seen and not had_ended


def codes_of(samples):
    return hf.PCA(5).fit_transform(samples)


@pytest.mark.filterwarnings("ignore:.*fork")
def test_it_works_in_other_processes(orl):
    pipeline, cv = make_pipeline(hf.PCA(), Nearest()), orl.split("kfold:3")
    search = GridSearchCV(pipeline, {"pca__n_components": [2, 40]}, cv=cv, n_jobs=2).fit(orl.data, orl.target)
    assert search.best_params_ == {"pca__n_components": 40}
    assert search.best_score_ == cross_val_score(search.best_estimator_, orl.data, orl.target, cv=cv).mean()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(codes_of, [orl.data]).get(60), codes_of(orl.data))


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (hf.PCA(50), "allow 1 to 19"),
        (hf.PCA(-1), "n_components cannot be `-1`"),
        (hf.SVC(C=0), "C cannot be `0`"),
        (hf.SVC(kernel="poly"), "rbf, linear"),
        (hf.LDA(5), "n_components"),
        (hf.MPCA(), "image_shape"),
        (hf.MPCA(image_shape=(112, 92), var_ratio=2), "at most 1"),
        (hf.AverageHalfFace(image_shape=(3, 3)), "image_shape"),
        (Nearest(metric="columns"), "column"),
    ],
)
def test_bad_input_raises_our_message(estimator, message, orl):
    with pytest.raises(ValueError, match=message):
        estimator.fit(orl.data[:20], orl.target[:20])


def test_what_cannot_fit_the_memory_raises():
    with pytest.raises(MemoryError):
        hf.KernelPCA().fit(np.arange(2_000_000.0).reshape(-1, 1))


def test_a_damaged_pickle_raises(orl):
    restore, (stored,) = hf.PCA(2).fit(orl.data)._projection.__reduce__()
    with pytest.raises(ValueError, match="damaged"):
        restore(stored[:-9])
