"""Any estimators on the same splits, with the command's report."""

import json
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from . import _native
from ._convert import Array, Path, as_matrix
from ._data import Faces, Split, Splits


@dataclass(frozen=True)
class Results:
    """The report's findings, and the rows of its two main tables, which `pandas.DataFrame` takes."""

    findings: list[str]
    rates: list[dict[str, Any]]
    tests: list[dict[str, Any]]

    def __str__(self) -> str:
        return "\n".join(self.findings)


def evaluate(
    estimators: Mapping[str, BaseEstimator],
    faces: Faces,
    cv: Splits | str = "roles",
    *,
    baseline: str | None = None,
    out: Path | None = None,
) -> Results:
    """Run classifiers on the same splits, test them against each other, and write the report to the folder `out`.

    Each is cloned and fitted on each split. It gets images if its first step takes those, and otherwise rows of pixels. People
    are ranked by its `decision_function`, or else by `predict_proba`; with neither, only its predictions count.
    With a `baseline`, which is one of the names, only the tests against that one are made and corrected for.
    """
    splits = cv if isinstance(cv, Splits) else faces.split(cv)
    if not estimators or baseline not in [None, *estimators]:
        raise ValueError(f"give some estimators by name, and as the baseline one of those names, not {baseline!r}")
    splits.split(faces.data)
    with closing(_native.Study(faces._native, splits.design, out)) as study:
        for name, estimator in estimators.items():
            samples = faces.images if _takes_images(estimator) else faces.data
            for split in splits.splits:
                _add_answers(study, split, *_fitted(clone(estimator), samples, faces.target, split))
            study.name_answers(name)
        tables = json.loads(study.finish(baseline))
    return Results(tables["findings"], tables["Recognition rates"], tables.get("Paired tests", []))


def _takes_images(estimator: BaseEstimator) -> bool:
    if isinstance(estimator, Pipeline):
        return _takes_images(next(step for _, step in estimator.steps if step not in (None, "passthrough")))
    inner = getattr(estimator, "estimator", None)
    return get_tags(estimator).input_tags.three_d_array if inner is None else _takes_images(inner)


def _fitted(estimator: BaseEstimator, samples: Array, people: Array, split: Split) -> tuple[BaseEstimator, Array]:
    """The classifier, and the probes as it takes them."""
    gallery, probes = samples[split.gallery], samples[split.probes]
    if isinstance(estimator, Pipeline) and len(estimator) > 1 and not np.array_equal(split.train, split.gallery):
        # The training images may show other people, so only the last step learns the gallery.
        transformer = estimator[:-1].fit(samples[split.train], people[split.train])
        estimator, gallery, probes = estimator[-1], transformer.transform(gallery), transformer.transform(probes)
    return estimator.fit(gallery, people[split.gallery]), probes


def _add_answers(study: _native.Study, split: Split, classifier: BaseEstimator, probes: Array) -> None:
    score = getattr(classifier, "decision_function", None) or getattr(classifier, "predict_proba", None)
    if score is None:
        study.add_predictions(split.repeat, split.probes.tolist(), np.asarray(classifier.predict(probes)).tolist())
        return
    scores = np.asarray(score(probes))
    scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    study.add_scores(split.repeat, split.probes.tolist(), classifier.classes_.tolist(), as_matrix(scores))
