import re
import subprocess
import sys
from pathlib import Path

import halfface as hf
import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import pairwise_distances, roc_curve, top_k_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text()


def pca(count):
    return make_pipeline(hf.PCA(count), hf.NearestNeighborClassifier())


def test_the_pages_script_moves_over_by_its_imports(data):
    Path("faces").symlink_to(data / "orl")
    script, imports, *others = re.findall("```python\n(.*?)```", PAGE, re.DOTALL)
    moved = script.replace("from sklearn.decomposition import PCA\nfrom sklearn.svm import SVC\n", imports)
    assert "sklearn.svm" not in moved
    before, after = (subprocess.check_output([sys.executable, "-c", text], text=True) for text in (script, moved))
    assert before == after and "0.9" in before
    subprocess.run([sys.executable, "-c", "\n".join(others)], check=True)
    assert Path("results/report.html").exists() and Path("lab.model").exists()


def test_data_come_as_the_command_reads_them(data):
    yale = hf.load(data / "yale", size=(30, 40))
    assert (yale.images.shape, yale.images.dtype, len(set(yale.conditions))) == ((165, 30, 40), np.uint8, 11)
    np.save("rows.npy", yale.data)
    np.savetxt("names.txt", yale.labels, fmt="%s")
    again = hf.load("rows.npy", labels=Path("names.txt"), shape=(30, 40))
    for faces in again, hf.Faces.from_arrays(yale.images, yale.labels):
        assert np.array_equal(faces.images, yale.images) and np.array_equal(faces.labels, yale.labels)
    with pytest.raises(FileNotFoundError, match="absent"):
        hf.load("absent")
    with pytest.raises(ValueError, match="X has 10"):
        yale.split("first:2").split(yale.data[:10])


def test_range_images_load(data):
    Path("scans").mkdir()
    for person in sorted(path for path in (data / "orl").iterdir() if path.is_dir())[:2]:
        Path("scans", person.name).symlink_to(person)
    assert hf.load("scans", pixel_mm=1.0).images.dtype == np.float32


def test_evaluate_gives_the_commands_tables(orl, command, data):
    flags = "--split random:2 --repeats 3 --method pca --dims 5,30 --along dims --no-faces --out command"
    cells = command("evaluate", data / "orl", *flags.split())
    estimators = {"few": pca(5), "many": pca(30), "pixels": KNeighborsClassifier(1)}
    results = hf.evaluate(estimators, orl, orl.split("random:2", repeats=3), baseline="few", out="python")
    for row, dims in zip(results.rates, ["5", "30"], strict=False):
        assert row["correct"] == sum(int(cell["correct"]) for cell in cells if cell["dims"] == dims)
    test = Path("command/tables/paired-tests.csv").read_text().splitlines()[1].split(",")
    assert [results.tests[0][column] for column in ("gain", "95% low", "95% high")] == list(map(float, test[2:5]))
    assert len(command("compare", "command", "python")) == 15


def test_only_the_last_step_learns_a_gallery_that_is_not_the_training_set(orl, command, data):
    roles = np.where(orl.target < 20, "train", np.where(np.arange(400) % 10 < 2, "gallery", "probe"))
    rows = [f"{data}/orl/{path},{name},{role}" for path, name, role in zip(orl.paths, orl.labels, roles, strict=True)]
    Path("list.csv").write_text("\n".join(["path,subject,role", *rows]))
    (cell,) = command("evaluate", "list.csv", "--method", "lda")
    results = hf.evaluate({"lda": make_pipeline(hf.LDA(), hf.NearestNeighborClassifier())}, hf.load("list.csv"))
    assert results.rates[0]["correct"] == int(cell["correct"])


def test_curves_and_tests_are_scikit_learns_and_scipys(orl):
    gallery, probes = slice(0, None, 10), slice(1, None, 10)
    distances = pairwise_distances(orl.data[probes].astype(float), orl.data[gallery].astype(float))
    names, people = orl.labels[gallery], np.arange(40)
    assert list(hf.cmc(distances, names, names)[:3]) == [
        top_k_accuracy_score(people, -distances, k=k) for k in (1, 2, 3)
    ]
    ours, theirs = hf.roc(distances, names, names), roc_curve(np.eye(40).ravel(), -distances.ravel())
    assert np.trapezoid(ours.true_accepts, ours.false_accepts) == pytest.approx(np.trapezoid(theirs[1], theirs[0]))

    predicted = distances.argmin(axis=1)
    wrong = int(np.sum(predicted != people))
    test = hf.paired_test(people, people, predicted)
    assert (test.gain, test.mcnemar_p) == pytest.approx((wrong / 40, stats.binomtest(0, wrong).pvalue))
    assert test.p == max(test.people_p, test.mcnemar_p)
    # With one probe for each person, the jackknife is the paired t-test.
    assert test.people_p == pytest.approx(stats.ttest_1samp(predicted != people, 0).pvalue)
    assert list(hf.holm([0.01, 0.04, 0.03])) == pytest.approx([0.03, 0.06, 0.06])
