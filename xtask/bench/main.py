"""Runs halfface and its peers in turn on two threads, and prints a Markdown table.

Run as `main.py BINARIES DATA SCRATCH [TEXT...]`, which `cargo xtask bench` does. It needs Linux.
This process imports nothing large, because a child's peak memory starts from its parent's.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

HERE = Path(__file__).parent
BINARIES, DATA, SCRATCH = map(Path, sys.argv[1:4])
SEARCH_WIDTH = 128
# Each with the training images of a person, and the components kept.
DATABASES = (("orl", 5, 80), ("yaleb", 32, 300))


@dataclass
class Measured:
    seconds: float
    answer: float
    megabytes: float = 0


@dataclass
class Row:
    name: str
    target: int
    ours: Callable[[], Measured]
    peers: dict[str, Callable[[], Measured]]
    # How far the answers may differ, as a share. None where the peer's method is another one.
    tolerance: float | None = 0.002


def launch(*command: object) -> tuple[str, float, float]:
    """A command's output, seconds and peak megabytes."""
    with tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen([str(part) for part in command], stdout=subprocess.PIPE, stderr=errors, text=True)
        output = child.stdout.read() if child.stdout else ""
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            errors.seek(0)
            sys.exit(f"{command} failed:\n{errors.read()}")
    return output, seconds, usage.ru_maxrss / 1024


def best_run(*arguments: object) -> tuple[list[dict[str, str]], float, float]:
    """The rows, seconds and megabytes of the whole process, at its best of up to nine runs."""
    runs: list[tuple[str, float, float]] = []
    while len(runs) < 9 and sum(run[1] for run in runs) < 4:
        runs.append(launch(BINARIES / "halfface", *arguments, "--format", "csv"))
    output, seconds, megabytes = min(runs, key=lambda run: run[1])
    return list(csv.DictReader(output.splitlines())), seconds, megabytes


def evaluate(data: Path, flags: str) -> Measured:
    """The answer is the probes named rightly."""
    cells, seconds, megabytes = best_run("evaluate", data, *flags.split())
    return Measured(seconds, sum(int(cell["correct"]) for cell in cells), megabytes)


def identify(folder: Path) -> Measured:
    """The answer is the photographs in which the right person is named."""
    launch(
        BINARIES / "halfface", "train", folder / "gallery", "--recipe", "photo", "--force", "--out", folder / "model"
    )
    faces, seconds, megabytes = best_run("identify", folder / "model", folder / "probes")
    named = {face["image"] for face in faces if face["answer"] == Path(face["image"]).parent.name}
    return Measured(seconds, len(named), megabytes)


def library(*arguments: object) -> Measured:
    output, _, megabytes = launch(BINARIES / "examples/time_library", *arguments)
    return Measured(**json.loads(output), megabytes=megabytes)


def peer(function: str, *arguments: object, script: str = "peers") -> Callable[[], Measured]:
    command = (sys.executable, HERE / f"{script}.py", function, json.dumps(arguments, default=str))
    return lambda: Measured(**json.loads(launch(*command)[0]))


def after_making(path: Path, maker: list[object], run: Callable[[], Measured]) -> Measured:
    launch(sys.executable, HERE / "inputs.py", maker[0], path, json.dumps(maker[1:], default=str))
    return run()


def whole_jobs() -> Iterator[Row]:
    for name, first, dims in DATABASES:
        for method in ("pca", "lda", "ica2", "mpca", "svm"):
            for face in ("full", "ahf"):
                flags = f"--split first:{first} --method {method} --face {face}"
                ours = partial(evaluate, DATA / name, flags + ("" if method in ("mpca", "svm") else f" --dims {dims}"))
                peers = ["PyKale" if method == "mpca" else "scikit-learn"]
                # OpenCV's recognisers take minutes on Yale B.
                peers += ["OpenCV"] if name == "orl" and method in ("pca", "lda") else []
                job = (DATA / name, first, face, method, dims)
                # scikit-learn's fastest PCA is approximate, which whitening magnifies.
                yield Row(
                    f"{method} {name} {face}",
                    10 if name == "yaleb" else 5,
                    ours,
                    {p: peer("files_to_predictions", p, *job) for p in peers},
                    0.05,
                )
                if method in ("pca", "lda", "svm"):
                    yield Row(
                        f"{method} {name} {face}",
                        2,
                        ours,
                        {"NumPy": peer("files_to_predictions", "NumPy", *job)},
                        0.006,
                    )
    lbph = peer("files_to_predictions", "OpenCV", DATA / "orl", 5, "full", "lbph", 0)
    yield Row("default recipe orl", 2, partial(evaluate, DATA / "orl", "--split first:5"), {"OpenCV LBPH": lbph}, None)


def baselines() -> Iterator[Row]:
    for name, first, dims in DATABASES:
        for method, flags, theirs, tolerance in (
            ("kpca", f"--method kpca --dims {dims}", "scikit-learn", 0.01),
            ("klda", f"--method klda --dims {dims}", "scikit-learn", 0.01),
            ("2dpca", "--method 2dpca", "NumPy", 0.01),
            ("lpp", f"--method lpp --dims {dims}", "NumPy", 0.01),
            ("crc", f"--method pca --dims {dims} --classifier crc", "NumPy", 0.01),
            ("hog", "--method direct --features hog", "scikit-image", None),
        ):
            ours = partial(evaluate, DATA / name, f"--split first:{first} {flags}")
            run = peer(
                "files_to_predictions", DATA / name, first, method, 5 if method == "2dpca" else dims, script="baselines"
            )
            yield Row(f"baseline {method} {name}", 2 if theirs == "NumPy" else 5, ours, {theirs: run}, tolerance)


def python_calls() -> Iterator[Row]:
    for name, first, dims in DATABASES:
        for method in ("pca", "lda", "ica", "kpca", "mpca", "svc", "nearest"):
            for kind in ("uint8", "float32"):
                job = (DATA / name, first, kind, method, dims)
                ours, theirs = (
                    peer("fit_and_predict", is_ours, *job, script="estimators") for is_ours in (True, False)
                )
                yield Row(
                    f"python {method} {name} {kind}",
                    5,
                    ours,
                    {"PyKale" if method == "mpca" else "scikit-learn": theirs},
                    0.05,
                )


def photographs(inputs: Path) -> Iterator[Row]:
    networks = DATA / "networks"
    missing = [name for name in ("networks", "caltech-part", "lfw-part") if not (DATA / name).is_dir()]
    if missing:
        print(f"no rows of photographs, since {DATA} lacks {', '.join(missing)}", file=sys.stderr)
        return
    for size, source, megapixels, count in (
        ("LFW", "lfw-part", None, 100),
        ("0.5 MP", "caltech-part", None, 100),
        ("3 MP", "caltech-part", 3, 40),
        ("12 MP", "caltech-part", 12, 20),
    ):
        folder = inputs / size
        ours = partial(
            after_making, folder, ["photographs", DATA / source, megapixels, count], partial(identify, folder)
        )
        for name, side in {"OpenCV": None}.items() if size == "LFW" else {"OpenCV": None, "OpenCV at 640": 640}.items():
            theirs = peer("identify", networks, folder / "gallery", folder / "probes", side, script="photographs")
            # At full size, OpenCV's detector misses large faces.
            yield Row(
                f"photographs {size}",
                1 if size == "LFW" else 2,
                ours,
                {name: theirs},
                None if megapixels and not side else 0.06,
            )
    for name in ("detector", "embedder"):
        theirs = peer("network", networks, name, script="photographs")
        yield Row(f"network {name}, ten runs", 1, partial(library, "network", name, DATA), {"onnxruntime": theirs})


def grids(inputs: Path) -> Iterator[Row]:
    listing, grid = inputs / "list.csv", "--method pca,lda,ica1,ica2 --metric l1,l2,cos --dims 403"
    ours = partial(after_making, listing, ["feret_sized"], partial(evaluate, listing, grid))
    yield Row("grid of paper 2, FERET's size", 10, ours, {"scikit-learn": peer("paper_2_grid", listing, 403)}, 0.03)

    def random_splits() -> Measured:
        flags = "--split random:5 --repeats 100 --method pca,lda --face full,ahf"
        launch(BINARIES / "halfface", "evaluate", DATA / "orl", *flags.split(), "--no-faces", "--out", inputs / "out")
        return evaluate(DATA / "orl", flags)

    theirs = peer("random_splits", DATA / "orl", inputs / "out/splits.json", 80)
    yield Row("grid of 100 random splits orl", 10, random_splits, {"scikit-learn": theirs})
    dims = list(range(10, 301, 10))
    sweep = partial(evaluate, DATA / "yaleb", f"--split first:32 --method pca --dims {','.join(map(str, dims))}")
    yield Row(
        "grid of 30 dimensions yaleb",
        10,
        sweep,
        {"scikit-learn": peer("dimension_sweep", DATA / "yaleb", 32, dims)},
        0.01,
    )


def library_calls(inputs: Path) -> Iterator[Row]:
    file = inputs / "array"

    def row(
        name: str, target: int, maker: list[object], job: list[object], theirs: str, function: str, *rest: object
    ) -> Row:
        """The peer's `function` takes `rest`, or else the same arguments as the library's job."""
        ours = partial(after_making, file, maker, partial(library, *job))
        return Row(
            name,
            target,
            ours,
            {theirs: peer(function, *(rest or job))},
            0.01 if job[0] == "prepare" else 1e-4 if "infomax" in job else 0.003,
        )

    yield row(
        "infomax 20000 x 64",
        2,
        ["mixture", 20000, 64],
        ["float64", "infomax", file, 20000, 64, 64],
        "python-picard",
        "fit",
    )
    for method, rows, width in (("pca", 50000, 300), ("pca", 1000, 20000), ("lda", 50000, 300)):
        for kind in ("float64", "float32"):
            maker: list[object] = ["matrix", kind, rows, width, 50]
            yield row(
                f"fit {method} {rows} x {width} {kind}",
                2,
                maker,
                [kind, method, file, rows, width, 50],
                "scikit-learn",
                "fit",
            )
    for job, sizes in (("search", (1000, 10_000, 100_000, 1_000_000)), ("single", (1000, 100_000))):
        for size in sizes:
            for metric in ("l1", "l2", "cos") if job == "search" else ("l2",):
                maker = ["codes", 1000 + size, SEARCH_WIDTH]
                yield row(
                    f"{job} {metric} {size}",
                    5 if metric == "l1" else 2,
                    maker,
                    [job, metric, file, SEARCH_WIDTH],
                    "FAISS",
                    "search",
                )
    for calls in ("predict", "identify"):
        ours = partial(library, "single", calls, DATA / "orl")
        yield Row(f"single {calls} orl", 2, ours, {"OpenCV": peer("predict", DATA / "orl")})
    for step in ("align", "resize", "equalise", "gabor", "lbp"):
        maker, theirs = (
            ["pixels", DATA / "yaleb", 100 if step in ("gabor", "lbp") else 2000],
            "scikit-image" if step == "lbp" else "OpenCV",
        )
        yield row(
            f"prepare {step}", 2, maker, ["prepare", step, file, 168, 192], theirs, "prepare", step, file, 168, 192
        )


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    os.environ.update(RAYON_NUM_THREADS="2", OMP_NUM_THREADS="2", OPENBLAS_NUM_THREADS="2", HALFFACE_DATA=str(DATA))
    processor = Path("/proc/cpuinfo").read_text()
    # FAISS's own OpenBLAS does not recognise newer processors.
    os.environ.pop("OPENBLAS_L2_SIZE", None)
    if "avx2" in processor:
        has_avx512 = "avx512f" in processor and "hide_avx512" not in os.environ.get("LD_PRELOAD", "")
        os.environ["OPENBLAS_CORETYPE"] = "SkylakeX" if has_avx512 else "Haswell"
    print(
        "| Job | halfface, ms | MB | Peer | ms | MB | Ratio | Target | Answers |\n|:--|--:|--:|:--|--:|--:|--:|:--|:--|"
    )
    disagreements = []
    with tempfile.TemporaryDirectory(dir=SCRATCH) as inputs:
        for row in (
            *whole_jobs(),
            *baselines(),
            *python_calls(),
            *photographs(Path(inputs)),
            *grids(Path(inputs)),
            *library_calls(Path(inputs)),
        ):
            if sys.argv[4:] and not any(text in row.name for text in sys.argv[4:]):
                continue
            ours, peers = row.ours(), {name: run() for name, run in row.peers.items()}
            name, fastest = min(peers.items(), key=lambda item: item[1].seconds)
            # The first peer has the same method; OpenCV's Fisherfaces keep other components.
            difference = abs(next(iter(peers.values())).answer / ours.answer - 1)
            if row.tolerance is not None and not difference <= row.tolerance:
                disagreements.append(row.name)
            answers = (
                "other method" if row.tolerance is None else "equal" if difference < 5e-4 else f"{difference:.1%} apart"
            )
            ratio = fastest.seconds / ours.seconds
            cells = [
                row.name,
                f"{1000 * ours.seconds:.1f}",
                f"{ours.megabytes:.0f}",
                name,
                f"{1000 * fastest.seconds:.1f}",
            ]
            cells += [
                f"{fastest.megabytes:.0f}",
                f"{ratio:.1f}",
                f"{row.target}{'' if ratio >= row.target else ', missed'}",
                answers,
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
    if disagreements:
        sys.exit(f"the answers disagree in: {', '.join(disagreements)}")


if __name__ == "__main__":
    main()
