"""Seeded synthetic inputs, for sizes that the open databases do not have.

Run as `inputs.py FUNCTION PATH JSON_ARGUMENTS`.
"""

import json
import sys
from pathlib import Path

import cv2
import numpy as np
from peers import Array, read_database

RANDOM = np.random.default_rng(0)


def falling(rows: int, width: int) -> Array:
    """Normal values whose scale falls with the column, as principal components' do."""
    return RANDOM.standard_normal((rows, width), np.float32) / np.sqrt(np.arange(1, width + 1, dtype=np.float32))


def codes(path: Path, rows: int, width: int) -> None:
    falling(rows, width).tofile(path)


def matrix(path: Path, kind: str, rows: int, width: int, classes: int) -> None:
    latent = falling(rows, 100) + falling(classes, 100)[np.arange(rows) % classes]
    (latent @ RANDOM.standard_normal((100, width)) + 0.1 * RANDOM.standard_normal((rows, width))).astype(kind).tofile(
        path
    )


def mixture(path: Path, rows: int, width: int) -> None:
    (RANDOM.laplace(size=(rows, width)) @ RANDOM.standard_normal((width, width))).tofile(path)


def pixels(path: Path, folder: str, count: int) -> None:
    read_database(folder)[0][:count].tofile(path)


def photographs(path: Path, folder: str, megapixels: float | None, most: int) -> None:
    """Each person's first photograph in `gallery`, and so many others in `probes`, enlarged if asked."""
    people = [files for person in sorted(Path(folder).iterdir()) if len(files := sorted(person.glob("*.jpg"))) > 1][:20]
    probes = sorted(((place, file) for files in people for place, file in enumerate(files[1:])))[:most]
    for part, files in (("gallery", [files[0] for files in people]), ("probes", [file for _, file in probes])):
        for file in files:
            copy = path / part / file.parent.name / file.name
            copy.parent.mkdir(parents=True, exist_ok=True)
            if megapixels is None or part == "gallery":
                copy.write_bytes(file.read_bytes())
                continue
            image = np.asarray(cv2.imread(str(file)))
            scale = (1e6 * megapixels / image[..., 0].size) ** 0.5
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
            # A sensor's noise is what makes a large photograph slow to decode.
            cv2.imwrite(
                str(copy), np.clip(image + RANDOM.integers(-4, 5, (*image.shape[:2], 1)), 0, 255).astype(np.uint8)
            )


def feret_sized(path: Path) -> None:
    """A list of 50 x 60 images, in sets of FERET's sizes."""
    sets = {"gallery": 1196, "probe:fb": 1195, "probe:fc": 194, "probe:dup1": 722, "probe:dup2": 234}
    rows = [(role, person) for role, size in sets.items() for person in range(size)]
    rows += [("train", image // 2) for image in range(1007)]
    latent = falling(1196, 600)[[person for _, person in rows]] + 0.7 * falling(len(rows), 600)
    images = np.clip(128 + 10 * latent @ RANDOM.standard_normal((600, 3000)), 0, 255).astype(np.uint8)
    (path.parent / "faces").mkdir(exist_ok=True)
    for index, image in enumerate(images):
        (path.parent / f"faces/{index}.pgm").write_bytes(b"P5 50 60 255\n" + image.tobytes())
    lines = [f"faces/{index}.pgm,{person},{role}" for index, (role, person) in enumerate(rows)]
    path.write_text("\n".join(["path,subject,role", *lines]))


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]), *json.loads(sys.argv[3]))
