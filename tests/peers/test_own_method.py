"""The page on testing one's own method, and LaTeX's view of what halfface writes."""

import base64
import csv
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.metrics import confusion_matrix
from sklearn.neighbors import KNeighborsClassifier

PAGE = (Path(__file__).parents[2] / "docs/own-method.md").read_text()
BINARY = Path(os.environ["HALFFACE"]).resolve()
DATA = Path(os.environ["HALFFACE_DATA"]).resolve()


def blocks(language):
    return re.findall(f"```{language}\n(.*?)```", PAGE, re.DOTALL)


def shell(script, folder):
    path = os.pathsep.join([str(BINARY.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "HALFFACE_DATA": str(DATA)}
    done = subprocess.run(["sh", "-ec", script], cwd=folder, env=environment, capture_output=True, check=False)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-3000:]
    return done.stdout.decode(errors="replace")


def rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text())))


def compile_latex(source, folder):
    (folder / "paper.tex").write_text(source)
    shell("for pass in 1 2; do pdflatex -halt-on-error -interaction=nonstopmode paper.tex; done", folder)
    log = (folder / "paper.log").read_text(errors="replace")
    assert re.findall(r"Overfull \\hbox.*|.*too large.*|.*undefined.*|.*multiply.*|Missing character.*", log) == []


def compile_everything(out, folder):
    tables = [rf"\input{{{path.relative_to(folder)}}}" for path in sorted((folder / out).rglob("*.tex"))]
    plots = [rf"\includegraphics{{{path.relative_to(folder)}}}" for path in sorted((folder / out).rglob("*.pdf"))]
    assert tables and plots
    body = "\\clearpage\n".join(tables + plots)
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    compile_latex(preamble + body + r"\end{document}", folder)


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own-method")
    (folder / "faces").symlink_to(DATA / "orl")
    (script,) = blocks("python")
    assert len(script.splitlines()) <= 20
    (folder / "mine.py").write_text(script)
    shell("".join(blocks("sh")), folder)
    return folder


def test_the_same_features_give_the_same_count_in_three_ways(followed):
    split = rows(followed / "baseline/splits.csv")
    people = np.array([row["subject"] for row in split])
    train = np.array([row["role"] == "train" for row in split])
    features = np.load(followed / "nca.npy")
    predicted = KNeighborsClassifier(1).fit(features[train], people[train]).predict(features[~train])
    assert 150 < np.sum(predicted == people[~train]) < 200

    shell(
        "halfface evaluate faces --split baseline/splits.csv --features file:nca.npy --method direct --out direct",
        followed,
    )
    through_compare = [row for row in rows(followed / "paper/predictions.csv") if row["cell"] == "2"]
    for answers in (rows(followed / "direct/predictions.csv"), through_compare):
        assert [row["predicted"] for row in answers] == list(predicted)

    names = sorted(set(people))
    shares = 100 * confusion_matrix(people[~train], predicted, labels=names, normalize="true")
    drawn = np.zeros_like(shares)
    for row in rows(followed / "direct/figures/confusion.csv"):
        drawn[names.index(row["Person"]), names.index(row["Taken for"])] = float(row["Share (%)"])
    np.testing.assert_allclose(drawn, shares, atol=1e-4)


def test_the_pages_paper_compiles(followed):
    (test,) = rows(followed / "paper/tables/paired-tests.csv")
    assert (test["recipe"], test["against"]) == ("NCA", "lda")
    compile_latex(blocks("latex")[0], followed)


def test_variance_and_the_rebuilt_face_are_scikit_learns(tmp_path):
    shell(f"halfface evaluate {DATA / 'orl'} --split first:5 --method pca --dims 50 --out out", tmp_path)
    split = rows(tmp_path / "out/splits.csv")
    pixels = np.array([np.ravel(Image.open(DATA / "orl" / row["image"])) for row in split], dtype=float)
    pca = PCA(50, svd_solver="full").fit(pixels[:200])
    explained = [float(row["Variance explained (%)"]) for row in rows(tmp_path / "out/figures/variance.csv")]
    np.testing.assert_allclose(explained[:50], 100 * np.cumsum(pca.explained_variance_ratio_), rtol=1e-5)

    strips = json.loads((tmp_path / "out/results.json").read_text())["runs"][0]["strips"]
    (pictures,) = [dict(strip["pictures"]) for strip in strips if "rebuilt" in strip["group"]]
    drawn = Image.open(io.BytesIO(base64.b64decode(pictures["from 50"])))
    rebuilt = pca.inverse_transform(pca.transform(pixels[200:201])).reshape(112, 92)
    expected = Image.fromarray(rebuilt.astype(np.float32)).resize(drawn.size, Image.Resampling.BILINEAR)
    assert np.corrcoef(np.ravel(drawn), np.ravel(expected))[0, 1] > 0.999


def test_any_name_compiles_within_the_page(tmp_path):
    letters = "".join(map(chr, [*range(1, 0x250), *range(0x2000, 0x2070), 0x3B1, 0x416, 0x5F20, 0x1EC7, 0x1F600]))
    names = [f"x{letters[start : start + 12]}x" for start in range(0, len(letters), 12)]
    names += ["[first", "*second", "\\end{table}", "long " * 40, "unbroken" * 20]
    with open(tmp_path / "names.csv", "w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["method", "image", "subject", "predicted"])
        table.writerows([name, image, f"张{image % 4}", "张1"] for name in names for image in range(8))
    shell("halfface compare names.csv --out out", tmp_path)
    compile_everything("out", tmp_path)


def test_every_table_and_plot_of_the_reproduction_compiles(tmp_path):
    shell("halfface reproduce --out out", tmp_path)
    compile_everything("out", tmp_path)
